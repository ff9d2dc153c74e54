#include "views/quality/shown_findings.h"

#include "base/text.h"
#include "findings/wording.h"
#include "views/tree/own_code.h"

const struct finding_counter finding_counters[FINDING_COUNTERS] = {
    {"lost", ABOUT_LOSS, FINDING_LOST},
    {"truncated_stacks", ABOUT_TRUNCATED_STACKS, FINDING_COUNTED_TRUNCATED},
    {"broken_stacks", ABOUT_BROKEN_STACKS, FINDING_COUNTED_BROKEN},
    {"leaf_callers_injected", ABOUT_INJECTED_CALLERS, FINDING_CALLER_INJECTED},
    {"leaf_callers_unproven", ABOUT_UNPROVEN_CALLERS, FINDING_COUNTED_UNPROVEN},
};

static const struct {
    enum stack_mark mark;
    enum finding_code code;
} codes_of_marks[] = {
    {MARK_USER_STACK_MISSING, FINDING_USER_STACK_MISSING},
    {MARK_SLEEP_WITHOUT_STACK, FINDING_SLEEP_WITHOUT_STACK},
    {MARK_TRUNCATED_CHAIN, FINDING_TRUNCATED_CHAIN},
    {MARK_TRUNCATED_COPY, FINDING_TRUNCATED_COPY},
    {MARK_TRUNCATED_DEFERRED, FINDING_TRUNCATED_DEFERRED},
    {MARK_TRUNCATED_OFF_CPU, FINDING_TRUNCATED_OFF_CPU},
    {MARK_TRUNCATED_LBR, FINDING_TRUNCATED_LBR},
    {MARK_TRUNCATED_SIGNAL, FINDING_TRUNCATED_SIGNAL},
    {MARK_BROKEN_CHAIN, FINDING_BROKEN_CHAIN},
    {MARK_BROKEN_UNWINDING, FINDING_BROKEN_UNWINDING},
    {MARK_CALLER_UNPROVEN, FINDING_CALLER_UNPROVEN},
    {MARK_CALLER_UNSAMPLED, FINDING_CALLER_UNSAMPLED},
    {MARK_CALLER_UNDESCRIBED, FINDING_CALLER_UNDESCRIBED},
    {MARK_CALLER_INJECTED, FINDING_CALLER_INJECTED},
};

/* The samples with the same marks that, if they are broken, broke in the same module. */
struct marked {
    uint32_t marks;
    module_id module;
    enum finding_code break_code; /* where that code calls for other advice. The key ends here */
    uint64_t samples;
};

static bool is_shown(struct series series, const struct total *total)
{
    return series.metric == NO_ID || total->metric == series.metric;
}

/* By stack: the last location of user code that it is known to pass through, going up; or NO_ID. */
static location_id *outermost_locations(const struct profile *profile)
{
    AUTO_FREE bool *is_user_code = memory_new(profile->locations.count, sizeof *is_user_code);
    for (location_id id = 0; id < profile->locations.count; id++) {
        const module_id module = profile->locations.items[id].module;
        is_user_code[id] = module != NO_MODULE && profile->modules.items[module].kind != MODULE_KERNEL;
    }
    location_id *outermost = memory_new(profile->stacks.count, sizeof *outermost);
    outermost[EMPTY_STACK] = NO_ID;
    for (stack_id id = EMPTY_STACK + 1; id < profile->stacks.count; id++) {
        const struct stack *stack = &profile->stacks.items[id];
        outermost[id] = outermost[stack->parent] == NO_ID && is_user_code[stack->location]
                            ? stack->location
                            : outermost[stack->parent];
    }
    return outermost;
}

/* Go's assembly is named like its functions, after a package and a dot. */
static enum finding_code code_of_break(const struct profile *profile, const struct location *location)
{
    const struct function *function = &profile->functions.items[location_frames(profile, location)->function];
    const char *file = profile_text(profile, function->file), *name = profile_text(profile, function->name);
    if (profile->modules.items[location->module].kind == MODULE_JIT)
        return FINDING_BROKEN_IN_JIT;
    return text_ends_with(file, ".go") || text_starts_with(name, "runtime.") ||
                   (text_ends_with(file, ".s") && strchr(name, '.'))
               ? FINDING_BROKEN_IN_GO
               : FINDING_NONE;
}

