#include "profile/validate.h"

#include "base/text.h"
#include "profile/activity.h"
#include "profile/labels.h"

/* Returns from the check in hand, with the condition as the message. */
#define REQUIRE(condition)                                                                                   \
    do {                                                                                                     \
        if (!(condition))                                                                                    \
            return #condition;                                                                               \
    } while (0)

/* Each check gives NULL, or what does not hold. */
typedef const char *check(const struct profile *profile);

static bool keys_are_sound(const struct table_index *index, const void *items, size_t count,
                           struct table_shape shape)
{
    struct table_index fresh = {0};
    table_index_rebuild(&fresh, items, count, shape);
    bool is_sound = true;
    for (uint32_t id = 0; id < count && is_sound; id++) {
        const void *key = (const char *)items + id * shape.item_size;
        is_sound = table_probe(&fresh, items, shape, key, NO_ID) == id &&
                   (!index->slots || table_probe(index, items, shape, key, NO_ID) == id);
    }
    free(fresh.slots);
    return is_sound;
}

/* Its keys are distinct, and its index, if it has one, finds each of them. */
#define HAS_SOUND_KEYS(t, key_size)                                                                          \
    keys_are_sound(&(t)->index, (t)->items, (t)->count, TABLE_SHAPE(t, key_size))

static bool is_string(const struct profile *profile, string_id id)
{
    return id < string_count(&profile->strings);
}

static const char *check_strings(const struct profile *profile)
{
    for (string_id id = 0; id < string_count(&profile->strings); id++) {
        AUTO_FREE char *mended = text_escape(profile_text(profile, id), TEXT_PLAIN);
        REQUIRE(text_equal(mended, profile_text(profile, id)));
    }
    REQUIRE(is_string(profile, profile->host) && is_string(profile, profile->command_line) &&
            is_string(profile, profile->perf_version));
    vector_each (event, &profile->events)
        REQUIRE(is_string(profile, event->name));
    return NULL;
}

static const char *check_code(const struct profile *profile)
{
    REQUIRE(profile->modules.count && !profile->modules.items[NO_MODULE].path);
    REQUIRE(HAS_SOUND_KEYS(&profile->modules, KEY_THROUGH(struct module, variant)));
    vector_each (module, &profile->modules) {
        REQUIRE(is_string(profile, module->path) && is_string(profile, module->build_id));
        REQUIRE(!module->problem.code || (module->problem.subject && module->problem.detail));
    }
    vector_each (routine, &profile->carried)
        REQUIRE(routine->module < profile->modules.count && is_string(profile, routine->text));
    REQUIRE(HAS_SOUND_KEYS(&profile->functions, sizeof(struct function)));
    vector_each (function, &profile->functions)
        REQUIRE(is_string(profile, function->name) && is_string(profile, function->system_name) &&
                is_string(profile, function->file) && is_string(profile, function->start_file));
    vector_each (frame, &profile->frames)
        REQUIRE(frame->function < profile->functions.count);
    /* Those that were imported are told apart by their frames too, and are in no index. */
    REQUIRE(!profile->locations.index.slots || HAS_SOUND_KEYS(&profile->locations, LOCATION_KEY_BYTES));
    vector_each (location, &profile->locations) {
        REQUIRE(location->module < profile->modules.count);
        REQUIRE(location->frame_count &&
                (size_t)location->first_frame + location->frame_count <= profile->frames.count);
    }
    return NULL;
}

static const char *check_stacks(const struct profile *profile)
{
    REQUIRE(profile->stacks.count);
    for (stack_id id = EMPTY_STACK + 1; id < profile->stacks.count; id++) {
        const struct stack *stack = &profile->stacks.items[id];
        REQUIRE(stack->parent < id && stack->location < profile->locations.count);
    }
    const struct table_shape shape = {sizeof(struct stack), sizeof(struct stack)};
    REQUIRE(keys_are_sound(&(struct table_index){0}, profile->stacks.items, profile->stacks.count, shape));
    return NULL;
}

