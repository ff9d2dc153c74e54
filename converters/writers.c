#include "converters/writer.h"

extern const struct writer folded_writer;
extern const struct writer chrome_writer;
extern const struct writer speedscope_writer;
extern const struct writer pprof_writer;

const struct writer *const writers[] = {
    &pprof_writer, &folded_writer, &chrome_writer, &speedscope_writer, NULL,
};
