/*
 * The lines of perf maps that came with their times (io/code_journal.h).
 *
 * An address holds one function after another, so a frame in such code is not known by its address. It is a
 * place in a file that does not exist, where the code of all lines lies end to end.
 */
#pragma once

#include "base/arena.h"
#include "binary/jit/perf_map.h"

struct timed_line {
    uint64_t offset; /* in that file */
    struct perf_map_line line;
    uint64_t until_ns; /* it had been written by then */
    int32_t pid;
};

/* A zeroed one is empty. */
struct timed_lines {
    VECTOR(struct timed_line) all;
    size_t settled_count; /* the others may not have been written yet */
    uint64_t journal_offset;
    char_vector text;
    struct arena names;
};

/* The line that holds an offset of a SOURCE_TIMED_LINES module, with its start as an offset too. */
struct perf_map_line timed_lines_at(const struct timed_lines *lines, uint64_t offset);

void timed_lines_free(struct timed_lines *lines);
