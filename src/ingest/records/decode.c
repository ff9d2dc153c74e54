#include "ingest/records/decode.h"

/* Each event has a layout of its own, but the id that names the event is at one place in all of them. */
enum {
    SAMPLE_BEFORE_TIME = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID,
    SAMPLE_BEFORE_ID = SAMPLE_BEFORE_TIME | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR,
    TRAILER_FROM_ID = PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER,
    TRAILER_FROM_TIME = PERF_SAMPLE_TIME | TRAILER_FROM_ID,
    TRAILER = PERF_SAMPLE_TID | TRAILER_FROM_TIME,
};

ALWAYS_INLINE uint64_t u64_at_offset(struct cursor body, size_t offset)
{
    cursor_skip(&body, offset);
    return cursor_u64(&body);
}

/* NO_ID if the sample's id is unknown. What perf synthesizes has id 0. */
ALWAYS_INLINE uint32_t event_of_sample(const struct catalog *catalog, struct cursor body)
{
    if (catalog->attrs.count <= 1)
        return catalog->attrs.count ? 0 : NO_ID;
    const struct attr *first = &catalog->attrs.items[0];
    uint64_t id = 0;
    if (first->sample_type & PERF_SAMPLE_IDENTIFIER)
        id = cursor_u64(&body);
    else if (first->sample_type & PERF_SAMPLE_ID)
        id = u64_at_offset(body, attr_field_bytes(first, SAMPLE_BEFORE_ID));
    return id ? catalog_event_of_id(catalog, id) : 0;
}

ALWAYS_INLINE uint32_t event_of_trailer(const struct catalog *catalog, struct cursor body)
{
    const struct attr *first = &catalog->attrs.items[0];
    if (!first->has_trailer || !(first->sample_type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
        return 0;
    const size_t from_end = first->sample_type & PERF_SAMPLE_IDENTIFIER
                                ? sizeof(uint64_t)
                                : attr_field_bytes(first, TRAILER_FROM_ID);
    const uint32_t event = catalog_event_of_id(catalog, u64_at_offset(body, body.left - from_end));
    return event == NO_ID ? 0 : event;
}

static uint64_t known_time(uint64_t time_ns)
{
    return time_ns == UINT64_MAX ? 0 : time_ns;
}

uint64_t decode_time(const struct catalog *catalog, struct bytes records)
{
    const struct raw_record raw = raw_record_at(records, catalog->swap);
    if (raw.type > TYPE_LAST_OF_KERNEL || catalog->attrs.count == 0)
        return 0;
    const bool is_sample = raw.type == PERF_RECORD_SAMPLE;
    uint32_t event = 0;
    if (catalog->layouts_differ)
        event = is_sample ? event_of_sample(catalog, raw.body) : event_of_trailer(catalog, raw.body);
    if (event == NO_ID)
        return 0;
    const struct attr *attr = &catalog->attrs.items[event];
    /* Without trailers maps have no times, so only the order of the file keeps samples among them. */
    if (!(attr->sample_type & PERF_SAMPLE_TIME) || !attr->has_trailer)
        return 0;
    return known_time(
        u64_at_offset(raw.body, is_sample ? attr_field_bytes(attr, SAMPLE_BEFORE_TIME)
                                          : raw.body.left - attr_field_bytes(attr, TRAILER_FROM_TIME)));
}

ALWAYS_INLINE enum cpu_mode mode_of(struct raw_record raw)
{
    const unsigned mode = raw.misc & PERF_RECORD_MISC_CPUMODE_MASK;
    return mode <= CPU_MODE_GUEST_USER ? mode : CPU_MODE_UNKNOWN;
}

ALWAYS_INLINE void start_record(struct record *record, struct raw_record raw)
{
    record->mode = mode_of(raw);
    record->event = 0;
    record->pid = record->tid = record->cpu = NOT_RECORDED;
    record->time_ns = 0;
}

ALWAYS_INLINE void take_thread(struct cursor *body, struct record *record)
{
    record->pid = (int32_t)cursor_u32(body);
    record->tid = (int32_t)cursor_u32(body);
}

/* The fields from TID to CPU, which samples and trailers have in the same order. */
ALWAYS_INLINE void take_origin(struct cursor *body, uint64_t fields, struct record *record)
{
    if (fields & PERF_SAMPLE_TID)
        take_thread(body, record);
    if (fields & PERF_SAMPLE_TIME)
        record->time_ns = known_time(cursor_u64(body));
    cursor_skip(body, bytes_of_fields(fields & (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)));
    if (fields & PERF_SAMPLE_CPU) {
        record->cpu = (int32_t)cursor_u32(body);
        cursor_skip(body, sizeof(uint32_t));
    }
}

void decode_trailer(const struct catalog *catalog, struct raw_record raw, struct record *record)
{
    start_record(record, raw);
    if (raw.type >= TYPE_FIRST_OF_PERF || catalog->attrs.count == 0)
        return;
    record->event = event_of_trailer(catalog, raw.body);
    const struct attr *attr = &catalog->attrs.items[record->event];
    cursor_skip(&raw.body, raw.body.left - attr_field_bytes(attr, TRAILER));
    if (attr->has_trailer && !raw.body.failed)
        take_origin(&raw.body, attr->sample_type & TRAILER, record);
}

static size_t format_bytes(const struct attr *attr, uint64_t fields)
{
    return bytes_of_fields(attr->read_format & fields);
}

/* Values without ids cannot be told apart, and are passed over. */
ALWAYS_INLINE struct counter_values take_counters(struct cursor *body, const struct attr *attr)
{
    const size_t times = format_bytes(attr, PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING);
    struct counter_values values = {.id_offset = sizeof(uint64_t)};
    uint64_t count = 1;
    if (attr->read_format & PERF_FORMAT_GROUP) {
        count = cursor_u64(body);
        cursor_skip(body, times);
    } else {
        values.id_offset += times;
    }
    values.entry_size = values.id_offset + format_bytes(attr, PERF_FORMAT_ID | FORMAT_LOST);
    values.entries = cursor_array(body, count, values.entry_size);
    return attr->read_format & PERF_FORMAT_ID ? values : (struct counter_values){0};
}

ALWAYS_INLINE struct cursor take_chain(struct cursor *body)
{
    return cursor_array(body, cursor_u64(body), sizeof(uint64_t));
}

/* The sample describes the BPF program that noticed a sleep; the sleeper is in its raw data. */
static bool unpack_off_cpu(struct cursor raw_data, struct record *record)
{
    take_thread(&raw_data, record);
    record->mode = CPU_MODE_USER;
    record->sample.period = cursor_u64(&raw_data);
    record->sample.chain = take_chain(&raw_data);
    record->sample.ip = cursor_u64_at(record->sample.chain, 1);
    record->sample.cgroup = cursor_u64_at(raw_data, 0);
    return !raw_data.failed;
}

ALWAYS_INLINE void take_branches(struct cursor *body, const struct attr *attr, struct sample_record *sample)
{
    const uint64_t count = cursor_u64(body);
    if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
        cursor_skip(body, sizeof(uint64_t));
    const struct cursor branches = cursor_array(body, count, BRANCH_BYTES);
    if (attr->branch_sample_type & BRANCH_HAS_COUNTERS)
        cursor_array(body, count, sizeof(uint64_t));
    if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK)
        sample->lbr_calls = branches;
    else if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_ANY)
        sample->branches = branches;
}

