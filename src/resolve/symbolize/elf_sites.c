#include "resolve/symbolize/elf_sites.h"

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
    vector_each (sites, &job->sites) {
        vector_each (site, &(*sites)->all) {
            uint64_t elf_vaddr = job->vmlinux ? site->offset - job->vmlinux->slide : 0;
            if (job->vmlinux || binary_vaddr_of_offset(job->binary, site->offset, &elf_vaddr))
                vector_push(&job->named, (struct site){elf_vaddr, site->location});
        }
    }
    vector_sort_by_key(&job->named);
    AUTO_FREE uint64_t *elf_vaddrs = memory_new(job->named.count, sizeof *elf_vaddrs);
    job->request.elf_vaddrs = elf_vaddrs;
    vector_each (site, &job->named)
        if (site == job->named.items || site->offset != site[-1].offset)
            elf_vaddrs[job->request.count++] = site->offset;
    binary_symbolize(job->binary, job->request, &job->result);
    if (job->unnamed >= UNNAMED_BY_FUNCTION)
        find_places(job);
}

void elf_job_start(struct elf_job *job, const struct modules *modules)
{
    job->request = (struct symbolize_request){.detail = modules->detail, .workers = modules->workers};
    job->unnamed = modules->unnamed;
    task_start(modules->workers, &job->task, run_job, job);
}

static void add_frames(const struct elf_job *job, struct profile *profile)
{
    const struct symbolization *result = &job->result;
    AUTO_FREE function_id *functions = memory_new(result->functions.count, sizeof *functions);
    for (size_t i = 0; i < result->functions.count; i++)
        functions[i] = sites_add_function(profile, &result->functions.items[i]);
    size_t at = 0;
    vector_each (site, &job->named) {
        at += site != job->named.items && site->offset != site[-1].offset;
        const struct source_chain chain = result->chains.items[at];
        const struct location *location = &profile->locations.items[site->location];
        if (at < job->places.count && job->places.items[at] != NO_PLACE)
            sites_add_frame(profile, site->location,
                            profile_placeholder_at(profile, location->module, job->places.items[at]), 0);
        for (uint32_t depth = location->kind == LOCATION_CODE || !chain.frame_count ? 0
                                                                                    : chain.frame_count - 1;
             depth < chain.frame_count; depth++) {
            const struct source_frame frame = result->frames.items[chain.first_frame + depth];
            sites_add_frame(profile, site->location, functions[frame.function], frame.line);
        }
    }
}

/* Whichever module's files were read, each is told of under its own path. */
static void add_findings(const struct elf_job *job, struct modules *modules, module_id module)
{
    const struct module_source *source = modules_source(modules, module);
    AUTO(findings_free) struct findings all = {0};
    binary_findings(job->vmlinux ? job->binary : source->binary, &all);
    vector_each (of_content, &job->result.findings) {
        struct finding finding = *of_content;
        finding.subject = job->vmlinux ? finding.subject : source->file.path;
        findings_add(&all, finding);
    }
    vector_each (found, &all) {
        struct finding finding = *found;
        finding.module = module;
        findings_add(&modules->profile->findings, finding);
    }
}

void elf_job_finish(struct elf_job *job, struct modules *modules)
{
    task_wait(job->request.workers, &job->task);
    add_frames(job, modules->profile);
    vector_each (sites, &job->sites)
        add_findings(job, modules, (*sites)->module);
    symbolization_free(&job->result);
    vector_free(&job->sites);
    vector_free(&job->named);
    vector_free(&job->places);
}
