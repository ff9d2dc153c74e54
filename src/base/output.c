#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/gzip.h"
#include "base/text.h"

enum { BUFFER_BYTES = 1 << 18, MOST_LINKS = 40 };

struct output {
    char *name;               /* for messages */
    char *target, *temporary; /* NULL when written in place */
    int fd, first_errno;
    struct gzip *gzip;
    size_t used;
    uint8_t buffer[BUFFER_BYTES];
};

static void write_through(void *context, struct bytes bytes)
{
    struct output *output = context;
    while (bytes.size && !output->first_errno) {
        const ssize_t written = write(output->fd, bytes.data, bytes.size);
        if (written >= 0)
            bytes = (struct bytes){bytes.data + written, bytes.size - (size_t)written};
        else if (errno != EINTR)
            output->first_errno = errno;
    }
}

static void flush(struct output *output)
{
    const struct bytes bytes = {output->buffer, output->used};
    if (output->gzip && !output->first_errno)
        gzip_add_block(output->gzip, bytes);
    else
        write_through(output, bytes);
    output->used = 0;
}

/* Renaming onto a symbolic link would replace the link, even one whose file does not exist yet. */
static char *follow_links(const char *path)
{
    char *current = string_format("%s", path);
    char link[PATH_MAX];
    ssize_t length;
    for (int i = 0; i < MOST_LINKS && (length = readlink(current, link, sizeof link)) > 0; i++) {
        AUTO_FREE char *directory = path_directory(current);
        free(current);
        current = link[0] == '/' ? string_copy(link, (size_t)length)
                                 : string_format("%s/%.*s", directory, (int)length, link);
    }
    return current;
}

static mode_t new_file_mode(void)
{
    const mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static int open_beside(struct output *output, const char *path, mode_t mode)
{
    output->target = follow_links(path);
    AUTO_FREE char *directory = path_directory(output->target);
    char *temporary = string_format("%s/.perfconv-XXXXXX", directory);
    const int fd = mkostemp(temporary, O_CLOEXEC);
    if (fd < 0) {
        free(temporary);
        return -1;
    }
    output->temporary = temporary;
    fchmod(fd, mode);
    return fd;
}

static int open_target(struct output *output, const char *path, bool in_place)
{
    if (text_equal(path, "-") || text_equal(path, "/dev/stdout"))
        return dup(STDOUT_FILENO);
    if (text_equal(path, "/dev/stderr"))
        return dup(STDERR_FILENO);
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (in_place || (exists && !S_ISREG(status.st_mode)) || text_starts_with(path, "/dev/fd/"))
        return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return open_beside(output, path, exists ? status.st_mode & 0777 : new_file_mode());
}

static bool fail_with(const struct output *output, int cause, struct error *error)
{
    return FAIL(error, "cannot write %s: %s", output->name, strerror(cause));
}

struct output *output_open(const char *path, struct output_options options, struct error *error)
{
    struct output *output = memory_new(1, sizeof *output);
    output->name = string_format("%s", text_equal(path, "-") ? "standard output" : path);
    output->fd = open_target(output, path, options.in_place);
    if (output->fd < 0) {
        fail_with(output, errno, error);
        output_free(output);
        return NULL;
    }
    if (options.gzip)
        output->gzip = gzip_new(options.workers, write_through, output);
    return output;
}

const char *output_temporary_path(const struct output *output)
{
    return output->temporary;
}

void output_write(struct output *output, const void *data, size_t size)
{
    for (const uint8_t *rest = data; size;) {
        if (output->used == BUFFER_BYTES)
            flush(output);
        const size_t part = MIN(size, BUFFER_BYTES - output->used);
        memcpy(output->buffer + output->used, rest, part);
        output->used += part;
        rest += part;
        size -= part;
    }
}

void output_text(struct output *output, const char *text)
{
    output_write(output, text, strlen(text));
}

/* Traces hold millions of numbers, and printf would be most of their cost. */
void output_u64(struct output *output, uint64_t value)
{
    char digits[20];
    size_t start = sizeof digits;
    do
        digits[--start] = (char)('0' + value % 10);
    while (value /= 10);
    output_write(output, digits + start, sizeof digits - start);
}

void output_format(struct output *output, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = string_vformat(format, arguments);
    va_end(arguments);
    output_text(output, text);
}

void output_json_string(struct output *output, const char *text)
{
    AUTO_FREE char *escaped = text_escape(text, TEXT_JSON);
    output_text(output, "\"");
    output_text(output, escaped);
    output_text(output, "\"");
}

bool output_finish(struct output *output, struct error *error)
{
    flush(output);
    if (output->gzip)
        gzip_finish(output->gzip);
    if (close(output->fd) != 0 && !output->first_errno)
        output->first_errno = errno;
    output->fd = -1;
    return !output->first_errno || fail_with(output, output->first_errno, error);
}

bool output_commit(struct output *output, struct error *error)
{
    if (output->temporary && rename(output->temporary, output->target) != 0)
        return fail_with(output, errno, error);
    free(output->temporary);
    output->temporary = NULL;
    return true;
}

void output_free(struct output *output)
{
    if (!output)
        return;
    gzip_free(output->gzip);
    if (output->fd >= 0)
        close(output->fd);
    if (output->temporary)
        unlink(output->temporary);
    free(output->temporary);
    free(output->target);
    free(output->name);
    free(output);
}
