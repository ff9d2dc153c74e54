#include "converters/pprof/write/write_samples.h"

#include "base/text.h"
#include "converters/pprof/wire.h"
#include "profile/labels.h"

struct packed_frame {
    stack_id stack;
    size_t size; /* of the tail of the bytes that is this stack */
};

/* The location ids of one stack, as varints. The next stack reuses those of the callers that it shares. */
struct packed_stack {
    byte_vector bytes, spare;
    VECTOR(struct packed_frame) frames; /* root first */
    VECTOR(struct packed_frame) fresh;  /* leaf first, with the size of the head that precedes each */
};

struct amount {
    uint64_t samples, weight;
};

/* The first label of a set lies in `set_bytes`, from the end of the set before it. */
struct packed_set {
    size_t end;
    bool is_of_base;
};

struct sample_writer {
    const struct write_request *request;
    const struct profile *profile;
    struct pprof_plan *plan;
    struct output *output;
    string_id keys[LABEL_KEY_COUNT];
    byte_vector *thread_labels; /* by thread */
    struct packed_set *sets;    /* by label set */
    byte_vector set_bytes;
    struct amount *timed; /* by total: the part already written with its times; NULL if there is none */

    /* The sample in the making. */
    struct packed_stack stack;
    int64_t *values;
    byte_vector labels, packed; /* the former holds any fields that follow the owner's labels */
};

static void pack_stack(struct sample_writer *writer, stack_id stack)
{
    struct packed_stack *packed = &writer->stack;
    const uint32_t *location_ids = writer->plan->locations.ids.items;
    byte_vector bytes = packed->spare;
    bytes.count = packed->fresh.count = 0;
    for (;; stack = writer->profile->stacks.items[stack].parent) {
        while (vector_last(&packed->frames)->stack > stack)
            packed->frames.count--;
        if (vector_last(&packed->frames)->stack == stack)
            break;
        vector_push(&packed->fresh, (struct packed_frame){stack, bytes.count});
        varint_append(&bytes, location_ids[writer->profile->stacks.items[stack].location]);
    }
    const size_t shared = vector_last(&packed->frames)->size;
    if (shared)
        vector_append(&bytes, packed->bytes.items + packed->bytes.count - shared, shared);
    while (packed->fresh.count) {
        const struct packed_frame frame = packed->fresh.items[--packed->fresh.count];
        vector_push(&packed->frames, (struct packed_frame){frame.stack, bytes.count - frame.size});
    }
    packed->spare = packed->bytes;
    packed->bytes = bytes;
}

