#include "base/build_id.h"

#include "base/line_words.h"

struct build_id build_id_from(struct bytes bytes)
{
    struct build_id id = {0};
    const struct build_id none = {0};
    const size_t size = MIN(bytes.size, sizeof id.bytes);
    if (size)
        memcpy(id.bytes, bytes.data, size);
    id.size = build_id_equal(&id, &none) ? 0 : (uint8_t)size;
    return id;
}

struct build_id_text build_id_format(const struct build_id *id)
{
    /* Every mmap record comes through here, and printf would be most of its cost. */
    struct build_id_text text = {""};
    for (size_t i = 0; i < 2 * (size_t)id->size; i++)
        text.hex[i] = "0123456789abcdef"[i % 2 ? id->bytes[i / 2] % 16 : id->bytes[i / 2] / 16];
    return text;
}

bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

struct build_id build_id_parse(const char *hex)
{
    struct build_id id = {0};
    for (; *hex && id.size < BUILD_ID_MAX_SIZE; hex += 2) {
        if (hex_digit_value(hex[0]) < 0 || hex_digit_value(hex[1]) < 0)
            return (struct build_id){0};
        id.bytes[id.size++] = (uint8_t)(hex_digit_value(hex[0]) << 4 | hex_digit_value(hex[1]));
    }
    return id;
}
