/* One binary's instructions and call frame information, for one thread. Addresses are ELF ones. */
#pragma once

#include "arch/arch.h"
#include "arch/instruction.h"
#include "binary/binary.h"

struct code_reader {
    struct binary *binary;
    const struct arch *arch;
    struct cfi *cfi;
};

/* What a binary was built for; NULL if that is unknown or there is no binary. */
const struct arch *arch_of_binary(struct binary *binary);

/* NULL where arch_of_binary is. */
struct code_reader *code_reader_new(struct binary *binary);
void code_reader_free(struct code_reader *reader);

/* The nearest earlier instruction that branches or moves the frame pointer, where code can be read backwards.
 */
enum instruction_kind code_reader_behind(struct code_reader *reader, uint64_t elf_vaddr);

/* ---- Only for an architecture that has `instructions` ---- */

MUST_CHECK bool code_reader_decode(struct code_reader *reader, uint64_t elf_vaddr,
                                   struct instruction *instruction);

/* The first instruction from here on that branches or moves the frame pointer, if one is near. */
struct instruction code_reader_ahead(struct code_reader *reader, uint64_t elf_vaddr);

/* The call that ends just before an address: direct, indirect if it may be either, else INSTRUCTION_OTHER. */
enum instruction_kind code_reader_call_before(struct code_reader *reader, uint64_t return_vaddr,
                                              uint64_t *target);
