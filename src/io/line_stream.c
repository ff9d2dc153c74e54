#include "io/line_stream.h"

#include "base/memory.h"

/* Small enough to be still in the cache when its lines are looked at. */
enum { BLOCK_BYTES = 1 << 17 };

bool line_stream_refill(struct line_stream *stream, struct bytes *line)
{
    if (!stream->buffer)
        stream->buffer = memory_resize(NULL, LINE_STREAM_MOST_BYTES + BLOCK_BYTES, 1);
    stream->end -= stream->start;
    memmove(stream->buffer, stream->buffer + stream->start, stream->end);
    stream->start = 0;

    const uint8_t *line_end = NULL;
    for (size_t got = 1; got && !line_end; stream->end += got) {
        if ((stream->is_too_long = stream->end > LINE_STREAM_MOST_BYTES))
            return false;
        got = input_read_some(stream->input, stream->buffer + stream->end, BLOCK_BYTES);
        line_end = memchr(stream->buffer + stream->end, '\n', got);
        stream->bytes_read += got;
    }
    if (!stream->end)
        return false;
    *line = (struct bytes){stream->buffer, line_end ? (size_t)(line_end - stream->buffer) : stream->end};
    stream->is_unterminated = !line_end;
    stream->start = line->size + (line_end != NULL);
    stream->number++;
    return true;
}

void line_stream_free(struct line_stream *stream)
{
    free(stream->buffer);
}
