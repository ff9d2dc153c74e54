/* A stream of numbers, written as varints, gzipped and then put in base64: fit for the inside of a JSON
 * string. */
#pragma once

#include "base/vector.h"
#include "io/gzip.h"
#include "io/output.h"

struct packed {
    struct output *output;
    struct gzip *gzip;
    byte_vector block;
    byte_vector unencoded; /* base64 takes three bytes at a time */
};

/* `packed` must stay in place until packed_finish, which also frees what it holds. */
void packed_start(struct packed *packed, struct output *output, struct workers *workers);
void packed_add(struct packed *packed, uint64_t number);
void packed_finish(struct packed *packed);
