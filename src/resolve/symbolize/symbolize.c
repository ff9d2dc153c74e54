#include "resolve/symbolize/symbolize.h"

#include "base/file.h"
#include "base/sort.h"
#include "binary/demangle/demangle.h"
#include "binary/jit/perf_map.h"

struct place {
    uint64_t offset;
    location_id location;
};

/* The locations of one module. Workers touch nothing but their job and its binary. */
struct job {
    module_id module;
    VECTOR(struct place) places;

    struct binary *binary; /* NULL: named by another source, on the main thread */
    bool is_vmlinux;
    uint64_t slide;
    struct symbolize_request request;
    struct symbolization result;
    id_vector named; /* the location of each chain of the result */
    struct task task;
};

typedef VECTOR(struct job) job_vector;

static job_vector gather_jobs(const struct profile *profile)
{
    job_vector jobs = {0};
    AUTO_FREE uint32_t *job_numbers = memory_new(profile->modules.count, sizeof *job_numbers); /* from 1 */
    for (location_id id = 0; id < profile->locations.count; id++) {
        const struct location *location = &profile->locations.items[id];
        uint32_t *number = &job_numbers[location->module];
        if (!*number) {
            vector_push(&jobs, (struct job){location->module});
            *number = (uint32_t)jobs.count;
        }
        vector_push(&jobs.items[*number - 1].places, (struct place){location->offset, id});
    }
    return jobs;
}

static void run_job(void *argument)
{
    struct job *job = argument;
    VECTOR(struct place) by_vaddr = {0};
    vector_each (place, &job->places) {
        uint64_t elf_vaddr = place->offset - job->slide;
        if (job->is_vmlinux || binary_vaddr_of_offset(job->binary, place->offset, &elf_vaddr))
            vector_push(&by_vaddr, (struct place){elf_vaddr, place->location});
    }
    vector_sort_by_key(&by_vaddr);
    AUTO_FREE uint64_t *elf_vaddrs = memory_new(by_vaddr.count, sizeof *elf_vaddrs);
    vector_each (place, &by_vaddr) {
        elf_vaddrs[job->named.count] = place->offset;
        vector_push(&job->named, place->location);
    }
    job->request.elf_vaddrs = elf_vaddrs;
    job->request.count = by_vaddr.count;
    binary_symbolize(job->binary, job->request, &job->result);
    vector_free(&by_vaddr);
}

static void start_job(struct modules *modules, struct job *job)
{
    job->request = (struct symbolize_request){.detail = modules->detail, .workers = modules->workers};
    task_start(modules->workers, &job->task, run_job, job);
}

static void add_frame(struct profile *profile, location_id id, function_id function, uint32_t line)
{
    struct location *location = &profile->locations.items[id];
    if (location->frame_count++ == 0)
        location->first_frame = (uint32_t)profile->frames.count;
    vector_push(&profile->frames, (struct frame){function, location->kind == LOCATION_CODE ? line : 0});
}

static function_id add_function(struct profile *profile, const struct source_function *source)
{
    struct function function = {.start_line = source->start_line};
    function.name = profile_string(profile, source->name);
    function.system_name = profile_string(profile, source->system_name);
    function.file = profile_string(profile, source->file);
    return profile_function(profile, function);
}

static const char *take_result(struct profile *profile, const struct job *job)
{
    const struct symbolization *result = &job->result;
    AUTO_FREE function_id *functions = memory_new(result->functions.count, sizeof *functions);
    for (size_t i = 0; i < result->functions.count; i++)
        functions[i] = add_function(profile, &result->functions.items[i]);
    for (size_t i = 0; i < result->chains.count; i++) {
        const struct source_chain chain = result->chains.items[i];
        const bool wants_inlines = profile->locations.items[job->named.items[i]].kind == LOCATION_CODE;
        for (uint32_t depth = wants_inlines || !chain.frame_count ? 0 : chain.frame_count - 1;
             depth < chain.frame_count; depth++) {
            const struct source_frame frame = result->frames.items[chain.first_frame + depth];
            add_frame(profile, job->named.items[i], functions[frame.function], frame.line);
        }
    }
    vector_each (warning, &result->warnings)
        quality_warn(&profile->quality, "%s", *warning);

    struct module *module = &profile->modules.items[job->module];
    if (!module->build_id) {
        const struct build_id found = binary_identify(job->binary).build_id;
        module->build_id = profile_string(profile, build_id_format(&found).hex);
    }
    return binary_problem(job->binary);
}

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
        *last =
            (struct last_symbol){symbol, add_function(profile, &(struct source_function){name, symbol, ""})};
    }
    add_frame(profile, location, last->function, 0);
}

