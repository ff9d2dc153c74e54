#include "resolve/symbolize/kernel_sites.h"

#include "base/sort.h"
#include "binary/demangle/demangle.h"
#include "io/file.h"

struct last_symbol {
    const char *symbol;
    function_id function;
};

/* A run of locations with one symbol has it demangled once. */
static void add_symbol(struct profile *profile, location_id location, const char *symbol,
                       struct last_symbol *last)
{
    if (!symbol || !*symbol)
        return;
    if (symbol != last->symbol) {
        AUTO_FREE char *name = demangle(symbol, DIALECT_NATIVE);
        *last = (struct last_symbol){
            symbol, sites_add_function(profile, &(struct source_function){name, symbol, ""})};
    }
    sites_add_frame(profile, location, last->function, 0);
}

struct finding name_kernel(struct modules *modules, struct sites *sites)
{
    const char *given = modules->search->vmlinux;
    if (given)
        return (struct finding){.code = FINDING_VMLINUX_REFUSED,
                                .subject = given,
                                .detail = file_is_regular(given) ? "is another kernel or has no symbols"
                                                                 : "cannot be read"};
    vector_sort_by_key(&sites->all);
    struct last_symbol last = {0};
    vector_each (site, &sites->all)
        add_symbol(modules->profile, site->location, kernel_symbol(modules->kernel, site->offset), &last);
    return kernel_problem(modules->kernel);
}

struct finding name_kernel_module(struct modules *modules, struct sites *sites)
{
    const struct module_source *source = modules->sources.items[sites->module];
    const struct kernel_module module = {source->file.path, source->first_mapping.start,
                                         source->first_mapping.end};
    modules_kernel(modules);
    struct last_symbol last = {0};
    vector_each (site, &sites->all)
        add_symbol(modules->profile, site->location,
                   kernel_module_symbol(modules->kernel, &module, module.runtime_start + site->offset),
                   &last);
    return kernel_module_problem(modules->kernel, &module);
}

struct finding name_generated_kernel_code(struct modules *modules, struct sites *sites)
{
    struct last_symbol last = {0};
    vector_each (site, &sites->all)
        add_symbol(modules->profile, site->location, modules->sources.items[sites->module]->file.path, &last);
    return (struct finding){0};
}
