#include "compare/growth.h"

#include <math.h>

#include "compare/culprits.h"
#include "compare/jit/jit_family.h"
#include "views/tree/path.h"

enum { PATH_COLUMNS = 400, RENAMES_LISTED = 3 };

struct gate {
    const struct noise *noise;
    const struct costs *costs;
    const struct caption *captions; /* by row */
    struct cost *weights[SIDES];    /* by row */
    struct margin *margins;         /* by row */
    double wholes[SIDES];
    double allowance;
    struct growths *growths;
};

#define REMARK(gate, ...)                                                                                    \
    vector_push(&(gate)->growths->remarks, arena_format(&(gate)->growths->arena, __VA_ARGS__))

/* Of a function's self or total weight. */
struct change {
    double before, after, margin;
    bool is_self;
};

static struct change change_of(const struct gate *gate, uint32_t row, bool is_self)
{
    const struct cost before = gate->weights[BEFORE][row], after = gate->weights[AFTER][row];
    return is_self ? (struct change){(double)before.self, (double)after.self, gate->margins[row].self, true}
                   : (struct change){(double)before.total, (double)after.total, gate->margins[row].total};
}

static double limit_of(const struct gate *gate, struct change change)
{
    return fmax(gate->allowance, change.margin);
}

static bool exceeds(const struct gate *gate, struct change change)
{
    return change.after - change.before > limit_of(gate, change);
}

/* By row. The caller frees it. */
static bool *find_grown(const struct gate *gate)
{
    const struct call_tree *tree = gate->costs->tree;
    bool *has_grown = memory_new(tree->captions.count, sizeof *has_grown);
    AUTO_FREE jit_suspects generated = {0};
    for (uint32_t row = 0; row < tree->captions.count; row++) {
        struct jit_suspect suspect = {row, .limit = INFINITY};
        for (int is_self = 0; is_self < 2; is_self++) {
            const struct change change = change_of(gate, row, is_self);
            if (exceeds(gate, change))
                suspect = (struct jit_suspect){row, fmax(suspect.growth, change.after - change.before),
                                               fmin(suspect.limit, limit_of(gate, change))};
        }
        if (suspect.growth > 0 && gate->captions[row].kind == FRAME_JIT)
            vector_push(&generated, suspect);
        else
            has_grown[row] = suspect.growth > 0;
    }
    jit_family_acquit(tree, gate->noise, &generated);
    vector_each (suspect, &generated)
        has_grown[suspect->function] = true;
    return has_grown;
}

static const char *describe_reason(const struct gate *gate, const struct culprit *culprit)
{
    static const char *const reasons[] = {[GREW_IN_ITSELF] = "%s",
                                          [GREW_IN_CALLEE] = "; mostly in %s",
                                          [CALLS_MORE] = "; it calls %s more, or gives it more to do",
                                          [NOW_CALLS] = "; it now calls %s",
                                          [IS_NEW] = "; it is new, and called by %s"};
    struct arena *arena = &gate->growths->arena;
    return arena_format(arena, reasons[culprit->reason],
                        culprit->other == NO_ID ? ""
                                                : caption_full_text(&gate->captions[culprit->other], arena));
}

/* Such as "by 12.50% ± 3.10% of the base". */
static const char *describe_share(const struct gate *gate, struct change change)
{
    struct arena *arena = &gate->growths->arena;
    const double whole = gate->wholes[BEFORE];
    if (whole == 0)
        return "over an empty base";
    return arena_format(
        arena, "by %.2f%%%s of the base", 100 * (change.after - change.before) / whole,
        noise_has_runs(gate->noise) ? arena_format(arena, " ± %.2f%%", 100 * change.margin / whole) : "");
}

/* With its module, if another has a function of that name. */
static const char *describe_function(const struct gate *gate, uint32_t row)
{
    const struct caption *caption = &gate->captions[row];
    const struct caption *end = gate->captions + gate->costs->tree->captions.count;
    bool has_namesake = false;
    for (int step = -1; step <= 1; step += 2)
        for (ptrdiff_t at = (ptrdiff_t)row + step;
             at >= 0 && gate->captions + at < end && text_equal(gate->captions[at].text, caption->text);
             at += step)
            has_namesake |= !text_equal(gate->captions[at].module, caption->module);
    const char *text = caption_full_text(caption, &gate->growths->arena);
    return has_namesake && *caption->module
               ? arena_format(&gate->growths->arena, "%s in %s", text, caption->module)
               : text;
}

static struct growth describe(const struct gate *gate, const struct culprit *culprit)
{
    const struct call_tree *tree = gate->costs->tree;
    const struct caption *caption = &gate->captions[culprit->function];
    struct arena *arena = &gate->growths->arena;
    const char *unit = view_unit(&tree->view, tree->profile, tree->view.metric);
    const struct change change = change_of(gate, culprit->function,
                                           culprit->reason == GREW_IN_ITSELF &&
                                               exceeds(gate, change_of(gate, culprit->function, true)));
    const uint32_t runs = gate->noise->sides[AFTER].runs;
    const char *sentence = arena_format(
        arena, "%s grew %s: %s %s from %s to %s%s%s", describe_function(gate, culprit->function),
        describe_share(gate, change), change.is_self ? "self" : "total",
        profile_text(tree->profile, tree->profile->metrics.items[tree->view.metric].name),
        mean_weight_text(unit, change.before, runs).text, mean_weight_text(unit, change.after, runs).text,
        noise_has_runs(gate->noise) ? " per run" : "", describe_reason(gate, culprit));
    return (struct growth){arena_string(arena, caption->text), arena_string(arena, caption->module),
                           arena_string(arena, caption->qualifier), culprit->growth, sentence};
}

