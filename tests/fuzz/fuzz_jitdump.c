/* The reader of jit-PID.dump. */
#include "binary/jit/jitdump.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct jitdump *dump = jitdump_parse((struct bytes){data, size});
    const uint64_t times[] = {0, 25, JITDUMP_ANY_TIME - 1, JITDUMP_ANY_TIME};
    for (unsigned bit = 8; bit < 16; bit++) {
        for (size_t i = 0; i < COUNT_OF(times); i++) {
            uint64_t offset;
            struct jit_source source;
            if (jitdump_locate(dump, (UINT64_C(1) << bit) + 5, times[i], &offset) &&
                jitdump_source(dump, offset, &source)) {
                assert(offset < size);
                fuzz_touch(source.name);
                fuzz_touch(source.file);
                struct cfi_row row;
                assert(!jitdump_unwind_row(dump, offset, 8, CFI_MAX_REGISTERS, &row) ||
                       row.moved_count <= CFI_MAX_REGISTERS);
            }
        }
    }
    fuzz_touch(jitdump_problem(dump).detail);
    jitdump_free(dump);
    return 0;
}
