/*
 * What the recorder tells the converter about generated code, beside perf's stream. A perf map has no times,
 * so the recorder copies each new line here with the time at which it appeared. It does so before it passes
 * on any later sample.
 *
 * The journal is a file in memory to which both processes append. The converter adds entries without text,
 * to say which processes the recording has shown to generate code.
 */
#pragma once

#include "base/vector.h"

struct journal_entry {
    uint64_t from_ns, until_ns; /* the lines were written between these, on CLOCK_MONOTONIC */
    int32_t pid;
    uint32_t text_size;
};

/* A descriptor, or 0 if there can be no journal. The calls below then do nothing. */
int code_journal_create(void);

/* For another recording. */
void code_journal_clear(int fd);

void code_journal_append(int fd, struct journal_entry entry, const char *text);

/* These are false until all of the entry at `offset` is there. The second moves on to the next one. */
bool code_journal_peek(int fd, uint64_t offset, struct journal_entry *entry);
/* `text` is replaced, and gets a NUL that `count` leaves out. */
bool code_journal_take(int fd, uint64_t *offset, struct journal_entry entry, char_vector *text);
