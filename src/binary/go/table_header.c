#include "binary/go/table_header.h"

#include "base/text.h"

/* In words, from the start of the runtime's description of a module, which begins with the table's address.
 */
enum { MODULE_NAMES = 1, MODULE_LOWEST_CODE = 20, MODULE_TEXT = 22 };

static bool parse(struct go_header *header, struct cursor table)
{
    struct cursor fields = table;
    const uint32_t magic = cursor_u32(&fields);
    *header = (struct go_header){.format = magic == 0xfffffffa   ? GO_1_16
                                           : magic == 0xfffffff0 ? GO_1_18
                                                                 : GO_1_20};
    if ((header->format == GO_1_20 && magic != 0xfffffff1) || cursor_u16(&fields) != 0)
        return false;
    header->instruction_size = cursor_u8(&fields);
    const size_t word = header->word_size = cursor_u8(&fields);
    header->function_count = cursor_word(&fields, word);
    cursor_word(&fields, word); /* the number of files */
    header->text_vaddr = header->format == GO_1_16 ? 0 : cursor_word(&fields, word);
    struct cursor *const parts[] = {&header->names, &header->units, &header->files, &header->value_tables,
                                    &header->functions};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        *parts[i] = table;
        cursor_skip(parts[i], cursor_word(&fields, word));
        fields.failed |= parts[i]->failed;
    }
    return !fields.failed && header->instruction_size && (word == 4 || word == 8) && header->function_count &&
           header->function_count < header->functions.left / 8;
}

static uint64_t word_at(struct cursor words, size_t index, size_t size)
{
    cursor_skip(&words, index * size);
    return cursor_word(&words, size);
}

/* Nothing points at the module's description, but it points at the table and then at the names. */
static void read_module(struct go_header *header, const struct elf_file *image,
                        const segment_vector *segments, uint64_t table_vaddr, uint64_t names_vaddr)
{
    const size_t word = header->word_size;
    vector_each (segment, segments) {
        struct cursor words = elf_file_cursor(image, segments_bytes(segments, image, segment->elf_vaddr));
        for (cursor_skip(&words, -segment->elf_vaddr % word); segment->is_writable && words.left >= word;
             cursor_skip(&words, word)) {
            if (word_at(words, 0, word) == table_vaddr && word_at(words, MODULE_NAMES, word) == names_vaddr) {
                /* The first function's offset, from the table, must lead from the one word to the other. */
                const uint64_t text = word_at(words, MODULE_TEXT, word);
                const bool is_sound = text + word_at(header->functions, 0, sizeof(uint32_t)) ==
                                      word_at(words, MODULE_LOWEST_CODE, word);
                header->text_vaddr = is_sound ? text : header->text_vaddr;
                header->module = words;
                return;
            }
        }
    }
}

static bool parse_at(struct go_header *header, const struct elf_file *image, const segment_vector *segments,
                     uint64_t elf_vaddr)
{
    const struct cursor table = elf_file_cursor(image, segments_bytes(segments, image, elf_vaddr));
    if (!parse(header, table))
        return false;
    if (header->format != GO_1_16)
        read_module(header, image, segments, elf_vaddr, elf_vaddr + (table.left - header->names.left));
    return header->format == GO_1_16 || header->text_vaddr;
}

bool go_header_find(struct go_header *header, const struct elf_file *image, const segment_vector *segments)
{
    GElf_Shdr relocated = {0};
    for (struct elf_section section = {0}; elf_next_section(image->elf, &section);) {
        if (text_ends_with(section.name, ".gopclntab"))
            return parse_at(header, image, segments, section.header.sh_addr);
        if (text_equal(section.name, ".data.rel.ro"))
            relocated = section.header;
    }
    /* An external linker leaves it no section of its own in a position-independent program. */
    const size_t size = MIN(relocated.sh_size, segments_bytes(segments, image, relocated.sh_addr).size);
    for (uint64_t offset = 0; offset < size; offset += sizeof(uint32_t))
        if (parse_at(header, image, segments, relocated.sh_addr + offset))
            return true;
    return false;
}
