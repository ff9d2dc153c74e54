#include "binary/dwarf/unpacked.h"

#include "base/text.h"
#include "binary/elf/inflate.h"

static const char *const used_kinds[] = {"info",   "abbrev",   "str",  "str_offsets", "line",
                                         "ranges", "rnglists", "addr", "line_str",    "types"};

/* After the null section and that of the names. */
enum { FIRST_SECTION = 2, MOST_SECTIONS = FIRST_SECTION + COUNT_OF(used_kinds) };

/* It is a 64-bit file whatever the original, since DWARF states its own sizes. */
struct draft {
    byte_vector bytes;
    Elf64_Shdr headers[MOST_SECTIONS];
    size_t count;
    char_vector names;
};

/* "info" for ".debug_info" and for ".zdebug_info"; NULL for any other kind of section. */
static const char *kind_of(const char *name)
{
    return text_starts_with(name, ".debug_") || text_starts_with(name, ".zdebug_") ? strchr(name, '_') + 1
                                                                                   : NULL;
}

static bool needs_unpacking(Elf *elf)
{
    for (struct elf_section section = {0}; elf_next_section(elf, &section);)
        if ((kind_of(section.name) && section.header.sh_flags & SHF_COMPRESSED) ||
            text_starts_with(section.name, ".zdebug_") || text_equal(section.name, ".gnu_debugaltlink"))
            return true;
    return false;
}

static void add_section(struct draft *draft, Elf *elf, const char *kind)
{
    struct elf_section section = {0};
    while (elf_next_section(elf, &section) &&
           !(kind_of(section.name) && text_equal(kind_of(section.name), kind)))
        continue;
    const size_t start = draft->bytes.count;
    if (!section.handle || !section_append_inflated(elf, &section, &draft->bytes))
        return;
    draft->headers[draft->count++] = (Elf64_Shdr){.sh_name = (uint32_t)draft->names.count,
                                                  .sh_type = SHT_PROGBITS,
                                                  .sh_offset = start,
                                                  .sh_size = draft->bytes.count - start,
                                                  .sh_addralign = 1};
    text_append(&draft->names, ".debug_%s%c", kind, ' ');
    *vector_last(&draft->names) = '\0';
}

static bool put(struct draft *draft, size_t offset, Elf_Data source, unsigned encoding)
{
    source.d_version = EV_CURRENT;
    Elf_Data target = {
        .d_buf = draft->bytes.items + offset, .d_size = source.d_size, .d_version = EV_CURRENT};
    return elf64_xlatetof(&target, &source, encoding);
}

static bool add_headers(struct draft *draft, const GElf_Ehdr *original)
{
    draft->headers[1] =
        (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_offset = draft->bytes.count, .sh_size = draft->names.count};
    const size_t table_offset = (draft->bytes.count + draft->names.count + 7) / 8 * 8,
                 table_size = draft->count * sizeof(Elf64_Shdr);
    vector_append(&draft->bytes, (const uint8_t *)draft->names.items, draft->names.count);
    vector_extend(&draft->bytes, table_offset + table_size);
    Elf64_Ehdr header = {.e_type = original->e_type,
                         .e_machine = original->e_machine,
                         .e_version = EV_CURRENT,
                         .e_shoff = table_offset,
                         .e_ehsize = sizeof header,
                         .e_shentsize = sizeof(Elf64_Shdr),
                         .e_shnum = (uint16_t)draft->count,
                         .e_shstrndx = 1};
    memcpy(header.e_ident, original->e_ident, EI_NIDENT);
    header.e_ident[EI_CLASS] = ELFCLASS64;
    const unsigned encoding = header.e_ident[EI_DATA];
    return put(draft, 0, (Elf_Data){&header, ELF_T_EHDR, .d_size = sizeof header}, encoding) &&
           put(draft, table_offset, (Elf_Data){draft->headers, ELF_T_SHDR, .d_size = table_size}, encoding);
}

struct elf_file *debug_file_unpack(Elf *elf)
{
    GElf_Ehdr original;
    if (!gelf_getehdr(elf, &original) || !needs_unpacking(elf))
        return NULL;
    struct draft draft = {.count = FIRST_SECTION};
    vector_extend(&draft.bytes, sizeof(Elf64_Ehdr));
    vector_push(&draft.names, '\0');
    for (size_t i = 0; i < COUNT_OF(used_kinds); i++)
        add_section(&draft, elf, used_kinds[i]);
    if (!add_headers(&draft, &original))
        vector_free(&draft.bytes);
    vector_free(&draft.names);
    return elf_file_adopt(draft.bytes, "unpacked DWARF");
}
