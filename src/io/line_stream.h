/* The lines of an input of any length, in a fixed amount of memory. */
#pragma once

#include "io/input.h"

enum { LINE_STREAM_MOST_BYTES = 4 << 20 }; /* of one line */

/* Zeroed but for `input`, it is ready. */
struct line_stream {
    struct input *input;
    uint64_t number;      /* of the line last given */
    uint64_t bytes_read;  /* so far, after unpacking */
    bool is_unterminated; /* that line was the last, and had no line end */
    bool is_too_long;     /* the stream stopped at the line after it */
    uint8_t *buffer;
    size_t start, end; /* what has been read and not yet given */
};

bool line_stream_refill(struct line_stream *stream, struct bytes *line);

/* The next line, without its LF, until the next call. False at the end, or see input_failure. */
static inline bool line_stream_next(struct line_stream *stream, struct bytes *line)
{
    const size_t left = stream->end - stream->start;
    const uint8_t *end = left ? memchr(stream->buffer + stream->start, '\n', left) : NULL;
    if (!end)
        return line_stream_refill(stream, line);
    *line = (struct bytes){stream->buffer + stream->start, (size_t)(end - stream->buffer) - stream->start};
    stream->start += line->size + 1;
    stream->number++;
    return true;
}

/* What follows the last line, as far as it has been read. Valid until the next line is asked for. */
static inline struct bytes line_stream_ahead(const struct line_stream *stream)
{
    return (struct bytes){stream->buffer + stream->start, stream->end - stream->start};
}

/* Passes over `count` whole lines of that, which take `size` bytes. */
static inline void line_stream_skip(struct line_stream *stream, size_t size, uint64_t count)
{
    stream->start += size;
    stream->number += count;
}

void line_stream_free(struct line_stream *stream);
