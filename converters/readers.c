#include "converters/reader.h"

extern const struct reader perf_data_reader;
extern const struct reader pprof_reader;

static const struct reader *const readers[] = {&perf_data_reader, &pprof_reader};

const struct reader *reader_for(struct bytes start)
{
    const struct reader *const *reader = readers;
    while ((*reader)->recognises && !(*reader)->recognises(start))
        reader++;
    return *reader;
}
