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

struct packed_section section_packed(Elf *elf, const struct elf_section *section)
{
    if (text_starts_with(section->name, ".zdebug_") && elf_compress_gnu(section->handle, 0, 0) != 1)
        return (struct packed_section){0};
    const struct bytes whole = elf_section_bytes(section->handle);
    if (!(section->header.sh_flags & SHF_COMPRESSED))
        return (struct packed_section){whole, .size = whole.size};
    struct cursor content = cursor_over(whole, false);
    cursor_skip(&content, gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT));
    GElf_Chdr header;
    if (!gelf_getchdr(section->handle, &header) ||
        (header.ch_type != ELFCOMPRESS_ZLIB && header.ch_type != COMPRESSION_ZSTD) ||
        header.ch_size / HIGHEST_COMPRESSION_RATIO > content.left || header.ch_size > SIZE_MAX / 16)
        return (struct packed_section){0};
    return (struct packed_section){cursor_bytes(&content, content.left), header.ch_type, header.ch_size};
}

bool section_inflate(struct packed_section packed, uint8_t *room)
{
    if (!packed.size)
        return false;
    if (packed.method == COMPRESSION_ZSTD)
        return ZSTD_decompress(room, packed.size, packed.bytes.data, packed.bytes.size) == packed.size;
    if (packed.method == ELFCOMPRESS_ZLIB)
        return inflate_exactly(packed.bytes, room, packed.size);
    memcpy(room, packed.bytes.data, packed.size);
    return true;
}
