#include "arch/assembly.h"

#include <capstone/capstone.h>

#include "arch/arm64_text.h"
#include "arch/x86_text.h"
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

/* Capstone 4 calls it movd even where a REX prefix makes it move 64 bits. */
static const char *mended_mnemonic(const cs_insn *decoded)
{
    const bool is_wide = decoded->bytes[0] == 0x66 && (decoded->bytes[1] & 0xf8) == 0x48;
    return is_wide && text_equal(decoded->mnemonic, "movd") ? "movq" : decoded->mnemonic;
}

/* In an AVX-512 instruction, Capstone 4 may call the index of an address "%xmm2" when it is %rdx. */
static void append_mended(char_vector *text, const cs_insn *decoded)
{
    const char *rest = decoded->op_str, *address = strchr(rest, '(');
    const char *index = address ? strstr(address, "mm") : NULL;
    text_append(text, "%s%s", mended_mnemonic(decoded), *rest ? " " : "");
    if (index && index < address + strcspn(address, ")") && !strstr(decoded->mnemonic, "gather") &&
        !strstr(decoded->mnemonic, "scatter")) {
        char *end;
        const char *name = x86_register_name((unsigned)strtoul(index + strlen("mm"), &end, 10));
        text_append(text, "%.*s%s", (int)(index - 1 - rest), rest, text_equal(name, "rsp") ? "riz" : name);
        rest = end;
    }
    text_append(text, "%s", rest);
}

const char *speller_spell(struct speller *speller, struct bytes code, uint64_t elf_vaddr)
{
    char_vector *text = &speller->text;
    struct cursor cursor = cursor_over(code, HOST_IS_BIG_ENDIAN);
    const uint32_t word = cursor_u32(&cursor);
    const bool is_word = !speller->is_x86 && !cursor.failed;
    struct bytes rest = code;
    text->count = 0;
    if (speller->is_x86 ? x86_spell(code, text) : is_word && arm64_spell(word, text))
        return text->items;
    if (cs_disasm_iter(speller->capstone, &rest.data, &rest.size, &elf_vaddr, speller->decoded) && !rest.size)
        append_mended(text, speller->decoded);
    else if (is_word)
        text_append(text, ".inst 0x%08x", word);
    else
        for (size_t i = 0; i < code.size; i++)
            text_append(text, "%s0x%02x", i ? ", " : ".byte ", code.data[i]);
    return text->items;
}
