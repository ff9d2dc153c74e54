/* Writes the fields of a pprof file, and reckons what they will ask of our reader. */
#pragma once

#include "base/vector.h"
#include "io/output.h"

/* Zeroed but for `output`, it is ready for use. */
struct meter {
    struct output *output;
    size_t largest_field;
    uint64_t unpacked_bytes; /* an upper bound for the tables */
};

static inline void meter_write_sample(struct meter *meter, const void *field, size_t size)
{
    meter->largest_field = MAX(meter->largest_field, size);
    output_write(meter->output, field, size);
}

/* Anything but a sample. It unpacks to `messages` structures, of `message_size` in all. */
void meter_write_entry(struct meter *meter, const byte_vector *field, size_t messages, size_t message_size);

/* Whether what has been written so far could be read. */
MUST_CHECK bool meter_check(const struct meter *meter, struct error *error);
