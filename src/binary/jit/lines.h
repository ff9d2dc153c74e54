/* The line tables of a jitdump, each of which precedes the load of its code. */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/table.h"

struct jit_source {
    const char *name;
    const char *file; /* "" if unknown */
    uint32_t line;    /* 0 if unknown */
};

struct jit_line {
    uint64_t code_offset; /* plus the bias */
    const char *file;     /* NULL while it is garbled */
    uint32_t file_length, number, order;
};

struct jit_line_run {
    uint64_t runtime_addr; /* the key */
    size_t first, count;
};

/* Zero but for `bias`, it is empty. */
struct jit_lines {
    uint64_t bias; /* what the writer is thought to add to each address; dropped if the lines belie it */
    VECTOR(struct jit_line) all;
    TABLE(struct jit_line_run) unclaimed;
    struct arena arena;
};

/* Takes in the body of a record, which it borrows. False if it is damaged. */
bool jit_lines_read(struct jit_lines *lines, struct cursor *body);

/* The lines that were last read for code at this address, if any. */
struct jit_line_run jit_lines_claim(struct jit_lines *lines, uint64_t runtime_addr, const char *code_name);

/* Fills in the file and the line. */
void jit_lines_find(const struct jit_lines *lines, struct jit_line_run run, uint64_t code_offset,
                    struct jit_source *source);
void jit_lines_free(struct jit_lines *lines);
