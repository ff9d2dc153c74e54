/* Decodes the functions of a binary that hold some places, and finds the lines of every instruction. */
#pragma once

#include "binary/binary.h"
#include "profile/machine_code.h"

/* Fills an empty `code`. False if the binary is for a processor whose instructions we cannot read. */
MUST_CHECK bool disassemble(struct binary *binary, const struct code_request *request,
                            struct workers *workers, struct machine_code *code);
