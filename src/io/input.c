#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "base/text.h"
#include "io/file.h"
#include <zstd_errors.h>

enum { RAW_BYTES = 1 << 17, GZIP_WRAPPER = 15 + 16, PIPE_BYTES = 1 << 20 };

struct input {
    int fd;
    struct stat status;
    uint64_t raw_total, content_total; /* bytes read from `fd`, and what they came to */
    enum { PLAIN, GZIP, ZSTD } coding;
    z_stream gzip;
    ZSTD_DStream *zstd;
    bool inside_frame; /* the compressed stream may not end here */
    struct error failure;
    struct bytes mapping;
    struct workers *workers; /* or NULL */
    struct task eviction;
    struct bytes evicted;
    bool is_spooled; /* `fd` is our own copy of the rest of a pipe */

    uint8_t peeked[INPUT_PEEK_TEXT_BYTES];
    size_t peeked_size, peeked_used;
    uint8_t raw[RAW_BYTES];
    size_t raw_size, raw_used;
};

static size_t read_some(struct input *input, void *buffer, size_t size)
{
    ssize_t got;
    do
        got = read(input->fd, buffer, size);
    while (got < 0 && errno == EINTR);
    if (got < 0)
        error_format(&input->failure, "%s", strerror(errno));
    input->raw_total += (size_t)MAX(got, 0);
    return (size_t)MAX(got, 0);
}

/* Each of these steps consumes what it can of `raw` and returns how much it produced. */

static size_t step_plain(struct input *input, uint8_t *buffer, size_t size)
{
    size = MIN(size, input->raw_size - input->raw_used);
    memcpy(buffer, input->raw + input->raw_used, size);
    input->raw_used += size;
    return size;
}

static size_t step_gzip(struct input *input, uint8_t *buffer, size_t size)
{
    z_stream *stream = &input->gzip;
    stream->next_in = input->raw + input->raw_used;
    stream->avail_in = (uInt)(input->raw_size - input->raw_used);
    stream->next_out = buffer;
    stream->avail_out = (uInt)MIN(size, UINT32_MAX);
    const int status = inflate(stream, Z_NO_FLUSH);
    input->raw_used = input->raw_size - stream->avail_in;
    if (status == Z_MEM_ERROR)
        memory_exhausted();
    if (status == Z_OK || status == Z_STREAM_END)
        input->inside_frame = status == Z_OK;
    else if (status != Z_BUF_ERROR)
        error_format(&input->failure, "its gzip compression is damaged (%s)",
                     stream->msg ? stream->msg : "?");
    if (status == Z_STREAM_END)
        inflateReset(stream); /* members may be concatenated */
    return (size_t)(stream->next_out - buffer);
}

static size_t step_zstd(struct input *input, void *buffer, size_t size)
{
    ZSTD_inBuffer in = {input->raw, input->raw_size, input->raw_used};
    ZSTD_outBuffer out = {buffer, size, 0};
    const size_t status = ZSTD_decompressStream(input->zstd, &out, &in);
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
        memory_exhausted();
    if (ZSTD_isError(status))
        error_format(&input->failure, "its zstd compression is damaged (%s)", ZSTD_getErrorName(status));
    else if (in.pos != input->raw_used || out.pos)
        input->inside_frame = status != 0;
    input->raw_used = in.pos;
    return out.pos;
}

/* Waits for `least` bytes, and takes up to `size`. */
static size_t read_content(struct input *input, uint8_t *buffer, size_t least, size_t size)
{
    size_t done = 0;
    while (done < least && !input_failure(input)) {
        const size_t produced = input->coding == GZIP   ? step_gzip(input, buffer + done, size - done)
                                : input->coding == ZSTD ? step_zstd(input, buffer + done, size - done)
                                                        : step_plain(input, buffer + done, size - done);
        done += produced;
        input->content_total += produced;
        if (input_is_over_limit(input))
            error_format(&input->failure, INPUT_BOMB_MESSAGE);
        if (produced || input->raw_used < input->raw_size)
            continue;
        size_t got;
        if (input->coding == PLAIN) {
            done += got = read_some(input, buffer + done, size - done);
        } else {
            input->raw_size = got = read_some(input, input->raw, sizeof input->raw);
            input->raw_used = 0;
        }
        if (got == 0 && input->inside_frame && !input_failure(input))
            error_format(&input->failure, "its compressed data is cut short");
        if (got == 0)
            break;
    }
    return done;
}

