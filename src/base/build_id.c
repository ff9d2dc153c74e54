#include "base/build_id.h"

#include <stdio.h>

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
    struct build_id_text text = {""};
    for (size_t i = 0; i < id->size; i++)
        snprintf(text.hex + 2 * i, 3, "%02x", id->bytes[i]);
    return text;
}

bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}