static void append_label(byte_vector *out, Pprof__Label label)
{
    Pprof__Label *labels[] = {&label};
    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    label.base = (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(&pprof__label__descriptor);
    sample.n_label = 1;
    sample.label = labels;
    message_append(out, &sample.base);
}

/* pprof drops a label of zero unless it has a unit, and takes a missing unit to be the key. */
static void append_number(const struct sample_writer *writer, byte_vector *out, enum label_key key,
                          int64_t number)
{
    const string_id text = writer->keys[key];
    append_label(out, (Pprof__Label){.key = text, .num = number, .num_unit = number ? 0 : text});
}

static void add_number(struct sample_writer *writer, enum label_key key, uint64_t number)
{
    append_number(writer, &writer->labels, key, (int64_t)number);
}

static void add_amount(struct sample_writer *writer, const struct total *total, struct amount amount)
{
    const uint32_t column = writer->plan->weight_columns.items[total->metric];
    const int64_t sign = writer->sets[total->labels].is_of_base ? -1 : 1;
    writer->values[column] = sign * (int64_t)MIN(amount.weight, INT64_MAX);
    if (writer->profile->metrics.items[total->metric].counts_samples)
        writer->values[column - 1] = sign * (int64_t)MIN(amount.samples, INT64_MAX);
}

static byte_vector first_label(const struct sample_writer *writer, label_set set)
{
    const size_t start = writer->sets[set - 1].end;
    return (byte_vector){writer->set_bytes.items + start, writer->sets[set].end - start};
}

/* Writes the values and labels that have been added, and clears them. */
static void write_sample(struct sample_writer *writer, struct owner owner, stack_id stack)
{
    if (vector_last(&writer->stack.frames)->stack != stack)
        pack_stack(writer, stack);
    const size_t columns = writer->plan->columns.count;
    size_t values_size = 0;
    for (size_t column = 0; column < columns; column++)
        values_size += varint_size((uint64_t)writer->values[column]);
    const byte_vector *locations = &writer->stack.bytes,
                      *thread_labels = &writer->thread_labels[owner.thread];
    size_t size = nested_size(locations->count) + nested_size(values_size) + thread_labels->count +
                  writer->labels.count;
    for (label_set set = owner.labels; set; set = labels_first(writer->profile, set)->rest)
        size += first_label(writer, set).count;

    vector_reserve(&writer->packed, nested_size(size));
    uint8_t *at = header_put(writer->packed.items, FIELD_SAMPLE, size);
    at = fields_put(header_put(at, SAMPLE_FIELD_LOCATIONS, locations->count), locations);
    at = header_put(at, SAMPLE_FIELD_VALUES, values_size);
    for (size_t column = 0; column < columns; column++) {
        at = varint_put(at, (uint64_t)writer->values[column]);
        writer->values[column] = 0;
    }
    at = fields_put(at, thread_labels);
    for (label_set set = owner.labels; set; set = labels_first(writer->profile, set)->rest) {
        const byte_vector label = first_label(writer, set);
        at = fields_put(at, &label);
    }
    fields_put(at, &writer->labels);
    output_write(writer->output, writer->packed.items, nested_size(size));
    writer->labels.count = 0;
}

static void write_timed_samples(struct sample_writer *writer)
{
    const struct profile *profile = writer->profile;
    writer->timed = memory_new(profile->totals.count, sizeof *writer->timed);
    vector_each (sample, &profile->samples) {
        const struct total *total = &profile->totals.items[sample->total];
        struct amount *timed = &writer->timed[sample->total];
        *timed = (struct amount){timed->samples + 1, weight_add(timed->weight, sample->weight)};
        add_amount(writer, total, (struct amount){1, sample->weight});
        if (sample->cpu >= 0)
            add_number(writer, LABEL_CPU, (uint64_t)sample->cpu);
        add_number(writer, LABEL_TIME, sample->time_ns);
        if (sample->stop_ns)
            add_number(writer, LABEL_STOP, sample->stop_ns);
        number_append(&writer->labels, SAMPLE_FIELD_MARKS, total->marks);
        write_sample(writer, total_owner(total), total->stack);
    }
}

static void write_calls_and_losses(struct sample_writer *writer)
{
    vector_each (call, &writer->profile->calls) {
        add_number(writer, LABEL_TIME, call->start_ns);
        add_number(writer, LABEL_CALL_END, call->end_ns);
        for (unsigned slot = 0; slot < CALL_SLOTS; slot++)
            add_number(writer, LABEL_CALL_END + 1 + slot, call->counts[slot]);
        write_sample(writer, (struct owner){call->thread, call->labels}, call->stack);
    }
    vector_each (loss, &writer->profile->losses) {
        add_number(writer, LABEL_TIME, loss->time_ns);
        add_number(writer, LABEL_LOST, loss->count);
        if (loss->cpu >= 0)
            add_number(writer, LABEL_CPU, (uint64_t)loss->cpu);
        write_sample(writer, (struct owner){loss->thread, loss->labels}, EMPTY_STACK);
    }
}

/* Totals with the same key, and the same stack, share a sample. */
static int compare_sample_keys(const void *left, const void *right, void *profile)
{
    const struct total *totals = ((const struct profile *)profile)->totals.items;
    const struct total *a = &totals[*(const total_id *)left], *b = &totals[*(const total_id *)right];
    int order = COMPARE(a->thread, b->thread);
    order = order ? order : COMPARE(a->labels, b->labels);
    return order ? order : COMPARE(a->marks, b->marks);
}

static struct amount untimed_amount(const struct sample_writer *writer, total_id id)
{
    const struct total *total = &writer->profile->totals.items[id];
    const struct amount timed = writer->timed ? writer->timed[id] : (struct amount){0};
    return (struct amount){total->samples - MIN(timed.samples, total->samples),
                           total->weight - MIN(timed.weight, total->weight)};
}

static void write_stack_totals(struct sample_writer *writer, total_id *ids, size_t count)
{
    const struct profile *profile = writer->profile;
    if (count > 1 && profile->metrics.count > 1)
        qsort_r(ids, count, sizeof *ids, compare_sample_keys, (void *)profile);
    bool has_value = false;
    for (size_t i = 0; i < count; i++) {
        const struct total *total = &profile->totals.items[ids[i]];
        const struct amount amount = untimed_amount(writer, ids[i]);
        add_amount(writer, total, amount);
        has_value |= amount.samples || amount.weight;
        if (!has_value || (i + 1 < count && compare_sample_keys(&ids[i + 1], &ids[i], (void *)profile) == 0))
            continue;

        number_append(&writer->labels, SAMPLE_FIELD_MARKS, total->marks);
        write_sample(writer, total_owner(total), total->stack);
        has_value = false;
    }
}

/* In the order of the tree, each total and its stack would be a cache miss. */
ALWAYS_INLINE void prefetch_ahead(const struct sample_writer *writer, size_t place)
{
    enum { DISTANCE = 8 };
    const struct profile *profile = writer->profile;
    const id_vector *order = &writer->plan->totals;
    if (place + 3 * DISTANCE >= order->count)
        return;
    const struct total *totals = profile->totals.items;
    const total_id *ahead = order->items + place;
    const struct stack *stacks = profile->stacks.items;
    __builtin_prefetch(&totals[ahead[3 * DISTANCE]]);
    __builtin_prefetch(&totals[ahead[3 * DISTANCE]].weight);
    __builtin_prefetch(&stacks[totals[ahead[2 * DISTANCE]].stack]);
    __builtin_prefetch(&writer->thread_labels[totals[ahead[DISTANCE]].thread]);
}

void sample_writer_run(struct sample_writer *writer, struct output *output)
{
    writer->output = output;
    if (writer->request->timestamps) {
        write_timed_samples(writer);
        write_calls_and_losses(writer);
    }
    const struct total *totals = writer->profile->totals.items;
    const id_vector *order = &writer->plan->totals;
    for (size_t start = 0, end = 0; start < order->count; start = end) {
        while (end < order->count && totals[order->items[end]].stack == totals[order->items[start]].stack)
            prefetch_ahead(writer, end++);
        write_stack_totals(writer, order->items + start, end - start);
    }
}

static void pack_thread_labels(struct sample_writer *writer, thread_id id, struct string_table *strings)
{
    const struct thread *thread = &writer->profile->threads.items[id];
    byte_vector *out = &writer->thread_labels[id];
    if (thread->pid != -1)
        append_number(writer, out, LABEL_PID, thread->pid);
    if (thread->tid != -1)
        append_number(writer, out, LABEL_TID, thread->tid);
    if (thread->pid_reuse)
        append_number(writer, out, LABEL_PID_REUSE, thread->pid_reuse);
    const string_id comm = string_intern(strings, profile_text(writer->profile, thread->comm));
    const string_id process = string_intern(strings, profile_text(writer->profile, thread->process_name));
    if (comm)
        append_label(out, (Pprof__Label){.key = writer->keys[LABEL_COMM], .str = comm});
    if (process != comm)
        append_label(out, (Pprof__Label){.key = writer->keys[LABEL_PROCESS], .str = process});
}

static void pack_first_label(struct sample_writer *writer, label_set set, struct string_table *strings)
{
    const struct label *label = labels_first(writer->profile, set);
    const char *key = profile_text(writer->profile, label->key);
    Pprof__Label packed = {.key = string_intern(strings, key), .num = label->number};
    packed.str = string_intern(strings, profile_text(writer->profile, label->text));
    packed.num_unit = string_intern(strings, profile_text(writer->profile, label->unit));
    append_label(&writer->set_bytes, packed);
    writer->sets[set] = (struct packed_set){
        writer->set_bytes.count, text_equal(key, BASE_LABEL) || writer->sets[label->rest].is_of_base};
}

struct sample_writer *sample_writer_new(const struct write_request *request, struct pprof_plan *plan,
                                        struct string_table *strings)
{
    const struct profile *profile = request->profile;
    struct sample_writer *writer = memory_new(1, sizeof *writer);
    *writer = (struct sample_writer){
        .request = request,
        .profile = profile,
        .plan = plan,
        .thread_labels = memory_new(profile->threads.count, sizeof *writer->thread_labels),
        .sets = memory_new(profile->labels.count + 1, sizeof *writer->sets),
        .values = memory_new(plan->columns.count, sizeof *writer->values),
    };
    vector_push(&writer->stack.frames, (struct packed_frame){EMPTY_STACK, 0});
    for (enum label_key key = 0; key < LABEL_KEY_COUNT; key++)
        writer->keys[key] = string_intern(strings, label_key_text(key));
    for (thread_id thread = 0; thread < profile->threads.count; thread++)
        pack_thread_labels(writer, thread, strings);
    for (label_set set = 1; set <= profile->labels.count; set++)
        pack_first_label(writer, set, strings);
    return writer;
}

void sample_writer_free(struct sample_writer *writer)
{
    if (!writer)
        return;
    for (thread_id thread = 0; thread < writer->profile->threads.count; thread++)
        vector_free(&writer->thread_labels[thread]);
    free(writer->thread_labels);
    free(writer->sets);
    vector_free(&writer->set_bytes);
    vector_free(&writer->packed);
    free(writer->timed);
    vector_free(&writer->stack.bytes);
    vector_free(&writer->stack.spare);
    vector_free(&writer->stack.frames);
    vector_free(&writer->stack.fresh);
    free(writer->values);
    vector_free(&writer->labels);
    free(writer);
}
