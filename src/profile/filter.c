#include "profile/filter.h"

#include "base/pattern.h"
#include "base/text.h"
#include "profile/merge.h"
#include "profile/narrow.h"

enum { MOST_LISTED = 12, LONGEST_LISTED = 60 };

/* The tests, in the order in which they are applied. */
enum test { TEST_PID, TEST_TID, TEST_COMM, TEST_LABELS, TEST_FOCUS, TEST_IGNORE, PASSED };

enum { IN_FOCUS = 1, IGNORED = 2 };

static bool lists(const id_vector *ids, int32_t id)
{
    return !ids->count || ids_hold(ids, (uint32_t)id);
}

/* Folded stacks show a space as an underscore, and people copy names from there. */
static bool lists_comm(const string_vector *comms, const char *comm)
{
    vector_each (listed, comms) {
        size_t i = 0;
        while (comm[i] && ((*listed)[i] == comm[i] || ((*listed)[i] == '_' && comm[i] == ' ')))
            i++;
        if (!comm[i] && !(*listed)[i])
            return true;
    }
    return comms->count == 0;
}

static void match_functions(const struct profile *profile, const char *pattern, uint8_t bit, uint8_t *matches)
{
    regex_t expression;
    if (!pattern || !pattern_compile(&expression, pattern, NULL))
        return;
    for (size_t i = 0; i < profile->functions.count; i++)
        if (pattern_matches(&expression, profile_text(profile, profile->functions.items[i].name)))
            matches[i] |= bit;
    regfree(&expression);
}

static uint8_t *match_stacks(const struct profile *profile, const struct filter *filter)
{
    AUTO_FREE uint8_t *functions = memory_new(profile->functions.count, 1);
    match_functions(profile, filter->focus, IN_FOCUS, functions);
    match_functions(profile, filter->ignore, IGNORED, functions);
    uint8_t *stacks = memory_new(profile->stacks.count, 1);
    for (stack_id id = EMPTY_STACK + 1; id < profile->stacks.count; id++) {
        const struct stack *stack = &profile->stacks.items[id];
        const struct location *location = &profile->locations.items[stack->location];
        stacks[id] = stacks[stack->parent];
        for (uint32_t i = 0; i < location->frame_count; i++)
            stacks[id] |= functions[location_frames(profile, location)[i].function];
    }
    return stacks;
}

/* The first key of the filter under which the owner has none of the wanted values, or NULL. */
static const char *unmet_key(const struct profile *profile, struct owner owner, const label_pairs *wanted)
{
    AUTO(arena_free) struct arena arena = {0};
    AUTO_FREE string_vector values = {0};
    for (size_t i = 0; i < wanted->count; i++) {
        const char *key = wanted->items[i].key;
        bool is_met = false;
        values.count = 0;
        owner_values(profile, owner, key, &values, &arena);
        vector_each (pair, wanted)
            vector_each (value, &values)
                is_met |= text_equal(pair->key, key) && text_equal(pair->value, *value);
        if (!is_met)
            return key;
    }
    return NULL;
}

/* These two give the first test that fails. */

static enum test test_owner(const struct profile *profile, const struct filter *filter, struct owner owner)
{
    const struct thread *thread = &profile->threads.items[owner.thread];
    return !lists(&filter->pids, thread->pid)                                 ? TEST_PID
           : !lists(&filter->tids, thread->tid)                               ? TEST_TID
           : !lists_comm(&filter->comms, profile_text(profile, thread->comm)) ? TEST_COMM
           : unmet_key(profile, owner, &filter->labels)                       ? TEST_LABELS
                                                                              : PASSED;
}

static enum test test_stack(const struct filter *filter, uint8_t matches)
{
    return filter->focus && !(matches & IN_FOCUS) ? TEST_FOCUS : matches & IGNORED ? TEST_IGNORE : PASSED;
}

bool filter_keeps_all(const struct filter *filter)
{
    return !filter->pids.count && !filter->tids.count && !filter->comms.count && !filter->labels.count &&
           !filter->focus && !filter->ignore;
}

/* A thread's totals mostly have the labels of the one before, so its last verdict is remembered. */
struct verdict {
    label_set labels;
    bool is_known, has_passed;
};

struct judge {
    const struct profile *profile;
    const struct filter *filter;
    struct verdict *verdicts; /* by thread */
};

static bool owner_passes(const void *context, struct owner owner)
{
    const struct judge *judge = context;
    struct verdict *last = &judge->verdicts[owner.thread];
    if (!last->is_known || last->labels != owner.labels)
        *last =
            (struct verdict){owner.labels, true, test_owner(judge->profile, judge->filter, owner) == PASSED};
    return last->has_passed;
}

bool *filter_totals(const struct profile *profile, const struct filter *filter)
{
    AUTO_FREE uint8_t *matches = match_stacks(profile, filter);
    AUTO_FREE struct verdict *verdicts = memory_new(profile->threads.count, sizeof *verdicts);
    const struct judge judge = {profile, filter, verdicts};
    bool *keeps = memory_new(profile->totals.count, sizeof *keeps);
    for (total_id id = 0; id < profile->totals.count; id++) {
        const struct total *total = &profile->totals.items[id];
        keeps[id] =
            test_stack(filter, matches[total->stack]) == PASSED && owner_passes(&judge, total_owner(total));
    }
    return keeps;
}

struct profile *profile_filter(const struct profile *profile, const struct filter *filter)
{
    AUTO_FREE uint8_t *matches = match_stacks(profile, filter);
    AUTO_FREE bool *keeps_stack = memory_new(profile->stacks.count, sizeof *keeps_stack);
    for (stack_id id = 0; id < profile->stacks.count; id++)
        keeps_stack[id] = test_stack(filter, matches[id]) == PASSED;
    AUTO_FREE struct verdict *verdicts = memory_new(profile->threads.count, sizeof *verdicts);
    const struct judge judge = {profile, filter, verdicts};
    struct profile *kept =
        profile_copy(profile, &(struct copy_rules){owner_passes, keeps_stack, .context = &judge});

