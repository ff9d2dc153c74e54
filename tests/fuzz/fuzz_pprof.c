/* The reader of pprof profiles, and all that is done with what it accepts: merging, filters, the gate, every
 * writer. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file(data, size), *paths[] = {path, path};
    if (!fuzz_job((struct job){{paths, 1}}))
        return 0;
    fuzz_job((struct job){{paths, 2},
                          .names = NAMES_SHORT,
                          .labels = {&(struct label_pair){"host", "a"}, 1},
                          .filter.ignore = "^[a-f]"});
    fuzz_job((struct job){{paths, 1}, .bases = {paths, 1}, .normalize = true, .no_inline = true});
    fuzz_job((struct job){{paths, 1}, .read = {.has_time_range = true, .from_ns = 2000, .to_ns = 20000}});
    fuzz_job((struct job){
        {paths, 1}, .search.symfs = FIXTURES "/arm64/symfs", .report.disassemble = ".", .embeds_code = true});
    return 0;
}