ALWAYS_INLINE void take_user_state(struct cursor *body, const struct attr *attr, struct sample_record *sample)
{
    const uint64_t abi = attr->sample_type & PERF_SAMPLE_REGS_USER ? cursor_u64(body) : 0;
    if (abi) {
        sample->regs_abi = abi == PERF_SAMPLE_REGS_ABI_32 ? REGS_32_BIT : REGS_64_BIT;
        sample->regs = cursor_array(body, (unsigned)__builtin_popcountll(attr->regs_mask), sizeof(uint64_t));
    }
    sample->stack_capacity = attr->sample_type & PERF_SAMPLE_STACK_USER ? cursor_u64(body) : 0;
    if (sample->stack_capacity) {
        struct cursor room = cursor_take(body, sample->stack_capacity);
        sample->stack = cursor_take(&room, cursor_u64(body));
        body->failed |= room.failed;
    }
}

/* Passes the fields before it, which say nothing about stacks. The two kinds of weight share a place. */
static uint64_t take_cgroup(struct cursor *body, const struct attr *attr)
{
    if (attr->sample_type & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT))
        cursor_skip(body, sizeof(uint64_t));
    cursor_skip(body, attr_field_bytes(attr, PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION));
    if (attr->sample_type & PERF_SAMPLE_REGS_INTR && cursor_u64(body) != PERF_SAMPLE_REGS_ABI_NONE)
        cursor_array(body, (unsigned)__builtin_popcountll(attr->interrupt_regs_mask), sizeof(uint64_t));
    cursor_skip(body, attr_field_bytes(attr, PERF_SAMPLE_PHYS_ADDR));
    return cursor_u64(body);
}

