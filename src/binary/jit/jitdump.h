/*
 * Names for generated code from jit-PID.dump: a timed log of code being loaded and moved, with its bytes and
 * lines. An address means different code at different times, so a piece of code is identified by where its
 * bytes lie in the file.
 *
 * Damage costs the entries that it touches. Names live as long as the handle that gave them.
 */
#pragma once

#include "binary/cfi/row.h"
#include "binary/jit/jit_lines.h"
#include "findings/finding.h"

struct jitdump;

/* Whether a mapped file is named like a dump: mapping it is how a runtime tells perf where it is. */
bool jitdump_is_path(const char *path);

/* Whether it is named like the ELF files that perf inject makes, one for each piece of code in a dump. */
bool jitdump_is_injected_path(const char *path);

/* NULL if there is no such regular file. A file that is no dump gives an empty one, with a problem. */
struct jitdump *jitdump_open(const char *path);

/* Borrows `content`. */
struct jitdump *jitdump_parse(struct bytes content);
void jitdump_free(struct jitdump *dump);

/* Whether its times are the processor's time-stamp counter, rather than nanoseconds of CLOCK_MONOTONIC. */
bool jitdump_counts_ticks(const struct jitdump *dump);

/* For a recording on another clock: finds only addresses that never held more than one piece of code. */
#define JITDUMP_ANY_TIME UINT64_MAX

/* Where in the file the byte lies that was at this address at this time. Any order of times is fast. */
bool jitdump_locate(const struct jitdump *dump, uint64_t runtime_addr, uint64_t time, uint64_t *file_offset);

/* Describes an offset that jitdump_locate gave. */
bool jitdump_source(const struct jitdump *dump, uint64_t file_offset, struct jit_source *source);

/* A piece of code as it was loaded. Its bytes live as long as the dump. */
struct jit_code {
    uint64_t file_offset, runtime_addr, time;
    struct bytes bytes;
};

MUST_CHECK bool jitdump_code(const struct jitdump *dump, uint64_t file_offset, struct jit_code *loaded);

/* As ELF numbers them. */
unsigned jitdump_machine(const struct jitdump *dump);

/* From the unwind table that came with the code at such an offset, if one did. */
MUST_CHECK bool jitdump_unwind_row(const struct jitdump *dump, uint64_t file_offset, uint8_t word_size,
                                   unsigned register_count, struct cfi_row *row);

/* What was wrong with the file, or FINDING_NONE; it has no subject. */
struct finding jitdump_problem(const struct jitdump *dump);
