#include "binary/kernel/match.h"

#include <elf.h>

#include "io/file.h"

/* Old versions of perf stretch the map to the first module, or to the end of memory. */
enum { LARGEST_KERNEL_BYTES = 256 << 20 };

enum kernel_fit kernel_fit(const struct kernel_identity *identity, struct kernel_landmarks landmarks)
{
    if (!landmarks.reference)
        return KERNEL_DIFFERS;
    if (!identity->reference_addr || !identity->map_size || identity->map_size > LARGEST_KERNEL_BYTES)
        return KERNEL_FIT_UNKNOWN;
    /* perf ends the map at _etext, and in newer versions at _edata if the kernel lists it. */
    const uint64_t end = landmarks.reference + identity->map_size;
    /* A map far longer than the text ends at _edata, which a list of functions alone cannot confirm. */
    const uint64_t text_size = landmarks.text_end - landmarks.reference;
    if (landmarks.text_end && !landmarks.data_end && identity->map_size > text_size + text_size / 2)
        return KERNEL_FIT_UNKNOWN;
    return end == landmarks.text_end || end == landmarks.data_end ? KERNEL_FITS : KERNEL_DIFFERS;
}

static struct bytes take_padded(struct cursor *notes, uint32_t size)
{
    const struct bytes bytes = cursor_bytes(notes, size);
    cursor_skip(notes, -size % sizeof(uint32_t));
    return bytes;
}

struct build_id running_kernel_build_id(void)
{
    AUTO_FREE char_vector content = {0};
    struct build_id id = {0};
    if (file_read_text("/sys/kernel/notes", &content)) {
        struct cursor notes =
            cursor_over((struct bytes){(const uint8_t *)content.items, content.count}, false);
        while (notes.left && !id.size) {
            const uint32_t owner_size = cursor_u32(&notes), size = cursor_u32(&notes),
                           type = cursor_u32(&notes);
            const struct bytes owner = take_padded(&notes, owner_size), value = take_padded(&notes, size);
            if (type == NT_GNU_BUILD_ID && owner.size == sizeof ELF_NOTE_GNU &&
                memcmp(owner.data, ELF_NOTE_GNU, owner.size) == 0)
                id = build_id_from(value);
        }
    }
    return id;
}
