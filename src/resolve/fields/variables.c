#include "resolve/fields/variables.h"

#include "binary/demangle/demangle.h"

/*
 * The mappings of a loaded file all lie at the same distance from their ELF addresses. A copy that was only
 * mapped to be read does not, and has no variables.
 */
static bool find_load_bias(const segment_vector *segments, struct mapping code, struct mapping data,
                           uint64_t *bias)
{
    bool has_code = false, has_data = false;
    vector_each (segment, segments) {
        if (!has_code && segment->is_executable && segment->file_offset + segment->size > code.file_offset &&
            segment->file_offset < code.file_offset + (code.end - code.start)) {
            *bias = code.start - code.file_offset + segment->file_offset - segment->elf_vaddr;
            has_code = true;
        }
        has_data |=
            has_code && *bias == data.start - data.file_offset + segment->file_offset - segment->elf_vaddr;
    }
    return has_data;
}

static string_id name_of(struct variables *variables, struct named_variable key, const char *symbol)
{
    struct profile *profile = variables->modules->profile;
    const uint32_t at =
        table_intern(&variables->named, &key, KEY_THROUGH(struct named_variable, is_of_program));
    string_id *name = &variables->named.items[at].name;
    if (!*name) {
        AUTO_FREE char *plain = demangle(symbol, DIALECT_NATIVE);
        AUTO_FREE char *qualified = string_format("%s (%s)", plain, module_name(profile, key.module));
        *name = profile_string(profile, key.is_of_program ? plain : qualified);
    }
    return *name;
}

string_id variables_name(struct variables *variables, const struct address_space *code,
                         struct mapping of_file, uint64_t runtime_addr)
{
    struct modules *modules = variables->modules;
    const struct neighbours near = address_space_neighbours(code, of_file.start);
    const struct mapping *const candidates[] = {near.below, near.above};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        if (!candidates[i] || modules->profile->modules.items[candidates[i]->module].path != of_file.module)
            continue;
        const module_id module = candidates[i]->module;
        struct binary *binary = modules_binary(modules, module);
        uint64_t bias = 0;
        if (!binary || !find_load_bias(binary_segments(binary), *candidates[i], of_file, &bias))
            continue;
        const struct symbol *symbol = binary_variable_at(binary, runtime_addr - bias);
        return symbol ? name_of(variables,
                                (struct named_variable){symbol->elf_vaddr, module, module == code->program},
                                symbol->name)
                      : 0;
    }
    return 0;
}

void variables_free(struct variables *variables)
{
    table_free(&variables->named);
}