static void start_zstd(struct input *input)
{
    input->coding = ZSTD;
    if (!(input->zstd = ZSTD_createDStream()))
        memory_exhausted();
}

static void detect_coding(struct input *input)
{
    for (size_t got = 1; got && input->raw_size < 4; input->raw_size += got)
        got = read_some(input, input->raw + input->raw_size, INPUT_PEEK_BYTES);
    if (memcmp(input->raw, "\x1f\x8b", 2) == 0) {
        input->coding = GZIP;
        if (inflateInit2(&input->gzip, GZIP_WRAPPER) != Z_OK)
            memory_exhausted();
    } else if (memcmp(input->raw, "\x28\xb5\x2f\xfd", 4) == 0 ||
               memcmp(input->raw, "\x50\x2a\x4d\x18", 4) == 0) {
        /* The second is a skippable frame, with which the parallel compressor begins. */
        start_zstd(input);
    }
}

static void fill_peek(struct input *input, size_t size)
{
    const size_t more = size - input->peeked_size;
    input->peeked_size += read_content(input, input->peeked + input->peeked_size, more, more);
}

/* Every entry of a pprof file has one of these bytes near its start, as the tag of a field. */
bool input_is_text(struct bytes start)
{
    static const char binary[] = {0x00, 0x08, 0x10, 0x12};
    for (size_t index = 0; index < sizeof binary; index++)
        if (memchr(start.data, binary[index], MIN(start.size, INPUT_PEEK_BYTES)))
            return false;
    return true;
}

struct input *input_open(const char *path, struct error *error)
{
    struct input *input = memory_new(1, sizeof *input);
    input->fd = text_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (input->fd < 0 || fstat(input->fd, &input->status) != 0) {
        error_format(&input->failure, "%s", strerror(errno));
    } else {
        /* A recorder that has to wait for us loses samples. */
        if (S_ISFIFO(input->status.st_mode))
            fcntl(input->fd, F_SETPIPE_SZ, PIPE_BYTES);
        detect_coding(input);
        fill_peek(input, INPUT_PEEK_BYTES);
        if (input->peeked_size == INPUT_PEEK_BYTES && input_is_text(input_peek(input)))
            fill_peek(input, INPUT_PEEK_TEXT_BYTES);
    }
    if (input->peeked_size == 0 && input_failure(input)) {
        *error = input->failure;
        input_free(input);
        return NULL;
    }
    return input;
}

void input_free(struct input *input)
{
    if (!input)
        return;
    task_cancel(input->workers, &input->eviction);
    if (input->mapping.size)
        munmap((void *)input->mapping.data, input->mapping.size);
    if (input->coding == GZIP)
        inflateEnd(&input->gzip);
    ZSTD_freeDStream(input->zstd);
    if (input->fd >= 0)
        close(input->fd);
    free(input);
}

struct bytes input_peek(struct input *input)
{
    return (struct bytes){input->peeked, input->peeked_size};
}

static size_t read_at_least(struct input *input, uint8_t *buffer, size_t least, size_t size)
{
    const size_t early = MIN(size, input->peeked_size - input->peeked_used);
    memcpy(buffer, input->peeked + input->peeked_used, early);
    input->peeked_used += early;
    return early + read_content(input, buffer + early, least - MIN(least, early), size - early);
}

size_t input_read(struct input *input, void *buffer, size_t size)
{
    return read_at_least(input, buffer, size, size);
}

size_t input_read_some(struct input *input, void *buffer, size_t size)
{
    return read_at_least(input, buffer, MIN(size, 1), size);
}

const char *input_failure(const struct input *input)
{
    return input->failure.message[0] ? input->failure.message : NULL;
}

bool input_is_over_limit(const struct input *input)
{
    return !input->is_spooled && input_is_bomb(input->raw_total, input->content_total);
}

bool input_is_plain_file(const struct input *input)
{
    return input->coding == PLAIN && S_ISREG(input->status.st_mode);
}

