#include "ingest/events/attr.h"

/* Positions in the attr's bit field. */
enum flag {
    INHERIT = 1,
    EXCLUDE_USER = 4,
    EXCLUDE_KERNEL = 5,
    EXCLUDE_HV = 6,
    FREQ = 10,
    PRECISE_IP = 15,
    SAMPLE_ID_ALL = 18,
    EXCLUDE_HOST = 19,
    EXCLUDE_CALLCHAIN_USER = 22,
    USE_CLOCKID = 25,
    CONTEXT_SWITCH = 26,
    WRITE_BACKWARD = 27,
};

/* Compilers fill a bit field from the top on big-endian machines, and from the bottom on others. */
static unsigned bit_field(uint64_t flags, bool is_big_endian, enum flag position, unsigned width)
{
    return flags >> (is_big_endian ? 64 - position - width : position) & ((1U << width) - 1);
}

static void decode_flags(struct attr *attr, uint64_t flags, bool is_big_endian)
{
    attr->inherits = bit_field(flags, is_big_endian, INHERIT, 1);
    attr->excludes_user = bit_field(flags, is_big_endian, EXCLUDE_USER, 1);
    attr->excludes_kernel = bit_field(flags, is_big_endian, EXCLUDE_KERNEL, 1);
    attr->excludes_hypervisor = bit_field(flags, is_big_endian, EXCLUDE_HV, 1);
    attr->uses_frequency = bit_field(flags, is_big_endian, FREQ, 1);
    attr->precision = bit_field(flags, is_big_endian, PRECISE_IP, 2);
    attr->has_trailer = bit_field(flags, is_big_endian, SAMPLE_ID_ALL, 1);
    attr->excludes_host = bit_field(flags, is_big_endian, EXCLUDE_HOST, 1);
    attr->chain_excludes_user = bit_field(flags, is_big_endian, EXCLUDE_CALLCHAIN_USER, 1);
    attr->uses_clock_id = bit_field(flags, is_big_endian, USE_CLOCKID, 1);
    attr->reports_switches = bit_field(flags, is_big_endian, CONTEXT_SWITCH, 1);
    attr->writes_backward = bit_field(flags, is_big_endian, WRITE_BACKWARD, 1);
}

static void find_fields(struct attr *attr)
{
    enum {
        ALWAYS = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN,
        OFTEN = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD,
    };
    if ((attr->sample_type & ~(uint64_t)OFTEN) != ALWAYS)
        return;
    attr->chain_at = (uint8_t)attr_field_bytes(attr, (ALWAYS | OFTEN) & ~PERF_SAMPLE_CALLCHAIN);
    if (attr->sample_type & PERF_SAMPLE_PERIOD)
        attr->period_at = attr->chain_at - sizeof(uint64_t);
    if (attr->sample_type & PERF_SAMPLE_CPU)
        attr->cpu_at = (attr->period_at ? attr->period_at : attr->chain_at) - sizeof(uint64_t);
}

struct attr attr_take(struct cursor *cursor)
{
    struct attr attr = {.type = cursor_u32(cursor)};
    const uint32_t stated_size = cursor_u32(cursor);
    const uint32_t size = stated_size ? stated_size : PERF_ATTR_SIZE_VER0;
    if (size < PERF_ATTR_SIZE_VER0)
        cursor_fail(cursor);

    /* Fields that an older attr lacks read as zero, which is what their absence means. */
    struct cursor fields = cursor_take(cursor, size - 2 * sizeof(uint32_t));
    attr.config = cursor_u64(&fields);
    attr.period = cursor_u64(&fields);
    attr.sample_type = cursor_u64(&fields);
    attr.read_format = cursor_u64(&fields);
    decode_flags(&attr, cursor_u64(&fields), fields.swap != HOST_IS_BIG_ENDIAN);
    cursor_skip(&fields, 8); /* wakeup_events, bp_type */
    attr.breakpoint_address = cursor_u64(&fields);
    cursor_skip(&fields, 8); /* config2 */
    attr.branch_sample_type = cursor_u64(&fields);
    attr.regs_mask = cursor_u64(&fields);
    cursor_skip(&fields, 4); /* sample_stack_user */
    attr.clock_id = (int32_t)cursor_u32(&fields);
    attr.interrupt_regs_mask = cursor_u64(&fields);
    cursor_skip(&fields, 4); /* aux_watermark */
    attr.max_stack = cursor_u16(&fields);
    find_fields(&attr);
    return attr;
}
