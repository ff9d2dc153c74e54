#include "profile/filter.h"

#include <regex.h>

#include "base/text.h"

enum { MOST_LISTED = 12, LONGEST_LISTED = 60 };

/* The tests, in the order in which they are applied. */
enum test { TEST_PID, TEST_TID, TEST_COMM, TEST_FOCUS, TEST_IGNORE, PASSED };

enum { IN_FOCUS = 1, IGNORED = 2 };

struct sieve {
    const struct profile *profile;
    const struct filter *filter;
    uint8_t *stack_marks; /* NULL without --focus and --ignore */
};

static bool lists(const id_vector *ids, int32_t id)
{
    vector_each (listed, ids)
        if ((int32_t)*listed == id)
            return true;
    return ids->count == 0;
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

static void mark_functions(const struct profile *profile, const char *pattern, uint8_t mark, uint8_t *marks)
{
    regex_t expression;
    if (!pattern || regcomp(&expression, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return;
    for (size_t i = 0; i < profile->functions.count; i++)
        if (regexec(&expression, profile_text(profile, profile->functions.items[i].name), 0, NULL, 0) == 0)
            marks[i] |= mark;
    regfree(&expression);
}

static uint8_t *mark_stacks(const struct profile *profile, const struct filter *filter)
{
    AUTO_FREE uint8_t *functions = memory_new(profile->functions.count, 1);
    mark_functions(profile, filter->focus, IN_FOCUS, functions);
    mark_functions(profile, filter->ignore, IGNORED, functions);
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

static enum test test_thread(const struct sieve *sieve, thread_id id, bool is_base)
{
    const struct thread *thread = &sieve->profile->threads.items[id];
    if (!is_base && !lists(&sieve->filter->pids, thread->pid))
        return TEST_PID;
    if (!is_base && !lists(&sieve->filter->tids, thread->tid))
        return TEST_TID;
    return lists_comm(&sieve->filter->comms, profile_text(sieve->profile, thread->comm)) ? PASSED : TEST_COMM;
}

/* The first test that fails. */
static enum test test(const struct sieve *sieve, thread_id thread, stack_id stack, bool is_base)
{
    const enum test failed = test_thread(sieve, thread, is_base);
    if (failed != PASSED || !sieve->stack_marks)
        return failed;
    if (sieve->filter->focus && !(sieve->stack_marks[stack] & IN_FOCUS))
        return TEST_FOCUS;
    return sieve->stack_marks[stack] & IGNORED ? TEST_IGNORE : PASSED;
}

static bool is_base(const struct profile *profile, const struct total *total)
{
    return profile->metrics.items[total->metric].is_base;
}

/* What a user could have asked for instead: an id with its name, a name, or a function. */
struct choice {
    int32_t id;
    string_id name;
    uint64_t weight;
};

static struct choice choice_of(const struct profile *profile, const struct total *total, enum test failed)
{
    const struct thread *thread = &profile->threads.items[total->thread];
    if (failed == TEST_PID)
        return (struct choice){thread->pid, thread->process_name};
    if (failed == TEST_TID || failed == TEST_COMM)
        return (struct choice){failed == TEST_TID ? thread->tid : 0, thread->comm};
    if (total->stack == EMPTY_STACK)
        return (struct choice){0};
    const struct location *leaf = &profile->locations.items[profile->stacks.items[total->stack].location];
    return (struct choice){0, profile->functions.items[location_frames(profile, leaf)->function].name};
}

static int compare_heavier_first(const void *a, const void *b)
{
    const struct choice *left = a, *right = b;
    if (left->weight != right->weight)
        return COMPARE(right->weight, left->weight);
    return left->id != right->id ? COMPARE(left->id, right->id) : COMPARE(left->name, right->name);
}

static bool fail_listing_choices(const struct sieve *sieve, enum test failed, struct error *error)
{
    static const char *const causes[] = {
        "no sample matches --pid; the processes are", "no sample matches --tid; the threads are",
        "no sample matches --comm; the names are", "no sample matches --focus; the hottest functions are",
        "--ignore drops every sample; the hottest functions are"};
    const struct profile *profile = sieve->profile;
    TABLE(struct choice) choices = {0};
    vector_each (total, &profile->totals) {
        if (is_base(profile, total) || test(sieve, total->thread, total->stack, false) != failed)
            continue;
        const struct choice choice = choice_of(profile, total, failed);
        const uint32_t id = table_intern(&choices, &choice, KEY_THROUGH(struct choice, name));
        choices.items[id].weight = weight_add(choices.items[id].weight, total->weight);
    }
    vector_sort(&choices, compare_heavier_first);
    char_vector list = {0};
    text_append(&list, "%s", causes[failed]);
    for (size_t i = 0; i < MIN(choices.count, MOST_LISTED); i++) {
        const char *name = profile_text(profile, choices.items[i].name);
        const int length = (int)text_fit(name, LONGEST_LISTED);
        if (failed == TEST_PID || failed == TEST_TID)
            text_append(&list, "%s %d (%.*s)", i ? "," : "", choices.items[i].id, length, name);
        else
            text_append(&list, "%s %.*s", i ? "," : "", length, name);
    }
    if (choices.count > MOST_LISTED)
        text_append(&list, " and %zu more", choices.count - MOST_LISTED);
    error_format(error, "%s", list.items);
    vector_free(&list);
    table_free(&choices);
    return false;
}

static void drop_rejected(struct profile *profile, const struct sieve *sieve)
{
    AUTO_FREE total_id *new_ids = memory_new(profile->totals.count, sizeof *new_ids);
    size_t kept = 0;
    for (total_id id = 0; id < profile->totals.count; id++) {
        const struct total total = profile->totals.items[id];
        new_ids[id] = test(sieve, total.thread, total.stack, is_base(profile, &total)) == PASSED
                          ? (total_id)kept
                          : NO_ID;
        if (new_ids[id] != NO_ID)
            profile->totals.items[kept++] = total;
    }
    profile->totals.count = kept;
    table_drop_index(&profile->totals);

    vector_each (sample, &profile->samples)
        sample->total = new_ids[sample->total];
    vector_retain(sample, &profile->samples, sample->total != NO_ID);
    vector_retain(call, &profile->calls, test(sieve, call->thread, call->stack, false) == PASSED);
    vector_retain(loss, &profile->losses, test_thread(sieve, loss->thread, false) == PASSED);
}

bool profile_filter(struct profile *profile, const struct filter *filter, struct error *error)
{
    const bool by_stack = filter->focus || filter->ignore;
    if (!by_stack && !filter->pids.count && !filter->tids.count && !filter->comms.count)
        return true;
    AUTO_FREE uint8_t *stack_marks = by_stack ? mark_stacks(profile, filter) : NULL;
    const struct sieve sieve = {profile, filter, stack_marks};
    enum test furthest = TEST_PID;
    vector_each (total, &profile->totals) {
        const enum test failed =
            is_base(profile, total) ? TEST_PID : test(&sieve, total->thread, total->stack, false);
        furthest = MAX(furthest, failed);
    }
    if (furthest != PASSED)
        return fail_listing_choices(&sieve, furthest, error);
    drop_rejected(profile, &sieve);
    return true;
}

void profile_drop_inlines(struct profile *profile)
{
    vector_each (location, &profile->locations) {
        location->first_frame += location->frame_count - 1;
        location->frame_count = 1;
    }
}