static const char *check_threads(const struct profile *profile)
{
    REQUIRE(HAS_SOUND_KEYS(&profile->labels, sizeof(struct label)));
    for (label_set set = 1; set <= profile->labels.count; set++) {
        const struct label *label = labels_first(profile, set);
        REQUIRE(is_string(profile, label->key) && is_string(profile, label->text) &&
                is_string(profile, label->unit));
        REQUIRE(label->rest < set);
        REQUIRE(!label->rest || labels_compare(profile, label, labels_first(profile, label->rest)) <= 0);
    }
    REQUIRE(HAS_SOUND_KEYS(&profile->threads, sizeof(struct thread)));
    vector_each (thread, &profile->threads)
        REQUIRE(is_string(profile, thread->comm) && is_string(profile, thread->process_name));
    return NULL;
}

static const char *check_totals(const struct profile *profile)
{
    REQUIRE(keys_are_sound(&(struct table_index){0}, profile->metrics.items, profile->metrics.count,
                           TABLE_SHAPE(&profile->metrics, KEY_THROUGH(struct metric, name))));
    for (metric_id id = 0; id < profile->metrics.count; id++) {
        const struct metric *metric = &profile->metrics.items[id];
        REQUIRE(is_string(profile, metric->name) && is_string(profile, metric->event) &&
                is_string(profile, metric->unit));
        REQUIRE(metric->call_slot <= CALL_SLOTS);
    }
    REQUIRE(HAS_SOUND_KEYS(&profile->totals, KEY_THROUGH(struct total, labels)));
    vector_each (total, &profile->totals) {
        REQUIRE(total->thread < profile->threads.count && total->stack < profile->stacks.count &&
                total->metric < profile->metrics.count && total->labels <= profile->labels.count);
        REQUIRE(total->samples <= INT64_MAX && total->weight <= INT64_MAX);
    }
    return NULL;
}

static const char *check_times(const struct profile *profile)
{
    AUTO_FREE uint64_t *timed_weights = memory_new(profile->totals.count, sizeof *timed_weights);
    vector_each (sample, &profile->samples) {
        REQUIRE(sample->total < profile->totals.count);
        timed_weights[sample->total] = weight_add(timed_weights[sample->total], sample->weight);
        REQUIRE(timed_weights[sample->total] <= profile->totals.items[sample->total].weight);
    }
    memset(timed_weights, 0, profile->totals.count * sizeof *timed_weights);
    vector_each (tick, &profile->activity.ticks) {
        REQUIRE(tick->total < profile->totals.count && tick->bucket < ACTIVITY_MOST_BUCKETS);
        timed_weights[tick->total] = weight_add(timed_weights[tick->total], tick->weight);
        REQUIRE(timed_weights[tick->total] <= profile->totals.items[tick->total].weight);
    }
    AUTO_FREE uint64_t *latest_ns = memory_new(profile->threads.count, sizeof *latest_ns);
    vector_each (call, &profile->calls) {
        REQUIRE(call->thread < profile->threads.count && call->labels <= profile->labels.count);
        REQUIRE(call->stack != EMPTY_STACK && call->stack < profile->stacks.count);
        REQUIRE(call->start_ns >= latest_ns[call->thread] && call->end_ns >= call->start_ns);
        latest_ns[call->thread] = call->start_ns;
    }
    vector_each (loss, &profile->losses)
        REQUIRE(loss->thread < profile->threads.count && loss->labels <= profile->labels.count);
    vector_each (passage, &profile->passages) {
        REQUIRE(passage->thread < profile->threads.count && passage->metric < profile->metrics.count);
        REQUIRE(passage->module < profile->modules.count && passage->labels <= profile->labels.count);
        REQUIRE(passage->kind != PASSAGE_RUN || passage->from <= passage->to);
    }
    return NULL;
}

static const char *check_findings(const struct profile *profile)
{
    REQUIRE(HAS_SOUND_KEYS(&profile->findings, KEY_THROUGH(struct finding, is_over_all_events)));
    vector_each (finding, &profile->findings)
        REQUIRE(finding->code && finding->code < FINDING_CODE_COUNT &&
                finding->module < profile->modules.count);
    return NULL;
}

bool profile_validate(const struct profile *profile, struct error *error)
{
    static check *const checks[] = {check_strings, check_code,  check_stacks,  check_threads,
                                    check_totals,  check_times, check_findings};
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        const char *broken = checks[i](profile);
        if (broken)
            return FAIL(error, "the profile is unsound, which is a fault in perfconv: expected %s", broken);
    }
    return true;
}
