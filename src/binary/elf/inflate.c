#include "binary/elf/inflate.h"

#include <zlib.h>
#include <zstd.h>

#include "base/text.h"

enum {
    COMPRESSION_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which glibc names from 2.37 */
    /* The most that deflate can reach. A header that claims more is taken to be damaged. */
    HIGHEST_COMPRESSION_RATIO = 1032,
};

static bool append_inflated(byte_vector *out, struct bytes packed, const GElf_Chdr *header)
{
    if (!header->ch_size || header->ch_size / HIGHEST_COMPRESSION_RATIO > packed.size ||
        header->ch_size > SIZE_MAX / 4)
        return false;
    /* The size comes from the file, so failing to get it must not end the program. */
    uLongf size = header->ch_size;
    uint8_t *room = realloc(out->items, out->count + size);
    if (!room)
        return false;
    *out = (byte_vector){room, out->count, out->count + size};
    room += out->count;
    const bool is_whole = header->ch_type == COMPRESSION_ZSTD
                              ? ZSTD_decompress(room, size, packed.data, packed.size) == size
                              : header->ch_type == ELFCOMPRESS_ZLIB &&
                                    uncompress(room, &size, packed.data, packed.size) == Z_OK &&
                                    size == header->ch_size;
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
