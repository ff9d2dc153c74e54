#include "io/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <limits.h>
#include <stdio.h>

enum { READ_BYTES = 1 << 16 };

/* Some files under /proc call themselves regular and never end. */
#define LARGEST_TEXT_BYTES ((size_t)1 << 31)

bool file_is_regular(const char *path)
{
    shortage_check();
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

int file_open_regular(const char *path)
{
    const int fd = file_is_regular(path) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    shortage_check();
    return fd;
}

bool file_read_text(const char *path, char_vector *text)
{
    const int fd = file_open_regular(path);
    if (fd < 0)
        return false;
    struct stat status;
    if (fstat(fd, &status) == 0 && (uint64_t)status.st_size < LARGEST_TEXT_BYTES) {
        vector_reserve(text, (size_t)status.st_size + READ_BYTES + 1);
        memory_expect_filling(text->items + text->count, (size_t)status.st_size);
    }
    ssize_t got;
    do {
        vector_reserve(text, READ_BYTES + 1);
        got = read(fd, text->items + text->count, text->capacity - text->count - 1);
        text->count += got > 0 ? (size_t)got : 0;
    } while (got > 0 && text->count < LARGEST_TEXT_BYTES);
    text->items[text->count] = '\0';
    close(fd);
    return got == 0;
}

const char *path_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_directory(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? string_copy(path, MAX((size_t)(slash - path), 1)) : string_copy(".", 1);
}

int file_open_temporary(void)
{
    const char *directory = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/perfconv-XXXXXX", directory && *directory ? directory : "/tmp");
    const int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    return fd;
}