static bool take_sample(const struct catalog *catalog, struct cursor *body, struct record *record,
                        struct counter_values *counters)
{
    const struct attr *attr = &catalog->attrs.items[record->event];
    const uint64_t fields = attr->sample_type;
    struct sample_record *sample = &record->sample;
    static const struct sample_record empty; /* copying it is faster than the loop that compilers zero with */
    *sample = empty;

    cursor_skip(body, bytes_of_fields(fields & PERF_SAMPLE_IDENTIFIER));
    if (fields & PERF_SAMPLE_IP)
        sample->ip = cursor_u64(body);
    if (fields & PERF_SAMPLE_ADDR)
        sample->data_addr =
            u64_at_offset(*body, bytes_of_fields(fields & (PERF_SAMPLE_TID | PERF_SAMPLE_TIME)));
    take_origin(body, fields, record);
    sample->period = fields & PERF_SAMPLE_PERIOD ? cursor_u64(body) : attr->period;
    if (fields & PERF_SAMPLE_READ)
        *counters = take_counters(body, attr);
    if (fields & PERF_SAMPLE_CALLCHAIN)
        sample->chain = take_chain(body);
    if (fields & PERF_SAMPLE_RAW)
        sample->raw_data = cursor_take(body, cursor_u32(body));
    if (fields & PERF_SAMPLE_BRANCH_STACK)
        take_branches(body, attr, sample);
    if (fields & (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER))
        take_user_state(body, attr, sample);
    if (fields & PERF_SAMPLE_CGROUP)
        sample->cgroup = take_cgroup(body, attr);

    const struct event *event = &catalog->info.events.items[record->event];
    if (event->is_context_switch && event->tracepoint)
        sample->handover = tracepoint_handover(event->tracepoint, sample->raw_data);
    if (event->is_off_cpu) {
        if (record->time_ns >= OFF_CPU_TOTALS_TIME)
            record->time_ns = 0;
        if (sample->raw_data.left && !unpack_off_cpu(sample->raw_data, record))
            return false;
    }
    return !body->failed;
}

bool decode_sample(const struct catalog *catalog, struct bytes bytes, struct record *record,
                   struct counter_values *counters)
{
    struct raw_record raw = raw_record_at(bytes, catalog->swap);
    start_record(record, raw);
    record->type = RECORD_SAMPLE;
    record->event = event_of_sample(catalog, raw.body);
    return record->event != NO_ID && take_sample(catalog, &raw.body, record, counters);
}

/* Leaves alone what such an event's samples never have. */
ALWAYS_INLINE bool take_short_sample(const struct attr *attr, struct raw_record raw, struct record *record)
{
    const uint8_t *body = raw.body.at;
    struct cursor origin = {body + (attr->sample_type & PERF_SAMPLE_IDENTIFIER ? sizeof(uint64_t) : 0),
                            3 * sizeof(uint64_t)};
    cursor_skip(&raw.body, attr->chain_at);
    record->sample.chain = take_chain(&raw.body);
    if (raw.body.failed)
        return false;
    record->mode = mode_of(raw);
    record->sample.ip = cursor_u64(&origin);
    take_origin(&origin, PERF_SAMPLE_TID | PERF_SAMPLE_TIME, record);
    if (attr->cpu_at)
        record->cpu = (int32_t)cursor_u32(&(struct cursor){body + attr->cpu_at, sizeof(uint32_t)});
    if (attr->period_at)
        record->sample.period = cursor_u64(&(struct cursor){body + attr->period_at, sizeof(uint64_t)});
    return true;
}

size_t decode_plain_sample(const struct catalog *catalog, struct bytes records, struct record *record)
{
    const struct raw_record raw = raw_record_at(records, false);
    const uint32_t event =
        raw.type != PERF_RECORD_SAMPLE || catalog->swap ? NO_ID : event_of_sample(catalog, raw.body);
    if (event == NO_ID)
        return 0;
    const struct attr *attr = &catalog->attrs.items[event];
    if (attr->sample_type & PERF_SAMPLE_READ || catalog->info.events.items[event].is_off_cpu)
        return 0;
    if (attr->chain_at && record->event == event ? !take_short_sample(attr, raw, record)
                                                 : !decode_sample(catalog, records, record, NULL))
        return 0;
    const struct cursor chain = {record->sample.chain.at, record->sample.chain.left};
    return cursor_u64_at(chain, chain.left / sizeof(uint64_t) - 2) == CHAIN_USER_DEFERRED
               ? 0
               : RECORD_HEADER_BYTES + raw.body.left;
}
