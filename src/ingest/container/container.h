/* Finds the description and the records in whatever holds a recording: a file, a pipe or a directory. */
#pragma once

#include "ingest/order/rounds.h"

/* A zeroed one is empty. */
struct container {
    VECTOR(struct input *) inputs; /* the further files of a directory */
    uint64_t total_bytes;          /* of all the files up to the end of their records; 0 for a stream */
};

/* Whether these are the first bytes of a recording, in a format of any age. */
bool container_has_magic(struct bytes start);

/* Fills the catalog from the header, and sets up `rounds`, whose audit is set, with a lane for each file. */
MUST_CHECK bool container_open(struct container *container, struct input *input, const char *path,
                               struct catalog *catalog, struct rounds *rounds);

/* After the rounds. */
void container_free(struct container *container);
