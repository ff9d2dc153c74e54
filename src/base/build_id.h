/* The GNU build id, which ties a recording to the exact binaries that ran. */
#pragma once

#include "base/cursor.h"

/* perf keeps no more than this of an id. */
enum { BUILD_ID_MAX_SIZE = 20 };

struct build_id {
    uint8_t bytes[BUILD_ID_MAX_SIZE]; /* zero past `size` */
    uint8_t size;                     /* 0: there is none */
};

struct build_id_text {
    char hex[2 * BUILD_ID_MAX_SIZE + 1];
};

struct build_id build_id_from(struct bytes bytes);
/* Empty if it is not hexadecimal. */
struct build_id build_id_parse(const char *hex);
struct build_id_text build_id_format(const struct build_id *id);

/* Sizes are not compared, because old versions of perf pad every id to the full size. */
bool build_id_equal(const struct build_id *a, const struct build_id *b);
