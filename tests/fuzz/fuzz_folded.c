/* The reader of folded stacks, and all that is done with what it accepts: merging, filters, every writer. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file(data, size), *paths[] = {path, path};
    if (fuzz_job((struct job){{paths, 1}}))
        fuzz_job(
            (struct job){{paths, 2}, .names = NAMES_SHORT, .no_inline = true, .filter.ignore = "^[a-f]"});
    return 0;
}