/* A slower machine stretches every function by one factor, and a change to the code seldom does. */
static void remark_on_uniformity(const struct gate *gate)
{
    const double growth = gate->wholes[AFTER] - gate->wholes[BEFORE];
    if (gate->wholes[BEFORE] == 0 || growth <= gate->allowance)
        return;
    const double factor = gate->wholes[AFTER] / gate->wholes[BEFORE];
    double unexplained = 0;
    struct change largest = {0};
    for (uint32_t row = 0; row < gate->costs->tree->captions.count; row++) {
        const struct change change = change_of(gate, row, true);
        unexplained += fmax(fabs(change.after - factor * change.before) - change.margin / 2, 0);
        largest = change.before > largest.before ? change : largest;
    }
    /* Had the largest function alone grown, the shares would have moved by twice the rest's part of the
     * growth. Wide margins can hide that, so the rest must be seen to grow too. */
    const double rest = 1 - largest.before / gate->wholes[BEFORE], half_of_its_part = rest * growth / 2;
    if (rest > 0.1 && unexplained < half_of_its_part &&
        growth - (largest.after - largest.before) > half_of_its_part)
        REMARK(gate, "everything grew alike, by about %.0f%%, as on a slower or busier machine; %s",
               100 * (factor - 1),
               noise_has_runs(gate->noise)
                   ? "if the sides were not recorded in turns, use --base-command or --normalize"
                   : "to tell, record both sides with --repeat and --base-command, or compare shares with "
                     "--normalize");
}

/* A pass may only mean that the runs were too short or too unlike to tell. */
static void remark_on_doubt(const struct gate *gate)
{
    struct change most = {0};
    uint32_t most_row = NO_ID;
    for (int is_self = 1; is_self >= 0 && most_row == NO_ID; is_self--) {
        for (uint32_t row = 0; row < gate->costs->tree->captions.count; row++) {
            const struct change change = change_of(gate, row, is_self);
            if (!exceeds(gate, change) && (is_self || gate->captions[row].is_own_code) &&
                change.after - change.before > fmax(gate->allowance, most.after - most.before)) {
                most = change;
                most_row = row;
            }
        }
    }
    if (most_row != NO_ID)
        REMARK(gate, "%s rose %s, which is within the noise; more %s would tell",
               describe_function(gate, most_row), describe_share(gate, most),
               noise_has_runs(gate->noise) ? "runs" : "samples");
}

static void remark_on_renames(const struct gate *gate)
{
    AUTO_FREE char_vector list = {0};
    size_t count = 0;
    vector_each (caption, &gate->costs->tree->captions)
        if (*caption->former_name && count++ < RENAMES_LISTED)
            text_append(&list, "%s%s to %s", list.count ? ", " : "", caption->former_name, caption->function);
    if (count > RENAMES_LISTED)
        text_append(&list, " and %zu more", count - RENAMES_LISTED);
    if (count)
        REMARK(gate, "taken as renamed, since callers and cost stay: %s", list.items);
}

static void find_culprits(const struct gate *gate)
{
    AUTO_FREE bool *has_grown = find_grown(gate);
    struct evidence evidence = {gate->costs, has_grown, gate->allowance, gate->noise};
    AUTO_FREE culprit_vector culprits = culprits_find(&evidence);
    struct growths *growths = gate->growths;
    vector_each (culprit, &culprits) {
        const struct growth growth = describe(gate, culprit);
        vector_push(&growths->culprits, growth);
    }
    if (culprits.count)
        growths->path =
            path_describe(gate->costs->tree, culprits.items[0].node, PATH_COLUMNS, &growths->arena);
}

struct growths growths_find(const struct noise *noise, double percent, bool is_gate)
{
    const struct series now = noise->sides[AFTER].series, base = noise->sides[BEFORE].series;
    struct costs *costs = costs_new(now.profile, &(struct view){now.metric, noise->weight},
                                    (struct costs_options){&now.metric, 1, base.profile});
    struct growths growths = {0};
    struct gate gate = {noise, costs, costs->tree->captions.items, .margins = noise_by_row(noise, costs),
                        .growths = &growths};
    for (enum side side = BEFORE; side < SIDES; side++) {
        gate.weights[side] = costs_by_row(costs, noise->sides[side].series, noise->weight);
        gate.wholes[side] = (double)series_whole(noise->sides[side].series, noise->weight);
    }
    gate.allowance = percent * gate.wholes[BEFORE] / 100;
    find_culprits(&gate);
    if (growths.culprits.count)
        remark_on_uniformity(&gate);
    else if (is_gate)
        remark_on_doubt(&gate);
    remark_on_renames(&gate);
    free(gate.weights[BEFORE]);
    free(gate.weights[AFTER]);
    free(gate.margins);
    costs_free(costs);
    return growths;
}

void growths_free(struct growths *growths)
{
    vector_free(&growths->culprits);
    vector_free(&growths->remarks);
    arena_free(&growths->arena);
}
