#include "binary/cfi/cfi.h"

#include "base/text.h"
#include "binary/cfi/cfa_program.h"
#include "binary/cfi/index.h"
#include "binary/elf/elf_file.h"
#include "binary/elf/inflate.h"

struct cfi {
    const struct elf_file *image, *debug;
    const segment_vector *segments;
    const struct go_table *go;
    bool tried_eh_frame, tried_debug_frame;
    struct cfi_index eh_frame, debug_frame;
    byte_vector debug_frame_bytes;
};

struct cfi *cfi_new(const struct elf_file *image, const segment_vector *segments,
                    const struct elf_file *debug, const struct go_table *go)
{
    struct cfi *cfi = memory_new(1, sizeof *cfi);
    *cfi = (struct cfi){image, debug, segments, go};
    return cfi;
}

void cfi_free(struct cfi *cfi)
{
    if (!cfi)
        return;
    cfi_index_deinit(&cfi->eh_frame);
    cfi_index_deinit(&cfi->debug_frame);
    vector_free(&cfi->debug_frame_bytes);
    free(cfi);
}

static struct cfi_section empty_section(const struct elf_file *file)
{
    return (struct cfi_section){.swap = elf_file_cursor(file, (struct bytes){0}).swap,
                                .address_size = file->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4};
}

static void index_eh_frame(struct cfi_index *index, Elf *image)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(image, i, &segment); i++)
        if (segment.p_type == PT_GNU_EH_FRAME && cfi_index_adopt(index, segment.p_vaddr))
            return;
    for (struct elf_section section = {0}; elf_next_section(image, &section);) {
        if (text_equal(section.name, ".eh_frame")) {
            /* The files of perf inject have it in no segment. */
            struct cursor content = cursor_slice(cursor_over(index->section.image->contents, false),
                                                 section.header.sh_offset, section.header.sh_size);
            index->section.image = NULL;
            index->section.bytes = cursor_bytes(&content, content.left);
            index->section.first_position = section.header.sh_addr;
            cfi_index_scan(index, section.header.sh_addr, section.header.sh_addr + section.header.sh_size);
            return;
        }
    }
}

static const struct cfi_index *eh_frame(struct cfi *cfi)
{
    if (!cfi->tried_eh_frame && cfi->image) {
        cfi->tried_eh_frame = true;
        cfi->eh_frame.section = empty_section(cfi->image);
        cfi->eh_frame.section.is_eh_frame = true;
        cfi->eh_frame.section.image = cfi->image;
        cfi->eh_frame.section.segments = cfi->segments;
        Elf *image = elf_file_reopen(cfi->image, NULL);
        if (image)
            index_eh_frame(&cfi->eh_frame, image);
        elf_end(image);
    }
    return &cfi->eh_frame;
}

static const struct cfi_index *debug_frame(struct cfi *cfi)
{
    /* An image may keep .debug_frame and no other DWARF. */
    const struct elf_file *file = cfi->debug ? cfi->debug : cfi->image;
    if (!cfi->tried_debug_frame && file) {
        cfi->tried_debug_frame = true;
        Elf *elf = elf_file_reopen(file, NULL);
        byte_vector *bytes = &cfi->debug_frame_bytes;
        for (struct elf_section section = {0}; !bytes->count && elf_next_section(elf, &section);) {
            if (text_equal(section.name, ".debug_frame") || text_equal(section.name, ".zdebug_frame")) {
                const struct packed_section packed = section_packed(elf, &section);
                vector_reserve(bytes, packed.size);
                bytes->count = section_inflate(packed, bytes->items) ? packed.size : 0;
            }
        }
        elf_end(elf);
        cfi->debug_frame.section = empty_section(file);
        cfi->debug_frame.section.bytes = (struct bytes){bytes->items, bytes->count};
        cfi_index_scan(&cfi->debug_frame, 0, bytes->count);
    }
    return &cfi->debug_frame;
}

static bool read_row(const struct cfi_index *index, uint64_t elf_vaddr, unsigned register_count,
                     struct cfi_row *row)
{
    struct cfi_entry entry;
    return cfi_index_find(index, elf_vaddr, &entry) &&
           cfi_program_run(&index->section, &entry, elf_vaddr, register_count, row);
}

/* The row that Go's linker would have put in .debug_frame. */
static bool read_go_row(const struct cfi *cfi, uint64_t elf_vaddr, struct cfi_row *row)
{
    enum { X86_64_SP = 7, ARM64_LR = 30, ARM64_SP = 31 };
    const unsigned machine = cfi->go ? cfi->image->header.e_machine : EM_NONE;
    int32_t size;
    if ((machine != EM_X86_64 && machine != EM_AARCH64) || !go_table_frame_size(cfi->go, elf_vaddr, &size))
        return false;
    memset(row, 0, sizeof *row);
    const bool pushes = machine == EM_X86_64;
    row->cfa.kind = CFI_REGISTER;
    row->cfa.base = pushes ? X86_64_SP : ARM64_SP;
    row->cfa.offset = size + (pushes ? 8 : 0);
    row->return_address.kind = pushes || size ? CFI_SAVED : CFI_REGISTER;
    row->return_address.offset = pushes ? -8 : -size;
    row->return_address.base = pushes || size ? 0 : ARM64_LR;
    return true;
}

bool cfi_find(struct cfi *cfi, uint64_t elf_vaddr, unsigned register_count, struct cfi_row *row)
{
    if (read_row(eh_frame(cfi), elf_vaddr, register_count, row))
        return true;
    if (!read_row(debug_frame(cfi), elf_vaddr, register_count, row) && !read_go_row(cfi, elf_vaddr, row))
        return false;
    row->is_from_debug_frame = true;
    return true;
}

bool cfi_function_at(struct cfi *cfi, uint64_t elf_vaddr, struct code_range *range)
{
    struct cfi_entry entry;
    if (!cfi_index_find(eh_frame(cfi), elf_vaddr, &entry) &&
        !cfi_index_find(debug_frame(cfi), elf_vaddr, &entry))
        return false;
    *range = (struct code_range){entry.start, entry.start + entry.size};
    return true;
}

uint64_t cfi_next_function(struct cfi *cfi, uint64_t elf_vaddr)
{
    return MIN(cfi_index_next_start(eh_frame(cfi), elf_vaddr),
               cfi_index_next_start(debug_frame(cfi), elf_vaddr));
}

bool cfi_find_in_generated(struct cfi_section eh_frame, uint64_t offset, unsigned register_count,
                           struct cfi_row *row)
{
    /* Runtimes state the start for the place that perf inject will give the code, and not all get that right.
     */
    struct cfi_entry entry;
    return cfi_entry_read(&eh_frame, cfi_entry_next(&eh_frame, 0), &entry) && offset < entry.size &&
           cfi_program_run(&eh_frame, &entry, entry.start + offset, register_count, row);
}
