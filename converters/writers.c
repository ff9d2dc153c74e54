#include "converters/writer.h"

const struct writer *const writers[] = {
    NULL,
};
