/* The loadable segments of an ELF file, which relate its file offsets to its addresses. */
#pragma once

#include "binary/elf/elf_file.h"

struct segment {
    uint64_t file_offset, elf_vaddr, size;
    bool is_executable, is_writable;
};

/* Segments of code come first. A zeroed vector is empty. */
typedef VECTOR(struct segment) segment_vector;

void segments_read(segment_vector *segments, const struct elf_file *image);

/* The layout that the image of a debug file has if its linker left no gaps, as none of the usual ones does.
 */
void segments_infer(segment_vector *segments, const struct elf_file *debug_file);

const struct segment *segments_at_offset(const segment_vector *segments, uint64_t file_offset);
const struct segment *segments_at_vaddr(const segment_vector *segments, uint64_t elf_vaddr);

/* The image's bytes from this address to the end of its segment. */
struct bytes segments_bytes(const segment_vector *segments, const struct elf_file *image, uint64_t elf_vaddr);
