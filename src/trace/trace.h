/*
 * Hardware traces: gathers one from the records as they pass, and decodes it at the end.
 *
 *   pt_packets -> pt_stream -> pt_walk -> replay -> call_stack, tallies -> profile
 *                     |           |
 *                  chronicle    pt_blocks
 *
 * Only the files named pt_* know of Intel PT.
 */
#pragma once

#include "profile/selection.h"
#include "resolve/machine/machine.h"

struct trace;

struct trace *trace_new(struct machine *machine);
void trace_free(struct trace *trace);

/* Call it for every record but samples, after the machine has taken the record in. */
void trace_note(struct trace *trace, const struct record *record);

/* Whether the recording has held a hardware trace so far. */
bool trace_is_present(const struct trace *trace);

/* Adds metrics, totals and calls to the profile, and a warning for all that cannot be decoded. */
void trace_decode(struct trace *trace, struct selection *selection);
