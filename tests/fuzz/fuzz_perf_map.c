/* The reader of /tmp/perf-PID.map. */
#include "binary/jit/perf_map.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct perf_map *map = perf_map_parse((struct bytes){data, size});
    for (unsigned bit = 0; bit < 64; bit++) {
        fuzz_touch(perf_map_name(map, UINT64_C(1) << bit));
        fuzz_touch(perf_map_rivals(map, UINT64_C(1) << bit).first);
    }
    fuzz_touch(perf_map_problem(map).detail);
    perf_map_free(map);
    return 0;
}
