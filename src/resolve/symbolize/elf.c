#include "resolve/symbolize/elf.h"

#include "base/sort.h"

#define NO_PLACE UINT64_MAX

static void find_places(struct elf_job *job)
{
    struct cfi *cfi = binary_cfi(job->binary);
    for (size_t i = 0; i < job->request.count; i++) {
        const uint64_t elf_vaddr = job->request.elf_vaddrs[i];
        struct code_range function = {.start = elf_vaddr};
        const bool has_place =
            !job->result.chains.items[i].frame_count &&
            (job->unnamed == UNNAMED_BY_ADDRESS || cfi_function_at(cfi, elf_vaddr, &function));
        vector_push(&job->places, has_place ? function.start : NO_PLACE);
    }
    cfi_free(cfi);
}

static void run_job(void *argument)
{
    struct elf_job *job = argument;
    VECTOR(struct site) by_vaddr = {0};
    vector_each (site, &job->sites->all) {
        uint64_t elf_vaddr = job->vmlinux ? site->offset - job->vmlinux->slide : 0;
        if (job->vmlinux || binary_vaddr_of_offset(job->binary, site->offset, &elf_vaddr))
            vector_push(&by_vaddr, (struct site){elf_vaddr, site->location});
    }
    vector_sort_by_key(&by_vaddr);
    AUTO_FREE uint64_t *elf_vaddrs = memory_new(by_vaddr.count, sizeof *elf_vaddrs);
    vector_each (site, &by_vaddr) {
        elf_vaddrs[job->named.count] = site->offset;
        vector_push(&job->named, site->location);
    }
    job->request.elf_vaddrs = elf_vaddrs;
    job->request.count = by_vaddr.count;
    binary_symbolize(job->binary, job->request, &job->result);
    if (job->unnamed >= UNNAMED_BY_FUNCTION)
        find_places(job);
    vector_free(&by_vaddr);
}

void elf_job_start(struct elf_job *job, struct modules *modules, const struct sites *sites)
{
    const bool is_kernel = modules->sources.items[sites->module]->kind == SOURCE_KERNEL;
    *job = (struct elf_job){
        .sites = sites,
        .binary = is_kernel ? modules->vmlinux.binary : modules_binary(modules, sites->module),
        .vmlinux = is_kernel ? &modules->vmlinux : NULL,
        .request = {.detail = modules->detail, .workers = modules->workers},
        .unnamed = modules->unnamed,
    };
    if (job->binary)
        task_start(modules->workers, &job->task, run_job, job);
}

static void add_frames(const struct elf_job *job, struct profile *profile)
{
    const struct symbolization *result = &job->result;
    AUTO_FREE function_id *functions = memory_new(result->functions.count, sizeof *functions);
    for (size_t i = 0; i < result->functions.count; i++)
        functions[i] = sites_add_function(profile, &result->functions.items[i]);
    for (size_t i = 0; i < result->chains.count; i++) {
        const struct source_chain chain = result->chains.items[i];
        if (i < job->places.count && job->places.items[i] != NO_PLACE)
            sites_add_frame(profile, job->named.items[i],
                            profile_placeholder_at(profile, job->sites->module, job->places.items[i]), 0);
        const bool wants_inlines = profile->locations.items[job->named.items[i]].kind == LOCATION_CODE;
        for (uint32_t depth = wants_inlines || !chain.frame_count ? 0 : chain.frame_count - 1;
             depth < chain.frame_count; depth++) {
            const struct source_frame frame = result->frames.items[chain.first_frame + depth];
            sites_add_frame(profile, job->named.items[i], functions[frame.function], frame.line);
        }
    }
}

void elf_job_finish(struct elf_job *job, struct profile *profile)
{
    task_wait(job->request.workers, &job->task);
    add_frames(job, profile);
    vector_each (finding, &job->result.findings) {
        finding->module = job->sites->module;
        findings_add(&profile->findings, *finding);
    }
    symbolization_free(&job->result);
    vector_free(&job->named);
    vector_free(&job->places);
}
