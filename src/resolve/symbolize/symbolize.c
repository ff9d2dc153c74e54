#include "resolve/symbolize/symbolize.h"

#include "resolve/machine/inodes.h"
#include "resolve/symbolize/elf_sites.h"
#include "resolve/symbolize/hints.h"
#include "resolve/symbolize/jit_sites.h"
#include "resolve/symbolize/kernel_sites.h"
#include "resolve/symbolize/recorded_sites.h"

enum { BINARIES_PER_WAVE = 1024 };

typedef VECTOR(struct sites) sites_vector;

struct job_entry {
    struct binary *binary; /* the key */
    struct elf_job *job;
};

static int compare_larger_first(const void *a, const void *b)
{
    const struct sites *left = a, *right = b;
    if (left->all.count != right->all.count)
        return COMPARE(right->all.count, left->all.count);
    return COMPARE(left->all.items[0].location, right->all.items[0].location);
}

static sites_vector gather_sites(const struct profile *profile)
{
    sites_vector by_module = {0};
    AUTO_FREE uint32_t *numbers = memory_new(profile->modules.count, sizeof *numbers); /* from 1 */
    for (location_id id = 0; id < profile->locations.count; id++) {
        const struct location *location = &profile->locations.items[id];
        uint32_t *number = &numbers[location->module];
        if (!*number) {
            vector_push(&by_module, (struct sites){location->module});
            *number = (uint32_t)by_module.count;
        }
        vector_push(&by_module.items[*number - 1].all, (struct site){location->offset, id});
    }
    vector_sort(&by_module, compare_larger_first);
    return by_module;
}

/* The modules whose binaries are open at one time. */
struct wave {
    struct sites *first, *end;
    VECTOR(struct elf_job *) job_of; /* by sites; NULL if it has no binary */
    TABLE(struct job_entry) jobs;
};

static struct elf_job *join_job(struct wave *wave, struct binary *binary, const struct sites *sites)
{
    const uint32_t at = table_intern(&wave->jobs, &(struct job_entry){binary}, sizeof binary);
    struct elf_job **job = &wave->jobs.items[at].job;
    *job = *job ? *job : memory_new(1, sizeof **job);
    (*job)->binary = binary;
    vector_push(&(*job)->sites, sites);
    return *job;
}

/* The kernel goes last, so that the others are under way while its symbols are still being read. */
static struct wave start_wave(struct modules *modules, struct sites *first, const struct sites *end)
{
    struct wave wave = {first, first};
    const struct sites *kernel = NULL;
    do {
        struct binary *binary = modules_binary(modules, wave.end->module);
        struct elf_job *job = binary ? join_job(&wave, binary, wave.end) : NULL;
        vector_push(&wave.job_of, job);
        kernel = modules_source(modules, wave.end->module)->kind == SOURCE_KERNEL ? wave.end : kernel;
    } while (++wave.end < end && wave.jobs.count < BINARIES_PER_WAVE);
    vector_each (entry, &wave.jobs) {
        /* The job would only sleep until then, whereas this lends a hand. */
        task_wait(modules->workers, &modules_source(modules, entry->job->sites.items[0]->module)->warm_up);
        elf_job_start(entry->job, modules);
    }
    task_wait(modules->workers, &modules->kernel_warm_up);
    if (kernel && modules->vmlinux.binary) {
        struct elf_job *job = wave.job_of.items[kernel - first] =
            join_job(&wave, modules->vmlinux.binary, kernel);
        job->vmlinux = &modules->vmlinux;
        elf_job_start(job, modules);
    }
    return wave;
}

static struct binary *own_binary(const struct modules *modules, module_id module, const struct elf_job *job)
{
    return job->vmlinux ? job->binary : modules_source(modules, module)->binary;
}

/* Returns why names may be missing. */
static struct finding name_sites(struct modules *modules, struct sites *sites, struct elf_job *job)
{
    if (job) {
        if (job->sites.count)
            elf_job_finish(job, modules);
        return binary_problem(own_binary(modules, sites->module, job));
    }
    switch (modules->sources.items[sites->module]->kind) {
    case SOURCE_KERNEL:
        return name_kernel(modules, sites);
    case SOURCE_KERNEL_MODULE:
        return name_kernel_module(modules, sites);
    case SOURCE_KERNEL_GENERATED:
        return name_generated_kernel_code(modules, sites);
    case SOURCE_PERF_MAP:
        return name_from_perf_map(modules, sites);
    case SOURCE_TIMED_LINES:
        name_from_timed_lines(modules, sites);
        return (struct finding){0};
    case SOURCE_JITDUMP:
        return name_from_jitdump(modules, sites);
    case SOURCE_RECORDED_SYMBOLS:
    case SOURCE_RECORDED_JIT:
        return (struct finding){.code = FINDING_NOT_IN_RECORDED_SYMBOLS};
    default:
        return (struct finding){.code =
                                    sites->module == NO_MODULE ? FINDING_UNMAPPED : FINDING_OUTSIDE_SYSTEM};
    }
}