static void add_marked(const struct profile *profile, const struct marked *marked, uint64_t copy_bytes,
                       struct findings *found)
{
    for (size_t i = 0; i < COUNT_OF(codes_of_marks); i++) {
        const enum stack_mark mark = codes_of_marks[i].mark;
        struct finding finding = {.code = codes_of_marks[i].code, .count = marked->samples};
        /* A copy that the kernel could not fill has no size to speak of, and a larger one would not help. */
        if (mark == MARK_TRUNCATED_COPY && marked->marks >> MARK_COPY_BYTES_SHIFT <= 1)
            finding.code = FINDING_TRUNCATED_UNREADABLE;
        finding.size = finding.code == FINDING_TRUNCATED_COPY ? copy_bytes : 0;
        if (mark & MARKS_OF_BREAKS) {
            finding.code = marked->break_code ? marked->break_code : finding.code;
            finding.subject =
                marked->module == NO_MODULE ? "unmapped code" : module_name(profile, marked->module);
        }
        if (marked->marks & mark && marked->samples)
            findings_add(found, finding);
    }
}

/* The innermost frames of the user's own code, or else the innermost of all. The caller frees it. */
static char *describe_place(const struct profile *profile, stack_id stack)
{
    enum { FRAMES_NAMED = 2 };
    const char *names[FRAMES_NAMED] = {0}, *leaf = NULL;
    size_t count = 0;
    for (; stack != EMPTY_STACK && count < FRAMES_NAMED; stack = profile->stacks.items[stack].parent) {
        const struct location *location = &profile->locations.items[profile->stacks.items[stack].location];
        for (uint32_t i = 0; i < location->frame_count && count < FRAMES_NAMED; i++) {
            const function_id function = location_frames(profile, location)[i].function;
            const char *name = profile_text(profile, profile->functions.items[function].name);
            leaf = leaf || location->kind == LOCATION_BLOCKED ? leaf : name;
            if (frame_is_own_code(profile, location->module, function))
                names[count++] = name;
        }
    }
    return count > 1 ? string_format("%s <- %s", names[0], names[1])
                     : string_format("%s", count  ? names[0]
                                           : leaf ? leaf
                                                  : "[unknown]");
}

static void add_still_asleep(const struct profile *profile, const struct total *total, struct findings *found)
{
    AUTO_FREE char *place = describe_place(profile, total->stack);
    findings_add(found, (struct finding){place, .code = FINDING_STILL_ASLEEP, .count = total->samples});
}

_Static_assert(FINDING_CODE_COUNT < UINT8_MAX, "a byte must hold a code");

void findings_of_marks(struct series series, struct findings *found)
{
    AUTO_FREE location_id *outermost = NULL;
    AUTO_FREE uint8_t *break_codes =
        memory_new(series.profile->locations.count, sizeof *break_codes); /* plus one */
    AUTO(table_cleanup) TABLE(struct marked) kinds = {0};
    uint32_t id = 0; /* neighbours are mostly of one kind */
    /* The kernel trims some copies a little, and only the largest is what the user asked for. */
    uint64_t copy_bytes = 0;
    vector_each (total, &series.profile->totals) {
        if (!total->marks || !is_shown(series, total))
            continue;
        if (total->marks & MARK_STILL_ASLEEP && (series.metric != NO_ID || !(total->marks & MARK_ASLEEP)))
            add_still_asleep(series.profile, total, found);
        if (total->marks & MARKS_OF_BREAKS && !outermost)
            outermost = outermost_locations(series.profile);
        struct marked key = {total->marks};
        if (total->marks & MARKS_OF_BREAKS && outermost[total->stack] != NO_ID) {
            const struct location *last = &series.profile->locations.items[outermost[total->stack]];
            key.module = last->module;
            uint8_t *code = &break_codes[outermost[total->stack]];
            *code = *code ? *code : (uint8_t)(code_of_break(series.profile, last) + 1);
            key.break_code = *code - 1;
        }
        if (!kinds.count || memcmp(&kinds.items[id], &key, KEY_THROUGH(struct marked, break_code)) != 0)
            id = table_intern(&kinds, &key, KEY_THROUGH(struct marked, break_code));
        kinds.items[id].samples = weight_add(kinds.items[id].samples, total->samples);
        copy_bytes = MAX(copy_bytes, total->marks >> MARK_COPY_BYTES_SHIFT);
    }
    vector_each (marked, &kinds)
        add_marked(series.profile, marked, copy_bytes, found);
}

