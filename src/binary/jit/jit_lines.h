/* The line tables of a jitdump, each of which precedes the load of its code. */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/table.h"
#include "binary/jit/v8_positions.h"

struct jit_source {
    const char *name;
    const char *file; /* "" if unknown */
    uint32_t line;    /* 0 if unknown */
};

struct jit_line {
    uint64_t code_offset; /* plus any bias */
    const char *file;     /* NULL while it is garbled */
    uint32_t file_length, number, column, order;
};

struct jit_line_run {
    uint64_t runtime_addr; /* the key */
    size_t first, count;
};

/* A zeroed one is empty. */
struct jit_lines {
    bool is_by_v8;
    bool starts_at_bias, starts_below_bias; /* some table does */
    struct v8_positions positions;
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