    AUTO_FREE bool *keeps_thread = memory_new(profile->threads.count, sizeof *keeps_thread);
    bool drops_any = false;
    vector_each (total, &profile->totals) {
        const bool passes = owner_passes(&judge, total_owner(total));
        keeps_thread[total->thread] |= passes;
        drops_any |= !passes || !keeps_stack[total->stack];
    }
    if (drops_any) {
        narrow_findings(kept);
        narrow_command_line(kept, profile, keeps_thread);
    }
    return kept;
}

/* ---- When nothing is left ---- */

/* What a user could have asked for instead: an id with its name, a name, a label or a function. */
struct choice {
    string_id text;
    uint64_t weight;
};

struct choices {
    struct string_table texts;
    TABLE(struct choice) all;
};

PRINTF_LIKE(3) static void offer(struct choices *choices, uint64_t weight, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = string_vformat(format, arguments);
    va_end(arguments);
    text[text_fit(text, LONGEST_LISTED)] = '\0';
    const struct choice choice = {string_intern(&choices->texts, text)};
    const uint32_t id = table_intern(&choices->all, &choice, sizeof choice.text);
    choices->all.items[id].weight = weight_add(choices->all.items[id].weight, weight);
}

/* The values under the key that failed or, where there are none, the labels that there are. */
static void offer_labels(struct choices *choices, const struct profile *profile, const struct total *total,
                         const label_pairs *wanted)
{
    const struct owner owner = total_owner(total);
    const char *key = unmet_key(profile, owner, wanted);
    AUTO(arena_free) struct arena arena = {0};
    AUTO_FREE string_vector values = {0};
    owner_values(profile, owner, key, &values, &arena);
    vector_each (value, &values)
        offer(choices, total->weight, "%s=%s", key, *value);
    labels_each (label, profile, values.count ? NO_LABELS : owner.labels)
        offer(choices, total->weight, "%s=...", profile_text(profile, label->key));
}

static void offer_total(struct choices *choices, const struct profile *profile, const struct total *total,
                        enum test failed)
{
    const struct thread *thread = &profile->threads.items[total->thread];
    if (failed == TEST_PID) {
        offer(choices, total->weight, "%d (%s)", thread->pid, profile_text(profile, thread->process_name));
    } else if (failed == TEST_TID) {
        offer(choices, total->weight, "%d (%s)", thread->tid, profile_text(profile, thread->comm));
    } else if (failed == TEST_COMM) {
        offer(choices, total->weight, "%s", profile_text(profile, thread->comm));
    } else if (total->stack != EMPTY_STACK) {
        const struct location *leaf = &profile->locations.items[profile->stacks.items[total->stack].location];
        offer(choices, total->weight, "%s",
              profile_text(profile, profile->functions.items[location_frames(profile, leaf)->function].name));
    }
}

static int compare_heavier_first(const void *a, const void *b)
{
    const struct choice *left = a, *right = b;
    return left->weight != right->weight ? COMPARE(right->weight, left->weight)
                                         : COMPARE(left->text, right->text);
}

static void list_choices(struct choices *choices, enum test failed, struct error *error)
{
    static const char *const causes[] = {
        [TEST_PID] = "no sample matches --pid; the processes are",
        [TEST_TID] = "no sample matches --tid; the threads are",
        [TEST_COMM] = "no sample matches --comm; the names are",
        [TEST_LABELS] = "no sample matches --where; the labels are",
        [TEST_FOCUS] = "no sample matches --focus; the hottest functions are",
        [TEST_IGNORE] = "--ignore drops every sample; the hottest functions are",
        [PASSED] = "no sample has any weight; the functions are",
    };
    const size_t count = choices->all.count;
    table_drop_index(&choices->all);
    vector_sort(&choices->all, compare_heavier_first);
    AUTO_FREE char_vector list = {0};
    text_append(&list, "%s%s", causes[failed], count ? "" : " none");
    for (size_t i = 0; i < MIN(count, MOST_LISTED); i++)
        text_append(&list, "%s %s", i ? "," : "", string_text(&choices->texts, choices->all.items[i].text));
    if (count > MOST_LISTED)
        text_append(&list, " and %zu more", count - MOST_LISTED);
    error_format(error, "%s", list.items);
}

void filter_explain(const struct profile *profile, const struct filter *filter, struct error *error)
{
    AUTO_FREE uint8_t *matches = match_stacks(profile, filter);
    AUTO_FREE uint8_t *failures = memory_new(profile->totals.count, 1);
    enum test furthest = TEST_PID;
    for (total_id id = 0; id < profile->totals.count; id++) {
        const struct total *total = &profile->totals.items[id];
        const enum test by_owner = test_owner(profile, filter, total_owner(total));
        failures[id] = by_owner == PASSED ? test_stack(filter, matches[total->stack]) : by_owner;
        furthest = MAX(furthest, failures[id]);
    }
    struct choices choices = {0};
    for (total_id id = 0; id < profile->totals.count; id++) {
        if (failures[id] == furthest && furthest == TEST_LABELS)
            offer_labels(&choices, profile, &profile->totals.items[id], &filter->labels);
        else if (failures[id] == furthest)
            offer_total(&choices, profile, &profile->totals.items[id], furthest);
    }
    list_choices(&choices, furthest, error);
    table_free(&choices.all);
    string_table_free(&choices.texts);
}