static bool write_whole(int fd, const void *bytes, size_t size)
{
    errno = ENOSPC; /* what a short write means */
    return write(fd, bytes, size) == (ssize_t)size;
}

/* Copied stacks are much alike, so a frame of zstd for each block takes a small part of the room. */
static bool spool(struct input *input, int fd)
{
    const size_t bound = ZSTD_compressBound(PIPE_BYTES);
    AUTO_FREE uint8_t *block = memory_resize(NULL, PIPE_BYTES, 1), *packed = memory_resize(NULL, bound, 1);
    for (size_t got; (got = input_read(input, block, PIPE_BYTES)) > 0;) {
        const size_t size = ZSTD_compress(packed, bound, block, got, 1);
        if (ZSTD_isError(size))
            memory_exhausted();
        if (!write_whole(fd, packed, size))
            return false;
    }
    return lseek(fd, 0, SEEK_SET) == 0;
}

void input_await_end(struct input *input)
{
    if (input->coding != PLAIN || S_ISREG(input->status.st_mode))
        return;
    const int fd = file_open_temporary();
    shortage_check();
    if (fd < 0)
        return;
    if (!spool(input, fd))
        error_format(&input->failure, "its end could not be kept in a temporary file (%s; set TMPDIR)",
                     strerror(errno));
    close(input->fd);
    input->fd = fd;
    input->is_spooled = true;
    start_zstd(input);
}

static bool map_descriptor(struct input *input, int fd, uint64_t size, struct error *error)
{
    void *data = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : NULL;
    if (data == MAP_FAILED)
        return FAIL(error, "cannot map it into memory: %s", strerror(errno));
    input->mapping = (struct bytes){data, size};
    return true;
}

static bool copy_and_map(struct input *input, int fd, uint64_t limit, struct error *error)
{
    AUTO_FREE uint8_t *buffer = memory_new(RAW_BYTES, 1);
    uint64_t size = 0;
    for (size_t got; (got = input_read(input, buffer, RAW_BYTES)) > 0; size += got) {
        if (size + got > limit)
            return FAIL(error, "it unpacks to more than the limit of %" PRIu64 " MiB", limit >> 20);
        if (!write_whole(fd, buffer, got))
            return FAIL(error, "cannot unpack it into a temporary file: %s; set TMPDIR", strerror(errno));
    }
    return input_is_over_limit(input) ? FAIL(error, INPUT_BOMB_MESSAGE)
                                      : map_descriptor(input, fd, size, error);
}

bool input_map(struct input *input, uint64_t limit, struct bytes *content, struct error *error)
{
    bool mapped;
    if (input_is_plain_file(input)) {
        mapped = map_descriptor(input, input->fd, (uint64_t)input->status.st_size, error);
    } else {
        const int fd = file_open_temporary();
        if (fd < 0)
            return FAIL(error, "cannot create a temporary file to unpack it: %s; set TMPDIR",
                        strerror(errno));

        mapped = copy_and_map(input, fd, limit, error);
        close(fd);
    }
    *content = input->mapping;
    return mapped;
}

static void evict(void *argument)
{
    const struct bytes *pages = argument;
    madvise((void *)pages->data, pages->size, MADV_DONTNEED);
}

void input_evict_on(struct input *input, struct workers *workers)
{
    input->workers = workers;
}

void input_evict(struct input *input, struct bytes part)
{
    /* A fault maps a whole block of pages, so those around the part may be there on its account. */
    const uintptr_t mapping = (uintptr_t)input->mapping.data, at = (uintptr_t)part.data;
    const size_t start = MAX(at & -INPUT_BLOCK_BYTES, mapping) - mapping;
    const size_t end =
        MIN(((at + part.size + INPUT_BLOCK_BYTES - 1) & -INPUT_BLOCK_BYTES) - mapping, input->mapping.size);
    task_join(input->workers, &input->eviction);
    input->evicted = (struct bytes){input->mapping.data + start, end - start};
    task_start(input->workers, &input->eviction, evict, &input->evicted);
}

int64_t input_modified_ns(const struct input *input)
{
    return S_ISREG(input->status.st_mode) ? file_time_ns(input->status.st_mtim) : 0;
}
