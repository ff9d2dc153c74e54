/* The syntax of a frame in perf script's text, "11a7 work+0x17 (/usr/bin/app)", and of the line under it. */
#pragma once

#include "base/cursor.h"

/* What was not printed is empty. */
struct frame_line {
    uint64_t address;
    struct bytes symbol; /* without its offset */
    struct bytes module; /* "inlined" for a frame that shares its address with the next */
};

bool frame_line_parse(struct bytes line, struct frame_line *frame);

/* Whether its address ends where perf puts it, after a tab or the blanks that an editor made of one. */
bool frame_line_is_aligned(struct bytes line);

/*
 * Whether it is surely a frame of a chain, even if it has lost its tab. A thread called "dd" begins a line
 * just as an address does.
 */
bool frame_line_is_evident(struct bytes line);

/* A sample without a call chain has its frame at the end of its own line. Empty if there is none. */
struct bytes frame_line_within(struct bytes text);

/* What -F +srcline prints under a frame: "  main.c:12", or the address again where there is no line. */
struct source_line {
    struct bytes file;
    uint32_t line; /* 0: unknown */
    bool is_inlined;
};

bool source_line_parse(struct bytes line, struct source_line *source);
