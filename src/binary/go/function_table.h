/*
 * The table with which a Go program names its own frames (.gopclntab). No linker flag removes it.
 *
 * It is read as Go 1.16 and later write it. Once open, it may be used from any thread; strings are the
 * image's.
 */
#pragma once

#include "binary/elf/segments.h"
#include "binary/elf/symbol.h"

struct go_table;

/* NULL if the image has none that can be read. Borrows both. */
struct go_table *go_table_open(const struct elf_file *image, const segment_vector *segments);
void go_table_free(struct go_table *table);

/* Whether its inlined calls were not found. Their code is then its function's, with no line. */
bool go_table_lacks_inlines(const struct go_table *table);

/* Appends every function, by address. */
void go_table_symbols(const struct go_table *table, symbol_vector *symbols);

struct go_frame {
    const char *function, *file;
    uint32_t line, start_line; /* 0: unknown */
};
typedef VECTOR(struct go_frame) go_frame_vector;

/* Keeps what it has read of the last function, so addresses should come in order. It is for one thread. */
struct go_namer *go_namer_new(const struct go_table *table);
void go_namer_free(struct go_namer *namer);

/* The frames at an address, innermost first. Valid until the next call. */
const go_frame_vector *go_namer_frames(struct go_namer *namer, uint64_t elf_vaddr);

/* How far the function has moved the stack pointer before the instruction at that address. */
MUST_CHECK bool go_table_frame_size(const struct go_table *table, uint64_t elf_vaddr, int32_t *size);