static const char *name_kernel(struct modules *modules, struct job *job)
{
    const char *given = modules->search->vmlinux;
    if (given)
        return arena_format(
            &modules->arena,
            "%s %s; pass --vmlinux the uncompressed, unstripped image of the recorded kernel", given,
            file_is_regular(given) ? "is another kernel or has no symbols" : "cannot be read");
    vector_sort_by_key(&job->places);
    struct last_symbol last = {0};
    vector_each (place, &job->places)
        add_symbol(modules->profile, place->location, kernel_symbol(modules->kernel, place->offset), &last);
    return kernel_problem(modules->kernel);
}

static const char *name_kernel_module(struct modules *modules, const struct job *job)
{
    const struct module_source *source = modules->sources.items[job->module];
    const struct kernel_module module = {source->path, source->first_mapping.start,
                                         source->first_mapping.end};
    struct last_symbol last = {0};
    vector_each (place, &job->places)
        add_symbol(modules->profile, place->location,
                   kernel_module_symbol(modules->kernel, &module, module.runtime_start + place->offset),
                   &last);
    return kernel_module_problem(modules->kernel, &module);
}

static void add_jit_source(struct profile *profile, location_id location, struct jit_source source)
{
    if (source.name && *source.name)
        add_frame(profile, location,
                  add_function(profile, &(struct source_function){source.name, source.name, source.file}),
                  source.line);
}

/* The problem is copied into the profile, because the map does not outlive this. */
static const char *name_from_perf_map(struct modules *modules, const struct job *job)
{
    struct profile *profile = modules->profile;
    AUTO_FREE char *path = modules_find_jit_file(modules, job->module);
    struct perf_map *map = path ? perf_map_open(path) : NULL;
    if (!map)
        return "generated code with no perf map; have the runtime write one (node --perf-basic-prof, java "
               "-XX:+DumpPerfMapAtExit, python -X perf), or pass its folder with --binary-dir";
    vector_each (place, &job->places)
        add_jit_source(profile, place->location, (struct jit_source){perf_map_name(map, place->offset), ""});
    const char *problem = perf_map_problem(map);
    const string_id kept = profile_string(
        profile,
        problem ? problem
                : "no line of the map covers these addresses; have the runtime write it again at its exit");
    perf_map_free(map);
    return profile_text(profile, kept);
}

static const char *name_from_jitdump(struct modules *modules, const struct job *job)
{
    const struct jitdump *dump = modules_jitdump(modules, job->module);
    struct jit_source source;
    vector_each (place, &job->places)
        if (jitdump_source(dump, place->offset, &source))
            add_jit_source(modules->profile, place->location, source);
    return jitdump_problem(dump);
}

/* Returns why names may be missing, or NULL. */
static const char *finish_job(struct modules *modules, struct job *job)
{
    const struct module_source *source = modules->sources.items[job->module];
    if (job->binary) {
        task_wait(modules->workers, &job->task);
        return take_result(modules->profile, job);
    }
    struct last_symbol last = {0};
    switch (source->kind) {
    case SOURCE_KERNEL:
        return name_kernel(modules, job);
    case SOURCE_KERNEL_MODULE:
        return name_kernel_module(modules, job);
    case SOURCE_KERNEL_GENERATED:
        vector_each (place, &job->places)
            add_symbol(modules->profile, place->location, source->path, &last);
        return NULL;
    case SOURCE_PERF_MAP:
        return name_from_perf_map(modules, job);
    case SOURCE_JITDUMP:
        return name_from_jitdump(modules, job);
    default:
        return job->module == NO_MODULE ? "no recorded mapping holds these addresses; if records were lost, "
                                          "record with a larger -m"
                                        : "it runs outside the recorded system; record inside it";
    }
}

