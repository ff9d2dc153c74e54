#include "converters/reader.h"

extern const struct reader perf_data_reader;
extern const struct reader perf_script_reader;
extern const struct reader folded_reader;
extern const struct reader pprof_reader;

static const struct reader *const readers[] = {&perf_data_reader, &perf_script_reader, &folded_reader,
                                               &pprof_reader};

const struct reader *reader_for(struct bytes start)
{
    size_t i = 0;
    while (i + 1 < COUNT_OF(readers) && !readers[i]->recognises(start))
        i++;
    return readers[i];
}
