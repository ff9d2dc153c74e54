/* The loadable segments of an ELF file, which relate its file offsets to its addresses. */
#pragma once

#include "binary/elf/elf_file.h"

struct segment {
    uint64_t file_offset, elf_vaddr, size;
};

/* Segments of code come first. A zeroed layout is empty. */
typedef VECTOR(struct segment) layout;

void layout_read(layout *segments, const struct elf_file *image);

/* The layout that the image of a debug file has if its linker left no gaps, as none of the usual ones does.
 */
void layout_infer(layout *segments, const struct elf_file *debug_file);

const struct segment *layout_at_offset(const layout *segments, uint64_t file_offset);
const struct segment *layout_at_vaddr(const layout *segments, uint64_t elf_vaddr);
