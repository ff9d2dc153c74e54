#include "io/output.h"

#include <errno.h>
#include <unistd.h>

#include "base/memory.h"
#include "io/gzip.h"

enum { BUFFER_BYTES = 1 << 18 };

struct output {
    struct destination destination;
    int first_errno;
    struct gzip *gzip;
    size_t used;
    uint8_t buffer[BUFFER_BYTES];
};

static void write_through(void *context, struct bytes bytes)
{
    struct output *output = context;
    while (bytes.size && !output->first_errno) {
        const ssize_t written = write(output->destination.fd, bytes.data, bytes.size);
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

struct output *output_open(const char *path, struct output_options options, struct error *error)
{
    struct output *output = memory_new(1, sizeof *output);
    if (!destination_open(&output->destination, path, options.in_place, error)) {
        output_free(output);
        return NULL;
    }
    if (options.gzip)
        output->gzip = gzip_new(options.workers, write_through, output);
    return output;
}

struct destination *output_destination(struct output *output)
{
    return &output->destination;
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

bool output_finish(struct output *output, struct error *error)
{
    flush(output);
    if (output->gzip)
        gzip_finish(output->gzip);
    if (!destination_finish(&output->destination) && !output->first_errno)
        output->first_errno = errno;
    return !output->first_errno ||
           FAIL(error, "cannot write %s: %s", output->destination.name, strerror(output->first_errno));
}

void output_free(struct output *output)
{
    if (!output)
        return;
    gzip_free(output->gzip);
    destination_close(&output->destination);
    free(output);
}
