/*
 * Rebuilds a user stack from sampled registers and a copy of the stack's top, as `--call-graph dwarf`
 * records.
 *
 * Each step follows the binary's call frame information, or the frame pointer where there is none. Rules are
 * kept by module and offset, so one unwinder serves all processes.
 */
#pragma once

#include "arch/arch.h"
#include "resolve/machine/locator.h"

struct unwinder *unwinder_new(struct locator *locator);
/* Before the binaries that it has used are closed. */
void unwinder_free(struct unwinder *unwinder);

/*
 * Appends the locations, leaf first; none if the sample lacks its program counter. A caller's address is its
 * return address minus one, unless a signal interrupted it. Only the leaf can lie in NO_MODULE.
 * Returns the stack's marks: none if it surely reached the thread's first function.
 */
uint32_t unwind(struct unwinder *unwinder, const struct arch *arch, struct code_map *code,
                const struct user_state *state, id_vector *frames);

/* Whether a caller's address is that of the C library's makecontext, below which a fiber has no frames. */
bool unwinder_finds_fiber_start(struct unwinder *unwinder, const struct arch *arch, struct code_map *code,
                                struct code_address address, location_id location);

/* Starts fetching what unwinding will read. Each frame tells where the next lies, so it would come a line at
 * a time. */
void unwinder_foresee(struct unwinder *unwinder, const struct arch *arch, const struct user_state *state);