static void name_the_rest(struct modules *modules, const struct sites *sites, struct finding problem)
{
    struct profile *profile = modules->profile;
    const enum source_kind kind = modules_source(modules, sites->module)->kind;
    const bool shows_runtime_addrs =
        modules->unnamed == UNNAMED_BY_ADDRESS && (kind == SOURCE_KERNEL || kind == SOURCE_PERF_MAP);
    function_id placeholder = NO_ID;
    bool lacks_names = false;
    vector_each (site, &sites->all) {
        const struct location *location = &profile->locations.items[site->location];
        if (location_is_marker(location)) {
            sites_add_frame(profile, site->location, profile_placeholder(profile, location), 0);
        } else if (location->frame_count) {
            lacks_names |= modules->unnamed >= UNNAMED_BY_FUNCTION && location_is_unnamed(profile, location);
        } else {
            placeholder = shows_runtime_addrs ? profile_placeholder_at(profile, sites->module, site->offset)
                          : placeholder == NO_ID ? profile_placeholder(profile, location)
                                                 : placeholder;
            sites_add_frame(profile, site->location, placeholder, 0);
            lacks_names = true;
        }
    }
    if (lacks_names && !profile->modules.items[sites->module].problem.code)
        profile_explain_module(profile, sites->module,
                               problem.code ? problem : (struct finding){.code = FINDING_NO_SYMBOL});
}

/* A module is shown where it was first mapped, stretched to hold all that was hit in any process. */
static void cover_sites(struct modules *modules, const struct sites *sites)
{
    struct module *module = &modules->profile->modules.items[sites->module];
    const struct mapping *first = &modules->sources.items[sites->module]->first_mapping;
    const uint64_t start = first->start, size = first->end - start, anchor = first->file_offset;
    uint64_t low = size ? anchor : UINT64_MAX, last = size ? anchor + MIN(size - 1, UINT64_MAX - anchor) : 0;
    vector_each (site, &sites->all) {
        low = MIN(low, site->offset);
        last = MAX(last, site->offset);
    }
    last = MIN(last, UINT64_MAX - 1);
    const uint64_t bias = start - anchor;
    const bool wraps = last + 1 + bias <= low + bias;
    module->file_offset = low;
    module->runtime_start = wraps ? low : low + bias;
    module->runtime_end = module->runtime_start + (last + 1 - low);
}

/* An id that perf took from a path gives way to that of the file that ran. One in doubt is dropped, lest it
 * name the archive later. */
static void identify(struct modules *modules, module_id module, struct binary *binary, string_id *build_id)
{
    const struct binary_identity found = binary_identify(binary);
    const enum finding_code problem = binary_problem(binary).code;
    if (problem == FINDING_FILE_DOUBTFUL || problem == FINDING_FILE_REWRITTEN)
        *build_id = 0;
    else if (found.machine != EM_NONE)
        *build_id = build_id_equal(&found.build_id, &modules_source(modules, module)->file.build_id)
                        ? modules->profile->modules.items[module].build_id
                        : profile_string(modules->profile, build_id_format(&found.build_id).hex);
}

static void finish_wave(struct modules *modules, struct wave *wave, struct recorded_names *recorded,
                        string_id *build_ids)
{
    for (struct sites *sites = wave->first; sites < wave->end; sites++) {
        struct elf_job *job = wave->job_of.items[sites - wave->first];
        const struct finding problem = name_sites(modules, sites, job);
        if (modules->recording)
            name_from_recording(recorded, modules, sites);
        name_the_rest(modules, sites, problem);
        if (sites->module != NO_MODULE)
            cover_sites(modules, sites);
        if (job)
            identify(modules, sites->module, own_binary(modules, sites->module, job),
                     &build_ids[sites->module]);
        vector_free(&sites->all);
    }
    vector_each (entry, &wave->jobs)
        free(entry->job);
    table_free(&wave->jobs);
    vector_free(&wave->job_of);
}

void symbolize(struct modules *modules)
{
    struct profile *profile = modules->profile;
    inodes_settle(modules);
    AUTO_FREE sites_vector by_module = gather_sites(profile);
    /* Naming a kernel module may add the kernel. An id that is a rival's is dropped. */
    AUTO_FREE string_id *build_ids = memory_new(profile->modules.count + 1, sizeof *build_ids);
    const size_t known = profile->modules.count;
    for (module_id id = 0; id < known; id++)
        build_ids[id] = modules_source(modules, id)->file.id_origin == ID_OF_RIVAL
                            ? 0
                            : profile->modules.items[id].build_id;
    AUTO(recorded_names_free) struct recorded_names recorded = {0};
    for (size_t done = 0; done < by_module.count;) {
        struct wave wave = start_wave(modules, by_module.items + done, by_module.items + by_module.count);
        finish_wave(modules, &wave, &recorded, build_ids);
        done = (size_t)(wave.end - by_module.items);
        if (modules_have_too_many_open(modules))
            modules_close_binaries(modules);
    }
    if (profile->modules.count > known)
        build_ids[known] = profile->modules.items[known].build_id;
    profile_identify_modules(profile, build_ids);
    note_faulty_jitdumps(modules);
    if (modules->recording)
        hints_add(modules);
}
