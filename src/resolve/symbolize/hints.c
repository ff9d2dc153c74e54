#include "resolve/symbolize/hints.h"

#include <ctype.h>

#include "base/text.h"

enum { LEAST_PERCENT = 10, FIRST_MINOR_WITH_MAPS = 12 };

/* `culprits` has a module, or NO_MODULE, for each total. */
static bool *modules_that_matter(const struct profile *profile, const module_id *culprits)
{
    AUTO_FREE double *samples = memory_new(profile->modules.count, sizeof *samples);
    double all = 0;
    for (total_id id = 0; id < profile->totals.count; id++) {
        samples[culprits[id]] += (double)profile->totals.items[id].samples;
        all += (double)profile->totals.items[id].samples;
    }
    bool *matters = memory_new(profile->modules.count, sizeof *matters);
    for (module_id id = NO_MODULE + 1; id < profile->modules.count; id++)
        matters[id] = samples[id] > 0 && 100 * samples[id] >= LEAST_PERCENT * all;
    return matters;
}

/* ---- Python ---- */

static bool is_too_old(const struct profile *profile, module_id module)
{
    const char *version = strstr(module_name(profile, module), "python3.");
    const long minor = version ? strtol(version + strlen("python3."), NULL, 10) : 0;
    return minor > 0 && minor < FIRST_MINOR_WITH_MAPS;
}

/* By stack: the module of the interpreter that it runs in, or NO_MODULE. */
static module_id *interpreters_of_stacks(const struct profile *profile, string_id loop)
{
    module_id *interpreters = memory_new(profile->stacks.count, sizeof *interpreters);
    for (stack_id id = EMPTY_STACK + 1; id < profile->stacks.count; id++) {
        const struct stack *stack = &profile->stacks.items[id];
        const struct location *location = &profile->locations.items[stack->location];
        const function_id outermost = location_frames(profile, location)[location->frame_count - 1].function;
        interpreters[id] =
            profile->functions.items[outermost].name == loop ? location->module : interpreters[stack->parent];
    }
    return interpreters;
}

static void hint_at_python(struct modules *modules)
{
    struct profile *profile = modules->profile;
    const string_id loop = string_find(&profile->strings, "_PyEval_EvalFrameDefault");
    if (!loop)
        return;
    /* Such a process has most likely been told to name its functions, whether or not its stacks show them. */
    TABLE(int32_t) generating = {0};
    vector_each (source, &modules->sources)
        if ((*source)->kind == SOURCE_PERF_MAP || (*source)->kind == SOURCE_JITDUMP)
            table_intern(&generating, &(*source)->file.mappers[0].process.pid, sizeof(int32_t));
    AUTO_FREE module_id *interpreters = interpreters_of_stacks(profile, loop);
    AUTO_FREE module_id *culprits = memory_new(profile->totals.count, sizeof *culprits);
    for (total_id id = 0; id < profile->totals.count; id++) {
        const struct total *total = &profile->totals.items[id];
        const int32_t pid = profile->threads.items[total->thread].pid;
        if (table_find(&generating, &pid, sizeof pid) == NO_ID ||
            is_too_old(profile, interpreters[total->stack]))
            culprits[id] = interpreters[total->stack];
    }
    table_free(&generating);
    AUTO_FREE bool *matters = modules_that_matter(profile, culprits);
    for (module_id id = 0; id < profile->modules.count; id++)
        if (matters[id])
            findings_add(&profile->findings,
                         (struct finding){module_name(profile, id), .module = id,
                                          .code = is_too_old(profile, id) ? FINDING_PYTHON_TOO_OLD
                                                                          : FINDING_PYTHON_UNNAMED});
}

/* ---- Rust ---- */

/* The older of its two manglings is C++'s, with a hash for the last name. */
static bool is_rusts(const char *symbol)
{
    enum { HASH_DIGITS = 16 };
    if (text_starts_with(symbol, "_R"))
        return isupper((unsigned char)symbol[2]);
    for (const char *hash = text_starts_with(symbol, "_ZN") ? symbol : ""; (hash = strstr(hash, "17h"));
         hash++)
        if (strspn(hash + 3, "0123456789abcdef") == HASH_DIGITS && hash[3 + HASH_DIGITS] == 'E')
            return true;
    return false;
}

/* Rust inlines so much that a release build may be little more than main. */
static void hint_at_rust(struct profile *profile)
{
    AUTO_FREE bool *is_bare = memory_new(profile->locations.count, sizeof *is_bare);
    bool has_any = false;
    for (location_id id = 0; id < profile->locations.count; id++) {
        const struct location *location = &profile->locations.items[id];
        const struct frame *frame = location_frames(profile, location);
        const struct function *function = &profile->functions.items[frame->function];
        is_bare[id] = location->kind == LOCATION_CODE && !frame->line && !function->start_line &&
                      is_rusts(profile_text(profile, function->system_name));
        has_any |= is_bare[id];
    }
    if (!has_any)
        return;
    AUTO_FREE module_id *culprits = memory_new(profile->totals.count, sizeof *culprits);
    for (total_id id = 0; id < profile->totals.count; id++) {
        const stack_id stack = profile->totals.items[id].stack;
        const location_id leaf = profile->stacks.items[stack].location;
        culprits[id] =
            stack != EMPTY_STACK && is_bare[leaf] ? profile->locations.items[leaf].module : NO_MODULE;
    }
    AUTO_FREE bool *matters = modules_that_matter(profile, culprits);
    for (module_id id = 0; id < profile->modules.count; id++)
        if (matters[id])
            findings_add(&profile->findings, (struct finding){module_name(profile, id), .module = id,
                                                              .code = FINDING_RUST_WITHOUT_DEBUG_INFO});
}

/* ---- .NET ---- */

/* Its libraries are no ELF files, so no copy of them would help. */
static void hint_at_dotnet(struct profile *profile)
{
    bool has_runtime = false;
    for (module_id id = NO_MODULE + 1; id < profile->modules.count; id++)
        has_runtime |= text_equal(module_name(profile, id), "libcoreclr.so");
    for (module_id id = NO_MODULE + 1; has_runtime && id < profile->modules.count; id++)
        if (profile->modules.items[id].problem.code == FINDING_FILE_ABSENT &&
            text_ends_with(module_name(profile, id), ".dll"))
            profile_explain_module(profile, id, (struct finding){.code = FINDING_DOTNET_PRECOMPILED});
}

void hints_add(struct modules *modules)
{
    hint_at_dotnet(modules->profile);
    hint_at_python(modules);
    if (modules->detail == NAMES_INLINES)
        hint_at_rust(modules->profile);
}
