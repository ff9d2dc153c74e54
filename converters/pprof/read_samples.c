#include <inttypes.h>

#include "converters/pprof/reading.h"

/* The labels of one sample that we know. Absent ones are zero. */
struct known_labels {
    bool has_number[LABEL_KEY_COUNT], has_key[LABEL_KEY_COUNT];
    uint64_t numbers[LABEL_KEY_COUNT];
    string_id texts[LABEL_KEY_COUNT];
};

static bool read_labels(struct pprof_reading *reading, const Pprof__Sample *sample,
                        struct known_labels *labels, struct error *error)
{
    *labels = (struct known_labels){0};
    for (size_t i = 0; i < sample->n_label; i++) {
        string_id name, text;
        if (!pprof_string(reading, sample->label[i]->key, &name, error) ||
            !pprof_string(reading, sample->label[i]->str, &text, error))
            return false;
        enum label_key key = 0;
        while (key < LABEL_KEY_COUNT && reading->label_keys[key] != name)
            key++;
        if (key == LABEL_KEY_COUNT) {
            reading->dropped_label = text && !reading->dropped_label ? name : reading->dropped_label;
            continue;
        }
        labels->has_key[key] = true;
        labels->has_number[key] = !text;
        labels->numbers[key] = (uint64_t)sample->label[i]->num;
        labels->texts[key] = text;
    }
    return true;
}

static int32_t small_number(const struct known_labels *labels, enum label_key key)
{
    return labels->has_number[key] ? (int32_t)labels->numbers[key] : -1;
}

static bool has_time(const struct pprof_reading *reading, const struct known_labels *labels)
{
    return reading->facts.has_times && labels->has_number[LABEL_TIME];
}

static thread_id read_thread(struct pprof_reading *reading, const struct known_labels *labels)
{
    const struct thread thread = {
        .pid = small_number(labels, LABEL_PID),
        .tid = small_number(labels, LABEL_TID),
        .comm = labels->texts[LABEL_COMM],
        .process_name = labels->texts[labels->has_key[LABEL_PROCESS] ? LABEL_PROCESS : LABEL_COMM],
    };
    return profile_thread(reading->profile, thread);
}

static bool read_stack(struct pprof_reading *reading, const Pprof__Sample *sample, stack_id *stack,
                       struct error *error)
{
    *stack = EMPTY_STACK;
    for (size_t depth = 0; depth < sample->n_location_id; depth++) {
        const uint64_t in_file = sample->location_id[sample->n_location_id - 1 - depth];
        if (depth == reading->recent.count || reading->recent.items[depth].location_in_file != in_file) {
            const location_id location = id_map_find(&reading->locations, in_file);
            if (location == NO_ID)
                return DAMAGED(error, "it refers to location %" PRIu64 ", which it lacks", in_file);
            reading->recent.count = depth;
            vector_push(&reading->recent,
                        (struct recent_frame){in_file, profile_stack(reading->profile, *stack, location)});
        }
        *stack = reading->recent.items[depth].stack;
    }
    return true;
}

static metric_id base_metric(struct pprof_reading *reading, metric_id id)
{
    struct metric_columns *columns = &reading->metrics.items[id];
    if (columns->base == NO_ID) {
        struct metric base = reading->profile->metrics.items[id];
        base.is_base = true;
        columns->base = (metric_id)reading->profile->metrics.count;
        vector_push(&reading->profile->metrics, base);
    }
    return columns->base;
}

static uint64_t magnitude(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

static void add_values(struct pprof_reading *reading, const int64_t *values,
                       const struct known_labels *labels, struct total total)
{
    for (metric_id id = 0; id < reading->metrics.count; id++) {
        const struct metric_columns columns = reading->metrics.items[id];
        const int64_t samples = columns.samples == NO_ID ? 0 : values[columns.samples];
        const int64_t weight = values[columns.weight];
        if (!samples && !weight)
            continue;
        total.metric = weight < 0 || (weight == 0 && samples < 0) ? base_metric(reading, id) : id;
        total.samples = magnitude(samples);
        total.weight = magnitude(weight);
        const struct sample sample = {
            .time_ns = labels->numbers[LABEL_TIME],
            .stop_ns = labels->numbers[LABEL_STOP],
            .weight = total.weight,
            .total = profile_add(reading->profile, total),
            .cpu = small_number(labels, LABEL_CPU),
        };
        if (reading->selection.options->keep_times && has_time(reading, labels) && total.metric == id)
            vector_push(&reading->profile->samples, sample);
    }
}

static bool add_call_or_loss(struct pprof_reading *reading, const struct known_labels *labels,
                             struct total key, struct error *error)
{
    const uint64_t *numbers = labels->numbers;
    if (labels->has_number[LABEL_LOST])
        vector_push(&reading->profile->losses,
                    (struct loss){numbers[LABEL_TIME], numbers[LABEL_LOST], key.thread});
    if (!labels->has_number[LABEL_CALL_END])
        return true;
    if (numbers[LABEL_CALL_END] < numbers[LABEL_TIME] || key.stack == EMPTY_STACK)
        return DAMAGED(error, "a call has no stack, or ends before it starts");
    vector_push(&reading->profile->calls, (struct call){
                                              .start_ns = numbers[LABEL_TIME],
                                              .end_ns = numbers[LABEL_CALL_END],
                                              .instructions = numbers[LABEL_INSTRUCTIONS],
                                              .cycles = numbers[LABEL_CYCLES],
                                              .branches = numbers[LABEL_BRANCHES],
                                              .thread = key.thread,
                                              .stack = key.stack,
                                          });
    return true;
}

static bool add_sample(struct pprof_reading *reading, const Pprof__Sample *sample, struct error *error)
{
    if (sample->n_value != reading->column_count)
        return DAMAGED(error, "a sample has %zu values for %zu sample types", sample->n_value,
                       reading->column_count);
    struct known_labels labels;
    if (!read_labels(reading, sample, &labels, error))
        return false;
    const uint64_t time_ns = has_time(reading, &labels) ? labels.numbers[LABEL_TIME] : 0;
    if (!selection_offer(&reading->selection, small_number(&labels, LABEL_CPU), time_ns))
        return true;

    struct total key = {.thread = read_thread(reading, &labels)};
    if (!read_stack(reading, sample, &key.stack, error))
        return false;
    add_values(reading, sample->value, &labels, key);
    return !reading->selection.options->keep_times || !has_time(reading, &labels) ||
           add_call_or_loss(reading, &labels, key, error);
}

bool pprof_read_sample(struct pprof_reading *reading, struct bytes packed, struct error *error)
{
    ProtobufCMessage *message = pprof_unpack(&pprof__sample__descriptor, packed, error);
    if (!message)
        return false;
    const bool ok = add_sample(reading, (const Pprof__Sample *)message, error);
    protobuf_c_message_free_unpacked(message, NULL);
    return ok;
}
