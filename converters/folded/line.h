/*
 * The syntax of folded stacks: a line is "root;...;leaf COUNT", or has the counts of a base and a current
 * profile.
 *
 * As in flamegraph.pl, counts are taken from the end of a line, so a name may hold anything but a semicolon.
 */
#pragma once

#include "base/text_span.h"

/* The event of a metric that was read from folded stacks. */
#define FOLDED_EVENT "folded"

#define COUNT_FRACTION_ONE UINT64_C(1000000000000000000)

struct count {
    uint64_t whole;    /* stops at INT64_MAX */
    uint64_t fraction; /* in parts of COUNT_FRACTION_ONE */
};

/* Zeroed but for `rest`, it is at the start of a file. */
struct lines {
    struct bytes rest;
    size_t number; /* of the line last given */
};

/* The next line that is neither blank nor a comment, without its end and the blanks before that. */
bool lines_next(struct lines *lines, struct bytes *line);

/* Takes a count, and the blanks before it, off the end of a line. False if it has none. */
bool line_cut_count(struct bytes *line, struct count *count);

/* Takes the first frame off a stack. False when none is left. */
bool line_cut_frame(struct bytes *stack, struct bytes *frame);

/* What is left of a line after its counts, without indentation and semicolons at its end. */
struct bytes line_stack(struct bytes line);
