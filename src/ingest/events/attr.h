/* A perf_event_attr of any age and byte order: how one event was opened, and so how its records are laid out.
 */
#pragma once

#include "ingest/format.h"

struct attr {
    uint32_t type;
    uint64_t config;
    uint64_t period; /* or the frequency */
    uint64_t sample_type, read_format, branch_sample_type, regs_mask, interrupt_regs_mask;
    uint64_t breakpoint_address;
    uint16_t max_stack;
    int32_t clock_id;
    unsigned precision;
    bool inherits, uses_frequency, uses_clock_id, writes_backward, reports_switches;
    bool excludes_user, excludes_kernel, excludes_hypervisor, excludes_host, chain_excludes_user;
    bool has_trailer; /* sample_id_all: records other than samples end in ids and a time */
    /* Where a sample's body has them, if it has just a chain after its ip, thread, time and these; else 0. */
    uint8_t cpu_at, period_at, chain_at;
};

/* Takes as many bytes as the attr says it has. The cursor fails if it is no attr. */
struct attr attr_take(struct cursor *cursor);

/* The size of one 64-bit number for each bit. The bits are few, and a popcount is a call on x86-64. */
ALWAYS_INLINE size_t bytes_of_fields(uint64_t bits)
{
    size_t size = 0;
    for (; bits; bits &= bits - 1)
        size += sizeof(uint64_t);
    return size;
}

/* The size of those of the 64-bit `fields` that the event's records hold. */
ALWAYS_INLINE size_t attr_field_bytes(const struct attr *attr, uint64_t fields)
{
    return bytes_of_fields(attr->sample_type & fields);
}
