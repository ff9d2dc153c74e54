#include <inttypes.h>

#include "converters/pprof/read/reading.h"

/* The labels of one sample that have a place of their own. Absent ones are zero. */
struct known_labels {
    bool has[LABEL_KEY_COUNT];
    uint64_t numbers[LABEL_KEY_COUNT];
    string_id texts[LABEL_KEY_COUNT];
    bool is_of_base;
    int32_t cpu; /* even where it is also kept as an ordinary label; or -1 */
};

/* Another tool may use one of our keys for a value of another kind. */
static bool fits(enum label_key key, const struct label *label)
{
    if (key == LABEL_COMM || key == LABEL_PROCESS)
        return label->text || !label->number;
    const bool is_id = key == LABEL_PID || key == LABEL_TID || key == LABEL_CPU || key == LABEL_PID_REUSE;
    return !label->text && (!is_id || (label->number == (int32_t)label->number && label->number != -1));
}

static bool has_time(const struct pprof_reading *reading, const Pprof__Sample *sample)
{
    for (size_t i = 0; i < sample->n_label && reading->facts.has_times; i++) {
        const uint64_t key = (uint64_t)sample->label[i]->key;
        if (key < reading->strings.count && reading->strings.items[key] == reading->label_keys[LABEL_TIME] &&
            !sample->label[i]->str)
            return true;
    }
    return false;
}

/* Leaves the ordinary ones in the reading's `labels`. */
static bool read_labels(struct pprof_reading *reading, const Pprof__Sample *sample,
                        struct known_labels *known, struct error *error)
{
    *known = (struct known_labels){.cpu = -1};
    reading->labels.count = 0;
    const bool is_timed = has_time(reading, sample);
    for (size_t i = 0; i < sample->n_label; i++) {
        const Pprof__Label *source = sample->label[i];
        struct label label = {0};
        if (!pprof_string(reading, source->key, &label.key, error) ||
            !pprof_string(reading, source->str, &label.text, error) ||
            (!label.text && !pprof_string(reading, source->num_unit, &label.unit, error)))
            return false;
        label.number = label.text ? 0 : source->num;
        enum label_key key = 0;
        while (key < LABEL_KEY_COUNT && reading->label_keys[key] != label.key)
            key++;
        const bool is_ours = key < LABEL_KEY_COUNT && !known->has[key] && fits(key, &label);
        known->is_of_base |= key == LABEL_BASE;
        if (is_ours && key == LABEL_CPU)
            known->cpu = (int32_t)label.number;
        if (is_ours && (key < LABEL_TIME || is_timed)) {
            known->has[key] = true;
            known->numbers[key] = (uint64_t)label.number;
            known->texts[key] = label.text;
        } else if (key != LABEL_BASE) {
            vector_push(&reading->labels, label);
        }
    }
    return true;
}

