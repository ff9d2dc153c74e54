/*
 * The files in a tarball, such as that of perf archive. They are unpacked into one temporary file that has no
 * name.
 *
 * libarchive is loaded on demand: with the libraries that it needs, it would slow the start of every run.
 */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/vector.h"

struct tar_member {
    const char *name; /* after that of the tarball and a colon */
    uint64_t offset, size;
};

/* A zeroed one is empty. */
struct tarball {
    VECTOR(struct tar_member) members;
    struct bytes contents;
    struct arena arena;
};

MUST_CHECK bool tarball_unpack(struct tarball *tarball, const char *path, struct error *error);
void tarball_free(struct tarball *tarball);

static inline struct bytes tarball_bytes(const struct tarball *tarball, const struct tar_member *member)
{
    return (struct bytes){tarball->contents.data + member->offset, member->size};
}
