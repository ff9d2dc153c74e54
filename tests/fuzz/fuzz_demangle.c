/* What we do to names around the demanglers: clone suffixes, and cutting template arguments. */
#include "base/memory.h"
#include "binary/demangle/demangle.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *symbol = string_copy((const char *)data, size);
    AUTO_FREE char *name = demangle(symbol, size % 2 ? DIALECT_NATIVE : DIALECT_GO);
    for (enum name_style style = NAMES_DEFAULT; style <= NAMES_RAW; style++) {
        AUTO_FREE char *restyled = demangle_restyle(style, name, symbol);
        fuzz_touch(restyled);
    }
    return 0;
}
