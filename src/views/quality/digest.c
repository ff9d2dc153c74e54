#include "views/quality/digest.h"

#include "views/quality/shown_findings.h"

#define ANY_MAP "perf-*.map"

enum { MODULES_LISTED = 3 };

static bool is_notable(uint64_t part, uint64_t whole)
{
    return 100.0 * (double)part >= (double)whole;
}

static struct finding without_amounts(struct finding finding)
{
    return (struct finding){finding.subject, finding.detail, .code = finding.code};
}

static bool is_among(struct findings *set, struct finding finding)
{
    return findings_find(set, without_amounts(finding)) != NULL;
}

static int compare_larger_first(const void *a, const void *b)
{
    const struct finding *left = a, *right = b;
    return left->count != right->count ? COMPARE(right->count, left->count)
                                       : COMPARE(left->module, right->module);
}

static void add_unnamed(struct digest_request request, struct findings *digest, struct findings *told,
                        struct arena *arena)
{
    const struct profile *profile = request.series.profile;
    AUTO_FREE VECTOR(struct finding) unnamed = {0};
    AUTO(findings_free) struct findings alike = {0}; /* the names and causes of those, in step with them */
    vector_each (module, &request.coverage->modules) {
        struct finding finding = finding_of_unnamed(profile, request.coverage, module, arena);
        /* Each worker of a server has a map of its own, and a small share. */
        const bool is_map = profile->modules.items[module->module].problem.code == FINDING_PERF_MAP_ABSENT;
        const struct finding kind = {is_map ? ANY_MAP : finding.subject, finding.detail,
                                     .code = finding.code};
        const struct finding *first = findings_find(&alike, kind);
        finding.module = module->module;
        if (first && unnamed.count) {
            struct finding *sum = &unnamed.items[first - alike.items];
            sum->subject = finding.count ? kind.subject : sum->subject;
            sum->count = weight_add(sum->count, finding.count);
            sum->size = weight_add(sum->size, finding.size);
        } else if (finding.count) {
            findings_add(&alike, kind);
            vector_push(&unnamed, finding);
        }
    }
    vector_sort(&unnamed, compare_larger_first);
    vector_each (finding, &unnamed) {
        if (request.wants_all ||
            (finding - unnamed.items < MODULES_LISTED && is_notable(finding->count, finding->whole))) {
            findings_add(digest, *finding);
            findings_add(told, without_amounts(profile->modules.items[finding->module].problem));
        }
    }
}

/* By module: the weight of the stacks that enter it, once for each time that they do. */
static uint64_t *weights_through_modules(struct series series)
{
    const struct profile *profile = series.profile;
    AUTO_FREE uint64_t *below = memory_new(profile->stacks.count, sizeof *below);
    vector_each (total, &profile->totals)
        if (total->metric == series.metric)
            below[total->stack] = weight_add(below[total->stack], total->weight);
    uint64_t *weights = memory_new(profile->modules.count, sizeof *weights);
    for (stack_id id = (stack_id)profile->stacks.count - 1; id > EMPTY_STACK; id--) {
        const struct stack stack = profile->stacks.items[id];
        const module_id module = profile->locations.items[stack.location].module;
        below[stack.parent] = weight_add(below[stack.parent], below[id]);
        if (stack.parent == EMPTY_STACK ||
            profile->locations.items[profile->stacks.items[stack.parent].location].module != module)
            weights[module] = weight_add(weights[module], below[id]);
    }
    return weights;
}

static bool only_costs_detail(enum finding_code code)
{
    return code == FINDING_ONLY_DEBUG_FILE || code == FINDING_DWZ_FILE_ABSENT ||
           code == FINDING_SPLIT_DWARF_ABSENT || code == FINDING_DWP_UNREADABLE;
}

static void find_slight(struct series series, struct findings *slight)
{
    AUTO_FREE uint64_t *weights = NULL;
    uint64_t whole = 0;
    vector_each (finding, &series.profile->findings) {
        if (!finding->module || !only_costs_detail(finding->code))
            continue;
        if (!weights) {
            weights = weights_through_modules(series);
            whole = profile_sum(series.profile, series.metric).weight;
        }
        if (!is_notable(weights[finding->module], whole))
            findings_add(slight, without_amounts(*finding));
    }
}

void digest_findings(struct digest_request request, struct findings *digest, struct arena *arena)
{
    AUTO(findings_free) struct findings needless = {0};
    add_unnamed(request, digest, &needless, arena);
    if (!request.wants_all)
        find_slight(request.series, &needless);
    /* The places of one kind of fault share a sentence, and so their sum counts. */
    uint64_t sums[2][FINDING_CODE_COUNT] = {0};
    vector_each (finding, request.findings)
        sums[finding->is_of_base][finding->code] =
            weight_add(sums[finding->is_of_base][finding->code], finding->count);
    vector_each (finding, request.findings) {
        const bool is_slight = finding_is_of_stacks(finding->code) && finding->code != FINDING_STILL_ASLEEP &&
                               finding->count &&
                               !is_notable(sums[finding->is_of_base][finding->code], finding->whole);
        if ((request.wants_all || !is_slight) && (finding->is_of_base || !is_among(&needless, *finding)))
            findings_add(digest, *finding);
    }
}

struct finding digest_unnamed_lead(struct series series, enum weight_kind weight)
{
    const struct profile *profile = series.profile;
    AUTO_FREE uint64_t *of_functions = memory_new(profile->functions.count, sizeof *of_functions);
    const struct location *leader = NULL;
    uint64_t most = 0;
    vector_each (total, &profile->totals) {
        if (total->metric != series.metric || total->stack == EMPTY_STACK)
            continue;
        const struct location *leaf = &profile->locations.items[profile->stacks.items[total->stack].location];
        uint64_t *sum = &of_functions[location_frames(profile, leaf)->function];
        *sum = weight_add(*sum, total_weight(total, weight));
        leader = *sum > most ? leaf : leader;
        most = MAX(most, *sum);
    }
    if (!leader || !location_is_unnamed(profile, leader) ||
        strstr(
            profile_text(profile, profile->functions.items[location_frames(profile, leader)->function].name),
            "+0x"))
        return (struct finding){0};
    /* Only a file that was found has tables to go by. */
    const enum finding_code cause = profile->modules.items[leader->module].problem.code;
    return (struct finding){module_name(profile, leader->module),
                            .code = cause == FINDING_STRIPPED || cause == FINDING_NO_SYMBOL
                                        ? FINDING_UNNAMED_LEADS
                                        : FINDING_NONE};
}
