#include "arch/assembly.h"

#include <capstone/capstone.h>

#include "base/text.h"

struct speller {
    csh capstone;
    cs_insn *decoded;
    char_vector text;
    bool is_x86;
};

struct speller *speller_new(const struct arch *arch)
{
    const bool is_x86 = arch->machine == EM_X86_64;
    if (!is_x86 && arch->machine != EM_AARCH64)
        return NULL;
    struct speller *speller = memory_new(1, sizeof *speller);
    speller->is_x86 = is_x86;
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

/* Capstone 4 knows no instruction that guards a return address or a jump, and these are in most functions. */
static const char *arm64_guard(uint32_t word)
{
    static const struct {
        uint32_t word;
        const char *text;
    } guards[] = {
        {0xd503233f, "paciasp"}, {0xd50323bf, "autiasp"}, {0xd503237f, "pacibsp"}, {0xd50323ff, "autibsp"},
        {0xd65f0bff, "retaa"},   {0xd65f0fff, "retab"},   {0xd50320ff, "xpaclri"}, {0xd503241f, "bti"},
        {0xd503245f, "bti c"},   {0xd503249f, "bti j"},   {0xd50324df, "bti jc"},
    };
    for (size_t i = 0; i < COUNT_OF(guards); i++)
        if (guards[i].word == word)
            return guards[i].text;
    return NULL;
}

const char *speller_spell(struct speller *speller, struct bytes code, uint64_t elf_vaddr)
{
    const cs_insn *decoded = speller->decoded;
    char_vector *text = &speller->text;
    struct cursor cursor = cursor_over(code, HOST_IS_BIG_ENDIAN);
    const uint32_t word = cursor_u32(&cursor);
    const bool is_word = !speller->is_x86 && !cursor.failed;
    if (is_word && arm64_guard(word))
        return arm64_guard(word);
    struct bytes rest = code;
    text->count = 0;
    if (cs_disasm_iter(speller->capstone, &rest.data, &rest.size, &elf_vaddr, speller->decoded) && !rest.size)
        text_append(text, "%s%s%s", decoded->mnemonic, *decoded->op_str ? " " : "", decoded->op_str);
    else if (is_word)
        text_append(text, ".inst 0x%08x", word);
    else
        for (size_t i = 0; i < code.size; i++)
            text_append(text, "%s0x%02x", i ? ", " : ".byte ", code.data[i]);
    return text->items;
}
