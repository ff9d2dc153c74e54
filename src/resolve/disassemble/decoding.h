/* From the bytes of routines to their instructions, wherever the bytes came from. */
#pragma once

#include "arch/arch.h"
#include "profile/machine_code.h"

/* Interns any bytes, mending what is not UTF-8. */
string_id decoding_string(struct machine_code *code, const char *text);

/* Routines must come in order. One that overlaps the last is passed over: assembly may nest its symbols. */
void decoding_add_routine(struct machine_code *code, struct code_routine routine, const uint8_t *bytes);

/* Adds the instructions of all routines, without frames. A `target` is left as an address. */
void decoding_run(struct machine_code *code, const struct arch *arch, bool wants_text);