static void name_the_rest(struct profile *profile, const struct job *job, const char *problem)
{
    function_id placeholder = NO_ID;
    vector_each (place, &job->places) {
        const struct location *location = &profile->locations.items[place->location];
        if (location->frame_count)
            continue;
        if (location->kind == LOCATION_TRUNCATED) {
            add_frame(profile, place->location, profile_placeholder(profile, location), 0);
            continue;
        }
        if (placeholder == NO_ID)
            placeholder = profile_placeholder(profile, location);
        add_frame(profile, place->location, placeholder, 0);
    }
    if (placeholder != NO_ID)
        profile->modules.items[job->module].problem = profile_string(
            profile, problem ? problem : "no symbol covers these addresses; install its debug file");
}

/* A module is shown where it was first mapped, stretched to hold all that was hit in any process. */
static void cover_places(struct modules *modules, const struct job *job)
{
    struct module *module = &modules->profile->modules.items[job->module];
    const struct mapping *first = &modules->sources.items[job->module]->first_mapping;
    const uint64_t start = first->start, size = first->end - start, anchor = first->file_offset;
    uint64_t low = size ? anchor : UINT64_MAX, last = size ? anchor + MIN(size - 1, UINT64_MAX - anchor) : 0;
    vector_each (place, &job->places) {
        low = MIN(low, place->offset);
        last = MAX(last, place->offset);
    }
    last = MIN(last, UINT64_MAX - 1);
    const uint64_t bias = start - anchor;
    const bool wraps = last + 1 + bias <= low + bias;
    module->file_offset = low;
    module->runtime_start = wraps ? low : low + bias;
    module->runtime_end = module->runtime_start + (last + 1 - low);
}

static int compare_larger_first(const void *a, const void *b)
{
    const struct job *left = a, *right = b;
    if (left->places.count != right->places.count)
        return COMPARE(right->places.count, left->places.count);
    return COMPARE(left->places.items[0].location, right->places.items[0].location);
}

/* The kernel goes last, so that the others are under way while its symbols are still being read. */
static void start_jobs(struct modules *modules, const job_vector *jobs)
{
    vector_each (job, jobs)
        if ((job->binary = modules_binary(modules, job->module)))
            start_job(modules, job);
    task_wait(modules->workers, &modules->kernel_warm_up);
    vector_each (job, jobs) {
        const enum source_kind kind = modules->sources.items[job->module]->kind;
        if (kind == SOURCE_KERNEL_MODULE)
            modules_kernel(modules);
        if (kind == SOURCE_KERNEL && (job->binary = modules->vmlinux.binary)) {
            job->slide = modules->vmlinux.slide;
            job->is_vmlinux = true;
            start_job(modules, job);
        }
    }
}

/* Code that a missing or damaged dump would have named is billed to the process's perf map instead. */
static void warn_of_jitdumps(struct modules *modules)
{
    vector_each (entry, &modules->sources) {
        const struct module_source *source = *entry;
        const char *problem = source->jitdump ? jitdump_problem(source->jitdump)
                                              : "it is missing; pass its folder with --binary-dir";
        if (source->jitdump_was_sought && problem)
            quality_warn(&modules->profile->quality, "%s: %s", source->path, problem);
        if (source->jitdump_lacked_time)
            quality_warn(&modules->profile->quality,
                         "%s is on another clock than the recording, so addresses that were reused have no "
                         "names; record with -k mono",
                         source->path);
    }
}

void symbolize(struct modules *modules)
{
    struct profile *profile = modules->profile;
    job_vector jobs = gather_jobs(profile);
    vector_sort(&jobs, compare_larger_first);
    start_jobs(modules, &jobs);
    vector_each (job, &jobs) {
        name_the_rest(profile, job, finish_job(modules, job));
        if (job->module != NO_MODULE)
            cover_places(modules, job);
        symbolization_free(&job->result);
        vector_free(&job->places);
        vector_free(&job->named);
    }
    vector_free(&jobs);
    warn_of_jitdumps(modules);
    /* Build ids that only the files knew have changed the keys. */
    table_drop_index(&profile->modules);
}
