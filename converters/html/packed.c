#include "converters/html/packed.h"

#include "base/varint.h"

enum { BLOCK_BYTES = 512 * 1024 };

/* One to three bytes. */
static void write_base64_group(struct output *output, const uint8_t *bytes, size_t count)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint32_t bits = 0;
    for (size_t index = 0; index < count; index++)
        bits |= (uint32_t)bytes[index] << (16 - 8 * index);
    char text[] = "====";
    for (size_t index = 0; index <= count; index++)
        text[index] = digits[(bits >> (18 - 6 * index)) & 63];
    output_write(output, text, 4);
}

static void encode(void *context, struct bytes bytes)
{
    struct packed *packed = context;
    byte_vector *rest = &packed->unencoded;
    vector_append(rest, bytes.data, bytes.size);
    size_t done = 0;
    for (; done + 3 <= rest->count; done += 3)
        write_base64_group(packed->output, rest->items + done, 3);
    rest->count -= done;
    memmove(rest->items, rest->items + done, rest->count);
}

static void flush_block(struct packed *packed)
{
    if (packed->block.count)
        gzip_add_block(packed->gzip, (struct bytes){packed->block.items, packed->block.count});
    packed->block.count = 0;
}

void packed_start(struct packed *packed, struct output *output, struct workers *workers)
{
    *packed = (struct packed){.output = output};
    packed->gzip = gzip_new(workers, encode, packed);
}

void packed_add(struct packed *packed, uint64_t number)
{
    varint_append(&packed->block, number);
    if (packed->block.count >= BLOCK_BYTES)
        flush_block(packed);
}

void packed_finish(struct packed *packed)
{
    flush_block(packed);
    gzip_finish(packed->gzip);
    if (packed->unencoded.count)
        write_base64_group(packed->output, packed->unencoded.items, packed->unencoded.count);
    gzip_free(packed->gzip);
    vector_free(&packed->block);
    vector_free(&packed->unencoded);
}
