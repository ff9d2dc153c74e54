#include "binary/find/zip.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cursor.h"
#include "base/sort.h"
#include "io/file.h"

enum {
    LOCAL_SIGNATURE = 0x04034b50,
    CENTRAL_SIGNATURE = 0x02014b50,
    END_SIGNATURE = 0x06054b50,
    END_BYTES = 22,
    STORED = 0,
};

static struct cursor cursor_at(struct bytes zip, uint64_t offset)
{
    struct cursor cursor = cursor_over(zip, HOST_IS_BIG_ENDIAN);
    cursor_skip(&cursor, offset);
    return cursor;
}

/* The record that ends a zip is followed by a comment of up to 64 KiB. */
static struct cursor central_directory(struct bytes zip)
{
    for (size_t back = END_BYTES; back <= MIN(zip.size, END_BYTES + UINT16_MAX); back++) {
        struct cursor end = cursor_at(zip, zip.size - back);
        if (cursor_u32(&end) == END_SIGNATURE) {
            cursor_skip(&end, 12); /* disks, counts, and the directory's size */
            return cursor_at(zip, cursor_u32(&end));
        }
    }
    return (struct cursor){0};
}

/* The local header has an extra field of its own, which is where aligners put their padding. */
static uint64_t data_offset(struct bytes zip, uint64_t header_offset)
{
    struct cursor header = cursor_at(zip, header_offset);
    const bool is_header = cursor_u32(&header) == LOCAL_SIGNATURE;
    cursor_skip(&header, 22); /* from the version through the sizes */
    const uint16_t name_size = cursor_u16(&header), extra_size = cursor_u16(&header);
    cursor_skip(&header, name_size + extra_size);
    return is_header && !header.failed ? zip.size - header.left : 0;
}

static void list(struct bytes zip, zip_member_vector *members, struct arena *arena)
{
    for (struct cursor entry = central_directory(zip); cursor_u32(&entry) == CENTRAL_SIGNATURE;) {
        cursor_skip(&entry, 6); /* versions and flags */
        const uint16_t method = cursor_u16(&entry);
        cursor_skip(&entry, 12); /* time, checksum and packed size */
        const uint32_t size = cursor_u32(&entry);
        const uint16_t name_size = cursor_u16(&entry), extra_size = cursor_u16(&entry),
                       comment_size = cursor_u16(&entry);
        cursor_skip(&entry, 8); /* disk and attributes */
        const uint64_t offset = data_offset(zip, cursor_u32(&entry));
        const struct bytes name = cursor_bytes(&entry, name_size);
        cursor_skip(&entry, extra_size + comment_size);
        if (method == STORED && offset && size && name.size)
            vector_push(members, (struct zip_member){offset, size,
                                                     arena_copy(arena, (const char *)name.data, name.size)});
    }
    vector_sort_by_key(members);
}

void zip_list_stored(const char *path, zip_member_vector *members, struct arena *arena)
{
    const int fd = file_open_regular(path);
    if (fd < 0)
        return;
    struct stat status;
    char magic[2];
    const bool is_zip = fstat(fd, &status) == 0 && read(fd, magic, sizeof magic) == sizeof magic &&
                        memcmp(magic, "PK", sizeof magic) == 0;
    void *mapped = is_zip ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;
    close(fd);
    if (mapped != MAP_FAILED) {
        list((struct bytes){mapped, (size_t)status.st_size}, members, arena);
        munmap(mapped, (size_t)status.st_size);
    }
}
