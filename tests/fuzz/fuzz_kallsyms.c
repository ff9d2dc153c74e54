/* The reader of kernel symbol lists. */
#include "binary/kernel/kallsyms.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct kallsyms *list = kallsyms_parse((struct bytes){data, size});
    const uint64_t addresses[] = {0, kallsyms_address_of(list, "_stext") + 1,
                                  kallsyms_module_start(list, "ext4") + 1, UINT64_MAX};
    for (size_t i = 0; i < COUNT_OF(addresses); i++) {
        fuzz_touch(kallsyms_function_at(list, addresses[i]));
        fuzz_touch(kallsyms_module_function_at(list, "ext4", addresses[i]));
    }
    kallsyms_free(list);
    return 0;
}
