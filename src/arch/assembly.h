/* Instructions as text, by Capstone. x86 is in AT&T syntax, as in objdump and perf annotate. */
#pragma once

#include "arch/arch.h"
#include "base/vector.h"

/* For one thread. NULL for a processor whose instructions we do not spell. */
struct speller *speller_new(const struct arch *arch);
void speller_free(struct speller *speller);

/* `code` is one whole instruction. One that Capstone does not know is given as data. Valid until the next
 * call. */
const char *speller_spell(struct speller *speller, struct bytes code, uint64_t elf_vaddr);
