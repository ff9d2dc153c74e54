#include "binary/elf/segments.h"

/* Look-ups are linear. Real files have under ten, and Linux runs no program with many more than this. */
enum { MOST_PROGRAM_HEADERS = 1200 };

static bool next_segment(const struct elf_file *file, int *index, GElf_Phdr *header)
{
    while (*index < MOST_PROGRAM_HEADERS && gelf_getphdr(file->elf, (*index)++, header))
        if (header->p_type == PT_LOAD)
            return true;
    return false;
}

static void add_segments(segment_vector *segments, const struct elf_file *image, uint32_t execute_flag)
{
    GElf_Phdr header;
    for (int index = 0; next_segment(image, &index, &header);)
        if ((header.p_flags & PF_X) == execute_flag)
            vector_push(segments, (struct segment){header.p_offset, header.p_vaddr, header.p_filesz,
                                                   header.p_flags & PF_X, header.p_flags & PF_W});
}

void segments_read(segment_vector *segments, const struct elf_file *image)
{
    add_segments(segments, image, PF_X);
    add_segments(segments, image, 0);
}

/* objcopy rewrites the offsets of a debug file, but keeps addresses, sizes in memory and alignments. */
void segments_infer(segment_vector *segments, const struct elf_file *debug_file)
{
    GElf_Phdr header;
    uint64_t file_offset = 0;
    /* How much of a writable segment was in the file is lost, and with it the offset of all that follows. */
    for (int index = 0; next_segment(debug_file, &index, &header) && !(header.p_flags & PF_W);) {
        file_offset += (header.p_vaddr - file_offset) % MAX(header.p_align, 1);
        if (header.p_flags & PF_X)
            vector_push(segments, (struct segment){file_offset, header.p_vaddr, header.p_memsz, true});
        file_offset += header.p_memsz;
    }
}

const struct segment *segments_at_offset(const segment_vector *segments, uint64_t file_offset)
{
    vector_each (segment, segments)
        if (file_offset - segment->file_offset < segment->size)
            return segment;
    return NULL;
}

const struct segment *segments_at_vaddr(const segment_vector *segments, uint64_t elf_vaddr)
{
    vector_each (segment, segments)
        if (elf_vaddr - segment->elf_vaddr < segment->size)
            return segment;
    return NULL;
}

struct bytes segments_bytes(const segment_vector *segments, const struct elf_file *image, uint64_t elf_vaddr)
{
    const struct segment *segment = segments_at_vaddr(segments, elf_vaddr);
    if (!segment)
        return (struct bytes){0};
    struct cursor code =
        cursor_slice(cursor_over(image->contents, false), segment->file_offset, segment->size);
    cursor_skip(&code, elf_vaddr - segment->elf_vaddr);
    return cursor_bytes(&code, code.left);
}
