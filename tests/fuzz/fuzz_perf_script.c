/* The reader of perf script's text, and all that is done with what it accepts. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file(data, size), *paths[] = {path, path};
    if (fuzz_job((struct job){{paths, 1}}))
        fuzz_job((struct job){{paths, 2},
                              .read = {.has_time_range = true, .to_ns = 1000000},
                              .no_inline = true,
                              .unnamed = UNNAMED_BY_ADDRESS});
    return 0;
}
