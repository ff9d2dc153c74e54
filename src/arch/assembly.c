#include "arch/assembly.h"

#include <capstone/capstone.h>

#include "base/text.h"

struct speller {
    csh capstone;
    cs_insn *decoded;
    char_vector text;
};

struct speller *speller_new(const struct arch *arch)
{
    const bool is_x86 = arch->machine == EM_X86_64;
    if (!is_x86 && arch->machine != EM_AARCH64)
        return NULL;
    struct speller *speller = memory_new(1, sizeof *speller);
    if (cs_open(is_x86 ? CS_ARCH_X86 : CS_ARCH_ARM64, is_x86 ? CS_MODE_64 : CS_MODE_LITTLE_ENDIAN,
                &speller->capstone) != CS_ERR_OK ||
        !(speller->decoded = cs_malloc(speller->capstone)))
        memory_exhausted();
    if (is_x86)
        cs_option(speller->capstone, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
    return speller;
}

void speller_free(struct speller *speller)
{
    if (!speller)
        return;
    cs_free(speller->decoded, 1);
    cs_close(&speller->capstone);
    vector_free(&speller->text);
    free(speller);
}

const char *speller_spell(struct speller *speller, struct bytes code, uint64_t elf_vaddr)
{
    const cs_insn *decoded = speller->decoded;
    if (!cs_disasm_iter(speller->capstone, &code.data, &code.size, &elf_vaddr, speller->decoded))
        return NULL;
    speller->text.count = 0;
    text_append(&speller->text, "%s%s%s", decoded->mnemonic, *decoded->op_str ? " " : "", decoded->op_str);
    return speller->text.items;
}
