#include "converters/pprof/read/meter.h"

#include "converters/pprof/pprof_limits.h"

/* protobuf-c notes each field in 32 bytes of a list that doubles, and gives it a place in an array. */
enum { FIELD_OVERHEAD = 2 * 32 + 16 };

void meter_write_entry(struct meter *meter, const byte_vector *field, size_t messages, size_t message_size)
{
    meter->unpacked_bytes += messages * (FIELD_OVERHEAD + ALLOCATION_OVERHEAD) + message_size;
    meter_write_sample(meter, field->items, field->count);
}

bool meter_check(const struct meter *meter, struct error *error)
{
    if (meter->largest_field >> 20 >= MAX_FIELD_MIB)
        return FAIL(
            error,
            "a name or a stack exceeds the limit of %d MiB for a pprof file; leave it out with --hide or "
            "--ignore",
            MAX_FIELD_MIB);
    return meter->unpacked_bytes >> 20 < MAX_UNPACKED_MIB ||
           FAIL(error,
                "the locations and names exceed the limit of %d MiB of memory for a pprof file; keep fewer "
                "with --no-inline, --pid or --comm, or merge fewer inputs",
                MAX_UNPACKED_MIB);
}
