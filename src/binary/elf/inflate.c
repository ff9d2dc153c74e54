#include "binary/elf/inflate.h"

#include <libdeflate.h>
#include <zstd.h>

#include "base/text.h"

enum {
    COMPRESSION_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which glibc names from 2.37 */
    /* The most that deflate can reach. A header that claims more is taken to be damaged. */
    HIGHEST_COMPRESSION_RATIO = 1032,
};

static bool inflate_exactly(struct bytes packed, uint8_t *room, size_t size)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater)
        memory_exhausted();
    const bool is_whole = libdeflate_zlib_decompress(inflater, packed.data, packed.size, room, size, NULL) ==
                          LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return is_whole;
}

static bool append_inflated(byte_vector *out, struct bytes packed, const GElf_Chdr *header)
{
    const size_t size = header->ch_size;
    if (!size || header->ch_size / HIGHEST_COMPRESSION_RATIO > packed.size || header->ch_size > SIZE_MAX / 4)
        return false;
    vector_reserve(out, size);
    uint8_t *room = out->items + out->count;
    const bool is_whole = header->ch_type == COMPRESSION_ZSTD
                              ? ZSTD_decompress(room, size, packed.data, packed.size) == size
                              : header->ch_type == ELFCOMPRESS_ZLIB && inflate_exactly(packed, room, size);
    out->count += is_whole ? size : 0;
    return is_whole;
}

bool section_append_inflated(Elf *elf, const struct elf_section *section, byte_vector *out)
{
    if (text_starts_with(section->name, ".zdebug_") && elf_compress_gnu(section->handle, 0, 0) != 1)
        return false;
    struct cursor content = cursor_over(elf_section_bytes(section->handle), false);
    if (!(section->header.sh_flags & SHF_COMPRESSED)) {
        if (content.left)
            vector_append(out, content.at, content.left);
        return content.left;
    }
    GElf_Chdr header;
    cursor_skip(&content, gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT));
    return gelf_getchdr(section->handle, &header) &&
           append_inflated(out, cursor_bytes(&content, content.left), &header);
}
