#include "binary/elf/inflate.h"

#include <zlib.h>
#include <zstd.h>

#include "binary/elf/elf_file.h"

enum {
    COMPRESSION_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which glibc names from 2.37 */
    /* The most that deflate can reach. A header that claims more is taken to be damaged. */
    HIGHEST_COMPRESSION_RATIO = 1032,
};

static bool inflate_into(byte_vector *out, struct bytes packed, const GElf_Chdr *header)
{
    /* The size comes from the file, so failing to get it must not end the program. */
    if (header->ch_size / HIGHEST_COMPRESSION_RATIO > packed.size || header->ch_size > SIZE_MAX / 2 ||
        !(out->items = malloc(header->ch_size)))
        return false;
    uLongf size = out->count = out->capacity = header->ch_size;
    if (header->ch_type == COMPRESSION_ZSTD)
        return ZSTD_decompress(out->items, size, packed.data, packed.size) == size;
    return header->ch_type == ELFCOMPRESS_ZLIB &&
           uncompress(out->items, &size, packed.data, packed.size) == Z_OK && size == out->count;
}

bool inflate_section(Elf *elf, Elf_Scn *section, byte_vector *out)
{
    GElf_Chdr header;
    if (!gelf_getchdr(section, &header))
        return false;
    struct cursor packed = cursor_over(elf_section_bytes(section), false);
    cursor_skip(&packed, gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT));
    if (inflate_into(out, cursor_bytes(&packed, packed.left), &header))
        return true;
    vector_free(out);
    return false;
}
