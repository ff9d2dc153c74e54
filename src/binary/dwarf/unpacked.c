#include "binary/dwarf/unpacked.h"

#include "base/text.h"
#include "binary/elf/inflate.h"

static const char *const used_kinds[] = {"info",     "abbrev", "str",      "str_offsets", "line",   "ranges",
                                         "rnglists", "addr",   "line_str", "types",       "aranges"};

/* After the null section and that of the names. */
enum { FIRST_SECTION = 2, MOST_SECTIONS = FIRST_SECTION + COUNT_OF(used_kinds) };

enum { TABLES_BYTES = 4096, WORTH_A_THREAD_BYTES = 1 << 20 };

struct piece {
    struct packed_section packed;
    uint8_t *room;
    struct task task;
    bool is_whole;
};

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

static struct packed_section find_section(Elf *elf, const char *kind)
{
    for (struct elf_section section = {0}; elf_next_section(elf, &section);)
        if (kind_of(section.name) && text_equal(kind_of(section.name), kind))
            return section_packed(elf, &section);
    return (struct packed_section){0};
}

static void inflate_piece(void *argument)
{
    struct piece *piece = argument;
    piece->is_whole = section_inflate(piece->packed, piece->room);
}

static void make_room(void *argument)
{
    memory_populate(((struct piece *)argument)->room, ((struct piece *)argument)->packed.size);
}

static void add_header(struct draft *draft, const char *kind, size_t size)
{
    draft->headers[draft->count++] = (Elf64_Shdr){.sh_name = (uint32_t)draft->names.count,
                                                  .sh_type = SHT_PROGBITS,
                                                  .sh_offset = draft->bytes.count,
                                                  .sh_size = size,
                                                  .sh_addralign = 1};
    text_append(&draft->names, ".debug_%s%c", kind, ' ');
    *vector_last(&draft->names) = '\0';
}

static void add_sections(struct draft *draft, Elf *elf, struct workers *workers)
{
    struct piece pieces[COUNT_OF(used_kinds)];
    size_t size = 0;
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        pieces[i] = (struct piece){find_section(elf, used_kinds[i])};
        size += pieces[i].packed.size;
    }
    vector_reserve(&draft->bytes, size + TABLES_BYTES);
    uint8_t *room = draft->bytes.items + draft->bytes.count;
    memory_expect_filling(room, size);
    /* .debug_info is one stream, for which all else waits. Another thread can at least take its page faults.
     */
    struct piece ahead = {pieces[0].packed, room};
    if (workers && ahead.packed.size > WORTH_A_THREAD_BYTES)
        task_start(workers, &ahead.task, make_room, &ahead);
    for (struct piece *piece = pieces; piece < pieces + COUNT_OF(pieces); room += piece++->packed.size) {
        piece->room = room;
        task_start(piece->packed.size > WORTH_A_THREAD_BYTES ? workers : NULL, &piece->task, inflate_piece,
                   piece);
    }
    /* It takes on no other task, which might want a lock that our caller holds. */
    for (size_t i = 0; i < COUNT_OF(pieces); i++)
        task_take(workers, &pieces[i].task);
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        task_join(workers, &pieces[i].task);
        if (pieces[i].is_whole)
            add_header(draft, used_kinds[i], pieces[i].packed.size);
        draft->bytes.count += pieces[i].packed.size;
    }
    task_cancel(workers, &ahead.task);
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

struct elf_file *debug_file_unpack(Elf *elf, struct workers *workers)
{
    GElf_Ehdr original;
    if (!gelf_getehdr(elf, &original) || !needs_unpacking(elf))
        return NULL;
    struct draft draft = {.count = FIRST_SECTION};
    vector_extend(&draft.bytes, sizeof(Elf64_Ehdr));
    vector_push(&draft.names, '\0');
    add_sections(&draft, elf, workers);
    if (!add_headers(&draft, &original))
        vector_free(&draft.bytes);
    vector_free(&draft.names);
    return elf_file_adopt(draft.bytes, "unpacked DWARF");
}
