#include "binary/cfi/cfi.h"

#include "base/text.h"
#include "binary/cfi/index.h"
#include "binary/cfi/program.h"
#include "binary/elf/elf_file.h"
#include "binary/elf/inflate.h"

struct cfi {
    const struct elf_file *image, *debug;
    const segment_vector *segments;
    bool tried_eh_frame, tried_debug_frame;
    struct cfi_index eh_frame, debug_frame;
    /* One of these holds .debug_frame. */
    Elf *debug_file;
    byte_vector inflated;
};

struct cfi *cfi_new(const struct elf_file *image, const segment_vector *segments,
                    const struct elf_file *debug)
{
    struct cfi *cfi = memory_new(1, sizeof *cfi);
    *cfi = (struct cfi){image, debug, segments};
    return cfi;
}

void cfi_free(struct cfi *cfi)
{
    if (!cfi)
        return;
    cfi_index_deinit(&cfi->eh_frame);
    cfi_index_deinit(&cfi->debug_frame);
    elf_end(cfi->debug_file);
    vector_free(&cfi->inflated);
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
        cfi->eh_frame.section.image = cfi->image;
        cfi->eh_frame.section.segments = cfi->segments;
        Elf *image = elf_file_reopen(cfi->image, NULL);
        if (image)
            index_eh_frame(&cfi->eh_frame, image);
        elf_end(image);
    }
    return &cfi->eh_frame;
}

static struct bytes debug_frame_bytes(struct cfi *cfi)
{
    for (struct elf_section section = {0}; elf_next_section(cfi->debug_file, &section);) {
        if (text_equal(section.name, ".zdebug_frame") && elf_compress_gnu(section.handle, 0, 0) == 1)
            return elf_section_bytes(section.handle);
        if (text_equal(section.name, ".debug_frame"))
            return inflate_section(cfi->debug_file, section.handle, &cfi->inflated)
                       ? (struct bytes){cfi->inflated.items, cfi->inflated.count}
                       : elf_section_bytes(section.handle);
    }
    return (struct bytes){0};
}

static const struct cfi_index *debug_frame(struct cfi *cfi)
{
    /* An image may keep .debug_frame and no other DWARF. */
    const struct elf_file *file = cfi->debug ? cfi->debug : cfi->image;
    if (!cfi->tried_debug_frame && file) {
        cfi->tried_debug_frame = true;
        cfi->debug_file = elf_file_reopen(file, NULL);
        cfi->debug_frame.section = empty_section(file);
        cfi->debug_frame.section.debug_frame = debug_frame_bytes(cfi);
        cfi_index_scan(&cfi->debug_frame, 0, cfi->debug_frame.section.debug_frame.size);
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

bool cfi_find(struct cfi *cfi, uint64_t elf_vaddr, unsigned register_count, struct cfi_row *row)
{
    if (read_row(eh_frame(cfi), elf_vaddr, register_count, row))
        return true;
    if (!read_row(debug_frame(cfi), elf_vaddr, register_count, row))
        return false;
    row->is_from_debug_frame = true;
    return true;
}
