#include "resolve/machine/moved_text.h"

#include "resolve/machine/jit_files.h"

enum { HUGE_PAGE_BYTES = 2 << 20 };

/* perf does not record munmap, so a JIT compiler's memory may seem to lie in a library that is long gone. */
static bool may_be_generated(struct modules *modules, const struct address_space *space,
                             const struct mapping *anonymous, module_id file)
{
    return file != space->program && (anonymous->start | anonymous->end) % HUGE_PAGE_BYTES != 0 &&
           (space->jitdump || (jit_files_exist(modules, anonymous->module) &&
                               jit_files_doubt(modules, anonymous->module) != FINDING_PERF_MAP_STALE));
}

static bool claim(struct modules *modules, struct address_space *space, struct mapping *anonymous,
                  const struct mapping *near)
{
    if (!near || modules_source(modules, near->module)->kind != SOURCE_ELF)
        return false;
    const uint64_t file_offset = near->file_offset + (anonymous->start - near->start);
    const bool is_within = anonymous->start >= near->start && anonymous->end <= near->end;
    if (may_be_generated(modules, space, anonymous, near->module) ||
        (!is_within && !binary_holds_code(modules_binary(modules, near->module), file_offset,
                                          anonymous->end - anonymous->start)))
        return false;
    anonymous->module = near->module;
    anonymous->file_offset = file_offset;
    space->has_moved_text = true;
    return true;
}

/* V8 wants its builtins near its generated code. It maps them again from the file, or if they were moved,
 * copies them. */
static void claim_v8_builtins(struct modules *modules, const struct address_space *space,
                              struct mapping *anonymous)
{
    enum { SMALLEST_BYTES = 1 << 20, LARGEST_BYTES = 1 << 23, PAGE_BYTES = 4096 };
    const uint64_t size = anonymous->end - anonymous->start;
    struct binary *program = size >= SMALLEST_BYTES && size < LARGEST_BYTES && space->has_moved_text
                                 ? modules_binary(modules, space->program)
                                 : NULL;
    uint64_t code_vaddr, size_vaddr, file_offset;
    if (!program || !binary_find_symbol(program, "v8_Default_embedded_blob_code_", &code_vaddr) ||
        !binary_find_symbol(program, "v8_Default_embedded_blob_code_size_", &size_vaddr) ||
        !binary_offset_of_vaddr(program, code_vaddr, &file_offset))
        return;
    struct cursor stated = cursor_over(binary_code(program, size_vaddr),
                                       binary_identify(program).is_big_endian != HOST_IS_BIG_ENDIAN);
    if (size - cursor_u32(&stated) < PAGE_BYTES)
        *anonymous = (struct mapping){anonymous->start, anonymous->end, file_offset, space->program};
}

void moved_text_claim(struct modules *modules, struct address_space *space, struct mapping *anonymous)
{
    const uint64_t probes[] = {anonymous->start, anonymous->start - 1, anonymous->end};
    for (size_t i = 0; i < COUNT_OF(probes); i++)
        if (claim(modules, space, anonymous, address_space_find(space, probes[i])))
            return;
    claim_v8_builtins(modules, space, anonymous);
}

void moved_text_claim_before(struct modules *modules, struct address_space *space, struct mapping of_file)
{
    const struct mapping *before = address_space_find(space, of_file.start - 1);
    if (!before || before->end != of_file.start ||
        modules_source(modules, before->module)->kind != SOURCE_PERF_MAP)
        return;
    struct mapping anonymous = *before;
    if (claim(modules, space, &anonymous, &of_file))
        address_space_map(space, anonymous);
}
