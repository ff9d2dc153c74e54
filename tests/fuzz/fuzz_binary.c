/* What we read of an ELF file: segments, symbols, PLT stubs, DWARF line tables and scopes, and CFI. */
#include "binary/binary.h"
#include "fuzz.h"
#include "resolve/unwind/expression.h"

enum { ADDRESSES = 128, STEP_BYTES = 36 };

static bool evaluate(const struct cfi_value *value, struct bytes stack)
{
    struct unwind_frame frame = {
        .arch = arch_by_name("x86_64"), .registers.known = UINT32_MAX, .stack = cursor_over(stack, false)};
    uint64_t result;
    return (value->kind == CFI_EXPRESSION || value->kind == CFI_SAVED_AT_EXPRESSION) &&
           frame_evaluate(&frame, value, &result);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct search_options search = {.symfs = FIXTURES};
    struct binary *binary =
        binary_new((struct wanted_file){fuzz_file(data, size), &search, .is_named_by_user = true});
    uint64_t addresses[ADDRESSES];
    size_t count = 0;
    for (size_t i = 0; i < ADDRESSES; i++)
        count += binary_vaddr_of_offset(binary, i * STEP_BYTES, &addresses[count]);
    qsort(addresses, count, sizeof *addresses, compare_leading_u64);

    struct symbolization names = {0};
    binary_symbolize(binary, (struct symbolize_request){addresses, count, NAMES_INLINES}, &names);
    assert(names.chains.count == count);
    vector_each (frame, &names.frames)
        fuzz_touch(names.functions.items[frame->function].file);
    symbolization_free(&names);

    struct cfi *cfi = binary_cfi(binary);
    for (size_t i = 0; i < count; i++) {
        struct cfi_row row;
        if (!cfi_find(cfi, addresses[i], CFI_MAX_REGISTERS, &row))
            continue;
        assert(row.moved_count <= CFI_MAX_REGISTERS);
        evaluate(&row.cfa, (struct bytes){data, size});
        for (size_t j = 0; j < row.moved_count; j++)
            evaluate(&row.moved[j], (struct bytes){data, size});
    }
    cfi_free(cfi);
    binary_free(binary);
    return 0;
}