static bool *reached_modules(struct series series)
{
    const struct profile *profile = series.profile;
    AUTO_FREE bool *stacks = memory_new(profile->stacks.count, sizeof *stacks);
    vector_each (total, &profile->totals)
        stacks[total->stack] |= is_shown(series, total);
    bool *modules = memory_new(profile->modules.count, sizeof *modules);
    for (stack_id id = (stack_id)profile->stacks.count - 1; id > EMPTY_STACK; id--) {
        const struct stack *stack = &profile->stacks.items[id];
        stacks[stack->parent] |= stacks[id];
        modules[profile->locations.items[stack->location].module] |= stacks[id];
    }
    /* A trace shows no frame of code that it could not follow, but why it could not is wanted all the more.
     */
    vector_each (finding, &profile->findings)
        modules[finding->module] |= finding->code == FINDING_TRACE_CODE_MISSING;
    return modules;
}

void findings_held(struct series series, struct findings *found)
{
    AUTO_FREE bool *is_reached = NULL;
    const bool shows_sleep = series.metric == NO_ID || series_has_sleep(series);
    vector_each (finding, &series.profile->findings) {
        if (!shows_sleep &&
            (finding->code == FINDING_ASLEEP_AT_START || finding->code == FINDING_NEVER_SWITCHED))
            continue;
        if (finding->module && !is_reached)
            is_reached = reached_modules(series);
        /* A profile with no samples is about to be refused, and any finding may be the reason. */
        if (!finding->module || is_reached[finding->module] || !series.profile->totals.count)
            findings_add(found, *finding);
    }
}

static int compare_told_first(const void *left, const void *right)
{
    const struct finding *a = *(const struct finding *const *)left,
                         *b = *(const struct finding *const *)right;
    int order = COMPARE(a->code, b->code);
    order = order ? order : COMPARE(a->is_over_all_events, b->is_over_all_events);
    order = order ? order : COMPARE(b->count, a->count);
    order = order ? order : strcmp(a->subject, b->subject);
    return order ? order : COMPARE(a, b);
}

static void add_saturated(struct series series, struct findings *found)
{
    const struct profile *profile = series.profile;
    AUTO_FREE uint64_t *weights = memory_new(profile->metrics.count, sizeof *weights);
    vector_each (total, &profile->totals)
        if (is_shown(series, total))
            weights[total->metric] = weight_add(weights[total->metric], total->weight);
    for (metric_id id = 0; id < profile->metrics.count; id++)
        if (weights[id] == INT64_MAX)
            findings_add(found, (struct finding){profile_text(profile, profile->metrics.items[id].name),
                                                 .code = FINDING_SUM_SATURATED});
}

void findings_tell(struct series series, const struct findings *held, const struct findings *of_marks,
                   struct findings *shown)
{
    uint64_t samples = 0, all_samples = 0;
    vector_each (total, &series.profile->totals) {
        samples = weight_add(samples, is_shown(series, total) ? total->samples : 0);
        all_samples = weight_add(all_samples, total->samples);
    }
    AUTO(findings_free) struct findings added = {0};
    vector_each (finding, held)
        findings_add(&added, (struct finding){finding->subject, finding->detail, finding->size, finding->code,
                                              .is_over_all_events = finding_is_of_stacks(finding->code) &&
                                                                    samples != all_samples,
                                              .count = finding->count});
    findings_add_all(&added, of_marks);

    AUTO_FREE VECTOR(const struct finding *) sorted = {0};
    vector_each (finding, &added) {
        finding->whole = !finding_is_of_stacks(finding->code) ? 0
                         : finding->is_over_all_events        ? all_samples
                                                              : samples;
        vector_push(&sorted, finding);
    }
    vector_sort(&sorted, compare_told_first);
    vector_each (finding, &sorted)
        findings_add(shown, **finding);
}

void findings_shown(struct series series, bool is_base, struct findings *shown)
{
    AUTO(findings_free) struct findings held = {0}, of_marks = {0}, told = {0};
    findings_held(series, &held);
    add_saturated(series, &held);
    findings_of_marks(series, &of_marks);
    findings_tell(series, &held, &of_marks, &told);
    vector_each (finding, &told) {
        finding->is_of_base = is_base;
        findings_add(shown, *finding);
    }
}

struct finding finding_of_unnamed(const struct profile *profile, const struct coverage *coverage,
                                  const struct module_coverage *module, struct arena *arena)
{
    return (struct finding){
        .code = FINDING_UNNAMED_CODE,
        .subject = module->module == NO_MODULE ? "[unknown]" : module_name(profile, module->module),
        .detail = finding_sentence(&profile->modules.items[module->module].problem, arena),
        .size = module->obscured - MIN(module->obscured, module->weight - module->named),
        .count = module->obscured,
        .whole = coverage->weight,
    };
}
