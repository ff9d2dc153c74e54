#include "binary/find/tarball.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "binary/find/on_demand.h"
#include "io/file.h"
#include "io/input.h"

#define LIBRARY_NAME "libarchive.so.13"

enum { BLOCK_BYTES = 1 << 16 };

struct unpacker {
    void *library;
    struct archive *archive;
    int fd;
    uint64_t size;
    struct error *error;
};

#define CALL(unpacker, name) LIBRARY_FUNCTION((unpacker)->library, name)

static bool fail_to_read(const struct unpacker *unpacker)
{
    const char *cause = CALL(unpacker, archive_error_string)(unpacker->archive);
    return FAIL(unpacker->error, "it is neither a directory nor a whole tarball: %s",
                cause ? cause : "it is damaged");
}

static bool copy_member(struct unpacker *unpacker)
{
    AUTO_FREE char *block = memory_new(BLOCK_BYTES, 1);
    for (la_ssize_t got; (got = CALL(unpacker, archive_read_data)(unpacker->archive, block, BLOCK_BYTES));) {
        if (got < 0)
            return fail_to_read(unpacker);
        unpacker->size += (uint64_t)got;
        if (input_is_bomb((uint64_t)CALL(unpacker, archive_filter_bytes)(unpacker->archive, -1),
                          unpacker->size))
            return FAIL(unpacker->error, "it unpacks to more than the limit of %d times its size",
                        INPUT_MOST_UNPACK_RATIO);
        errno = ENOSPC; /* what a short write means */
        if (write(unpacker->fd, block, (size_t)got) != got)
            return FAIL(unpacker->error, "cannot unpack it into a temporary file: %s; set TMPDIR",
                        strerror(errno));
    }
    return true;
}

static bool copy_members(struct unpacker *unpacker, struct tarball *tarball, const char *path)
{
    CALL(unpacker, archive_read_support_filter_all)(unpacker->archive);
    CALL(unpacker, archive_read_support_format_tar)(unpacker->archive);
    if (CALL(unpacker, archive_read_open_filename)(unpacker->archive, path, BLOCK_BYTES) != ARCHIVE_OK)
        return fail_to_read(unpacker);
    struct archive_entry *entry;
    for (int status;
         (status = CALL(unpacker, archive_read_next_header)(unpacker->archive, &entry)) != ARCHIVE_EOF;) {
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            return fail_to_read(unpacker);
        const uint64_t offset = unpacker->size;
        const char *name = CALL(unpacker, archive_entry_pathname)(entry);
        if (!copy_member(unpacker))
            return false;
        if (unpacker->size > offset)
            vector_push(&tarball->members,
                        (struct tar_member){arena_format(&tarball->arena, "%s:%s", path, name ? name : ""),
                                            offset, unpacker->size - offset});
    }
    void *mapped =
        unpacker->size ? mmap(NULL, unpacker->size, PROT_READ, MAP_PRIVATE, unpacker->fd, 0) : NULL;
    if (mapped == MAP_FAILED)
        return FAIL(unpacker->error, "cannot map what it unpacks to: %s", strerror(errno));
    tarball->contents = (struct bytes){mapped, unpacker->size};
    return true;
}

bool tarball_unpack(struct tarball *tarball, const char *path, struct error *error)
{
    struct unpacker unpacker = {.library = library_load(LIBRARY_NAME), .error = error};
    if (!unpacker.library)
        return FAIL(error, "reading a tarball needs " LIBRARY_NAME
                           ", and a build that is not static; or pass the unpacked directory");
    unpacker.fd = file_open_temporary();
    if (unpacker.fd < 0)
        return FAIL(error, "cannot create a temporary file to unpack it: %s; set TMPDIR", strerror(errno));
    unpacker.archive = CALL(&unpacker, archive_read_new)();
    const bool ok = copy_members(&unpacker, tarball, path);
    CALL(&unpacker, archive_read_free)(unpacker.archive);
    close(unpacker.fd);
    return ok;
}

void tarball_free(struct tarball *tarball)
{
    if (tarball->contents.data)
        munmap((void *)tarball->contents.data, tarball->contents.size);
    vector_free(&tarball->members);
    arena_free(&tarball->arena);
}