static thread_id read_thread(struct pprof_reading *reading, const struct known_labels *known)
{
    const struct thread thread = {
        .pid = known->has[LABEL_PID] ? (int32_t)known->numbers[LABEL_PID] : -1,
        .tid = known->has[LABEL_TID] ? (int32_t)known->numbers[LABEL_TID] : -1,
        .comm = known->texts[LABEL_COMM],
        .process_name = known->texts[known->has[LABEL_PROCESS] ? LABEL_PROCESS : LABEL_COMM],
        .pid_reuse = (uint32_t)known->numbers[LABEL_PID_REUSE],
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

/* Until the two sides are parted, a metric of the base follows all the others, under the same name. */
static metric_id base_metric(struct pprof_reading *reading, metric_id id)
{
    struct metric_columns *columns = &reading->metrics.items[id];
    if (columns->base == NO_ID) {
        struct metric base = reading->profile->metrics.items[id];
        columns->base = (metric_id)reading->profile->metrics.count;
        vector_push(&reading->profile->metrics, base);
    }
    return columns->base;
}

static uint64_t magnitude(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

static void add_values(struct pprof_reading *reading, const Pprof__Sample *sample,
                       const struct known_labels *known, struct total total)
{
    total.marks = reading->facts.ours ? sample->perfconv_marks : 0;
    for (metric_id id = 0; id < reading->metrics.count; id++) {
        const struct metric_columns columns = reading->metrics.items[id];
        const int64_t samples = columns.samples == NO_ID ? 0 : sample->value[columns.samples];
        const int64_t weight = sample->value[columns.weight];
        if (!samples && !weight)
            continue;
        const bool is_of_base = weight < 0 || (weight == 0 && samples < 0);
        if (is_of_base && !known->is_of_base) {
            vector_extend(&reading->negative_sums, reading->metrics.count);
            reading->negative_sums.items[id] =
                weight_add(reading->negative_sums.items[id], MIN(magnitude(weight), INT64_MAX));
            continue;
        }
        total.metric = is_of_base ? base_metric(reading, id) : id;
        total.samples = is_of_base || samples > 0 ? magnitude(samples) : 0;
        total.weight = MIN(magnitude(weight), INT64_MAX);
        const struct sample timed = {known->numbers[LABEL_TIME], known->numbers[LABEL_STOP], total.weight,
                                     profile_add(reading->profile, total), known->cpu};
        if (known->has[LABEL_TIME] && !is_of_base)
            selection_add_time(&reading->selection, reading->profile, timed);
    }
}

static bool add_call_or_loss(struct pprof_reading *reading, const struct known_labels *known,
                             struct total key, struct error *error)
{
    const uint64_t *numbers = known->numbers;
    const bool keeps_times = reading->selection.options->keep_times;
    if (known->has[LABEL_LOST] && keeps_times)
        vector_push(&reading->profile->losses, (struct loss){numbers[LABEL_TIME], numbers[LABEL_LOST],
                                                             key.thread, known->cpu, key.labels});
    if (!known->has[LABEL_CALL_END] || !(keeps_times || reading->clips_trace))
        return true;
    if (numbers[LABEL_CALL_END] < numbers[LABEL_TIME] || key.stack == EMPTY_STACK)
        return DAMAGED(error, "a call has no stack, or ends before it starts");
    struct call call = {numbers[LABEL_TIME], numbers[LABEL_CALL_END], .thread = key.thread,
                        .stack = key.stack, .labels = key.labels};
    memcpy(call.counts, &numbers[LABEL_CALL_END + 1], sizeof call.counts);
    vector_push(&reading->profile->calls, call);
    return true;
}

static bool has_only_traced_values(const struct pprof_reading *reading, const Pprof__Sample *sample)
{
    for (metric_id id = 0; id < reading->metrics.count; id++)
        if (sample->value[reading->metrics.items[id].weight] &&
            reading->profile->metrics.items[id].kind != METRIC_TRACED)
            return false;
    return true;
}

/* Where a timed sample has the length of a sleep; NULL if it is none. */
static int64_t *length_of_sleep(const struct pprof_reading *reading, Pprof__Sample *sample)
{
    for (metric_id id = 0; id < reading->metrics.count; id++) {
        int64_t *value = &sample->value[reading->metrics.items[id].weight];
        if (*value > 0 &&
            total_is_sleep(reading->profile, &(struct total){.metric = id, .marks = sample->perfconv_marks}))
            return value;
    }
    return NULL;
}

static bool select_sleep(struct selection *selection, Pprof__Sample *sample, int64_t *length,
                         struct known_labels *known)
{
    uint64_t *time_ns = &known->numbers[LABEL_TIME], length_ns = (uint64_t)*length;
    const uint64_t end_ns = weight_add(*time_ns, length_ns);
    const bool is_kept = selection_offer_sleep(selection, known->cpu, time_ns, &length_ns);
    *length = (int64_t)length_ns;
    if (weight_add(*time_ns, length_ns) < end_ns) {
        sample->perfconv_marks &= ~(uint32_t)MARK_STILL_ASLEEP;
        known->numbers[LABEL_STOP] = 0;
    }
    return is_kept;
}

static bool is_selected(struct pprof_reading *reading, Pprof__Sample *sample, struct known_labels *known)
{
    struct selection *selection = &reading->selection;
    const uint64_t time_ns = known->numbers[LABEL_TIME];
    if (reading->clips_trace && known->has[LABEL_CALL_END]) {
        /* It counts as a match if any of it does. The others are needed too, to tell what share that is. */
        selection_offer(
            selection, -1,
            MIN(MAX(time_ns, selection_range(selection).from_ns), known->numbers[LABEL_CALL_END]));
        return true;
    }
    if (known->has[LABEL_CALL_END] || known->has[LABEL_LOST])
        return selection_holds(selection, known->cpu, time_ns);
    int64_t *length = known->has[LABEL_TIME] ? length_of_sleep(reading, sample) : NULL;
    if (length)
        return select_sleep(selection, sample, length, known);
    return (reading->clips_trace && !known->has[LABEL_TIME] && has_only_traced_values(reading, sample)) ||
           selection_offer(selection, known->cpu, time_ns);
}

static bool add_sample(struct pprof_reading *reading, Pprof__Sample *sample, struct error *error)
{
    if (sample->n_value != reading->column_count)
        return DAMAGED(error, "a sample has %zu values for %zu sample types", sample->n_value,
                       reading->column_count);
    struct known_labels known;
    if (!read_labels(reading, sample, &known, error))
        return false;
    reading->facts.findings.samples_have_marks |= sample->perfconv_marks != 0;
    if (!is_selected(reading, sample, &known))
        return true;

    struct total key = {.thread = read_thread(reading, &known),
                        .labels = labels_intern(reading->profile, &reading->labels)};
    if (!read_stack(reading, sample, &key.stack, error))
        return false;
    add_values(reading, sample, &known, key);
    return add_call_or_loss(reading, &known, key, error);
}

bool pprof_read_sample(struct pprof_reading *reading, struct bytes packed, struct error *error)
{
    ProtobufCMessage *message = pprof_unpack(&pprof__sample__descriptor, packed, error);
    if (!message)
        return false;
    const bool ok = add_sample(reading, (Pprof__Sample *)message, error);
    protobuf_c_message_free_unpacked(message, NULL);
    return ok;
}
