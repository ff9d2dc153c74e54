/*
 * The routines that an archive carries, so that they can be listed without the program.
 *
 * Each is one text, laid out in docs/pprof.md. It stays a text through merges and filters, and is only parsed
 * for a listing.
 */
#pragma once

#include "profile/machine_code.h"

/* All that a listing shows of it. The caller frees the text. */
char *carried_code_text(const struct machine_code *code, const struct code_routine *routine);

/* Of two at one place, the first stays. */
void carried_code_add(struct profile *profile, struct carried_routine routine);

/* Fills an empty `code` with those that hold the request's offsets, which may be none. It
 * `is_carried` if the profile has any code of that module. Fails on damage. */
MUST_CHECK bool carried_code_read(const struct code_request *request, struct machine_code *code,
                                  struct error *error);
