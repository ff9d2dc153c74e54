#include "converters/writer.h"

extern const struct writer folded_writer;

const struct writer *const writers[] = {
    &folded_writer,
    NULL,
};
