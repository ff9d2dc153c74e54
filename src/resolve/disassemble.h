/* Decodes the functions that hold some places, and finds the lines of every instruction. */
#pragma once

#include "binary/binary.h"
#include "binary/jit/jitdump.h"
#include "profile/machine_code.h"

/* A program, a library or the kernel. */
struct code_image {
    struct binary *binary;
    uint64_t text_vaddr; /* the ELF address that the kernel's offsets count from; 0: they are in the file */
};

/* Each fills an empty `code`. False if it is for a processor whose instructions we cannot read. */
MUST_CHECK bool disassemble(struct code_image image, const struct code_request *request,
                            struct workers *workers, struct machine_code *code);
MUST_CHECK bool disassemble_jitdump(const struct jitdump *dump, const struct code_request *request,
                                    struct machine_code *code);
