#include "resolve/symbolize/recorded_sites.h"

#include "binary/demangle/demangle.h"
#include "binary/kernel/kallsyms.h"

static const char *find_in(const struct recorded_symbols *symbols, const struct mapping *mapping,
                           uint64_t offset)
{
    if (!symbols)
        return NULL;
    const uint64_t in_mapping = offset - mapping->file_offset;
    return recorded_symbol_at(
        symbols, symbols->addresses == ADDRESSES_AT_RUN_TIME
                     ? mapping->start + in_mapping
                     : (symbols->addresses == ADDRESSES_FROM_OFFSET ? offset : in_mapping) + symbols->bias);
}

void name_from_recording(struct recorded_names *names, struct modules *modules, const struct sites *sites)
{
    struct profile *profile = modules->profile;
    const struct module_source *source = modules_source(modules, sites->module);
    const struct mapping *mapping = &source->first_mapping;
    const bool in_kernel = source->kind == SOURCE_KERNEL || source->kind == SOURCE_KERNEL_MODULE;
    const struct recorded_symbols *own = recording_symbols(modules->recording, source->file.path);
    /* The kernel's own list also has the functions of its modules. */
    const struct recorded_symbols *kernel =
        in_kernel ? recording_symbols(modules->recording, KERNEL_PATH) : NULL;
    if (in_kernel && !names->kallsyms && recording_kallsyms(modules->recording).size)
        names->kallsyms = kallsyms_parse(recording_kallsyms(modules->recording));
    const struct kallsyms *list = in_kernel ? names->kallsyms : NULL;
    for (size_t i = 0; (own || kernel || list) && i < sites->all.count; i++) {
        const struct site site = sites->all.items[i];
        const struct location *location = &profile->locations.items[site.location];
        const char *symbol = own && source->kind == SOURCE_RECORDED_JIT ? recorded_symbol_at(own, site.offset)
                                                                        : find_in(own, mapping, site.offset);
        symbol = symbol ? symbol : find_in(kernel, mapping, site.offset);
        symbol = symbol || !list
                     ? symbol
                     : kallsyms_function_at(list, site.offset - mapping->file_offset + mapping->start);
        if (!symbol || !*symbol || (location->frame_count && !location_is_unnamed(profile, location)))
            continue;
        AUTO_FREE char *name = demangle(symbol, DIALECT_NATIVE);
        profile->locations.items[site.location].frame_count = 0;
        sites_add_frame(profile, site.location,
                        sites_add_function(profile, &(struct source_function){name, symbol, ""}), 0);
    }
}

void recorded_names_free(struct recorded_names *names)
{
    kallsyms_free(names->kallsyms);
}
