#include "resolve/later.h"

#include "base/text.h"
#include "profile/kernel_addresses.h"
#include "resolve/symbolize/sites.h"
#include "resolve/symbolize/symbolize.h"

enum { PAGE_BYTES = 4096 };

/* The places to be named are resolved in a profile of their own, as if they came from a recording. */
struct renaming {
    struct profile *profile;
    struct modules fresh;
    module_id *twins; /* by module of the profile: its like among the fresh ones, or NO_MODULE */
    module_id kernel; /* a recording has only one, so each of a merge's takes a turn; or NO_MODULE */
    bool has_other_kernels, names_the_rest;
};

struct survey {
    bool has_unnamed, has_lines;
    uint64_t last_offset;
};

static struct survey *survey_modules(const struct profile *profile)
{
    struct survey *surveys = memory_new(profile->modules.count, sizeof *surveys);
    vector_each (location, &profile->locations) {
        struct survey *survey = &surveys[location->module];
        survey->has_unnamed |= location_is_unnamed(profile, location);
        survey->has_lines |= location_frames(profile, location)->line != 0;
        survey->last_offset = MAX(survey->last_offset, location->offset);
    }
    return surveys;
}

/* What turns an offset in the kernel into an address within its range. Only in old archives is it one. */
static uint64_t kernel_bias(const struct module *module)
{
    return module->runtime_start == HIDDEN_START ? HIDDEN_START : 0;
}

/* The range is the kernel's map, unless it was stretched to hold a sample, or made of samples alone. */
static module_id add_kernel(struct renaming *renaming, const struct module *module, struct build_id id,
                            uint64_t last_offset)
{
    const uint64_t bias = kernel_bias(module);
    const struct kernel_identity identity = {
        .build_id = id,
        .release = id.size ? "" : "unknown",
        .reference_symbol = "_text",
        .reference_addr = module->file_offset % PAGE_BYTES ? 0 : module->file_offset + bias,
        .map_size =
            last_offset + bias + 1 == module->runtime_end ? 0 : module->runtime_end - module->runtime_start,
    };
    /* Only the size tells which of several kernels a list is of. */
    if (renaming->has_other_kernels && renaming->fresh.search->kallsyms && !identity.map_size)
        return NO_MODULE;
    return modules_add_kernel(&renaming->fresh, identity, (struct mapping){0});
}

static module_id add_kernel_module(struct renaming *renaming, struct wanted_file file, struct mapping range)
{
    if (!renaming->fresh.kernel || renaming->has_other_kernels)
        return NO_MODULE;
    if (range.start == HIDDEN_START) {
        range.start = kernel_module_place(renaming->fresh.kernel, file.path);
        range.end += range.start - HIDDEN_START;
    }
    return modules_intern(&renaming->fresh, SOURCE_KERNEL_MODULE, file, 0, range);
}

static bool may_gain(const struct module *module, struct survey survey)
{
    return survey.has_unnamed || (module->kind != MODULE_KERNEL && !survey.has_lines && module->build_id);
}

static module_id add_twin(struct renaming *renaming, module_id id, struct survey survey)
{
    const struct module *module = &renaming->profile->modules.items[id];
    const struct wanted_file file = {profile_text(renaming->profile, module->path),
                                     .build_id =
                                         build_id_parse(profile_text(renaming->profile, module->build_id))};
    const struct mapping range = {module->runtime_start - module->file_offset, module->runtime_end};
    /* Text gives no addresses. */
    if (!may_gain(module, survey) || module->problem.code == FINDING_TEXT_WITHOUT_NAMES)
        return NO_MODULE;
    /* To give the root of the recorded machine is to say that there was only one. */
    if (module->may_mix_builds && !renaming->fresh.search->symfs) {
        if (survey.has_unnamed)
            profile_explain_module(renaming->profile, id,
                                   (struct finding){file.path, .code = FINDING_BUILDS_MAY_BE_MIXED});
        return NO_MODULE;
    }
    if (id == renaming->kernel)
        return add_kernel(renaming, module, file.build_id, survey.last_offset);
    if (module->kind == MODULE_KERNEL)
        return add_kernel_module(renaming, file, range);
    if (module->kind == MODULE_JIT && text_ends_with(file.path, ".map"))
        return modules_intern(&renaming->fresh, SOURCE_PERF_MAP, file, 0, range);
    return (file.path[0] == '/' || file.build_id.size) && !jitdump_is_path(file.path)
               ? modules_intern(&renaming->fresh, SOURCE_ELF, file, 0, range)
               : NO_MODULE;
}

static void add_twins(struct renaming *renaming)
{
    const struct profile *profile = renaming->profile;
    AUTO_FREE struct survey *surveys = survey_modules(profile);
    /* The kernel's modules are named from its list, so it goes first. */
    if (renaming->kernel)
        renaming->twins[renaming->kernel] = add_twin(renaming, renaming->kernel, surveys[renaming->kernel]);
    for (module_id id = NO_MODULE + 1; renaming->names_the_rest && id < profile->modules.count; id++)
        if (!module_is_kernel_proper(profile, id))
            renaming->twins[id] = add_twin(renaming, id, surveys[id]);
}

/* NO_ID where there is nothing to look up. */
static location_id locate_twin(struct renaming *renaming, const struct location *location)
{
    const module_id twin = renaming->twins[location->module];
    const uint64_t bias = location->module == renaming->kernel
                              ? kernel_bias(&renaming->profile->modules.items[location->module])
                              : 0;
    const bool is_stray = bias && location->offset >= FIRST_STRAY_OFFSET;
    return twin && !is_stray ? modules_locate(&renaming->fresh, twin, location->offset + bias, location->kind)
                             : NO_ID;
}

static bool is_better(const struct renaming *renaming, const struct location *fresh,
                      const struct location *old)
{
    const struct profile *names = renaming->fresh.profile;
    const bool was_unnamed = location_is_unnamed(renaming->profile, old);
    if (!location_is_unnamed(names, fresh))
        return was_unnamed ||
               (location_frames(names, fresh)->line && !location_frames(renaming->profile, old)->line);
    const char *placeholder =
        profile_text(names, names->functions.items[location_frames(names, fresh)->function].name);
    return was_unnamed && (renaming->fresh.unnamed == UNNAMED_BY_MODULE || strstr(placeholder, "+0x"));
}

static void take_frames(struct renaming *renaming, const struct location *fresh, location_id id)
{
    const struct profile *names = renaming->fresh.profile;
    renaming->profile->locations.items[id].frame_count = 0;
    for (const struct frame *frame = location_frames(names, fresh), *end = frame + fresh->frame_count;
         frame < end; frame++) {
        const struct function *function = &names->functions.items[frame->function];
        const struct source_function source = {profile_text(names, function->name),
                                               profile_text(names, function->system_name),
                                               profile_text(names, function->file), function->start_line,
                                               profile_text(names, function->start_file)};
        sites_add_frame(renaming->profile, id, sites_add_function(renaming->profile, &source), frame->line);
    }
}

/* What was said of the files of a module that has gained names gives way to what is true of the new ones. */
static void take_findings(struct renaming *renaming, const bool *has_gained)
{
    struct profile *profile = renaming->profile;
    const struct profile *names = renaming->fresh.profile;
    AUTO_FREE module_id *originals = memory_new(names->modules.count, sizeof *originals);
    struct findings kept = {0};
    vector_each (finding, &profile->findings)
        if (!has_gained[finding->module] || !finding_is_of_files(finding->code))
            findings_add(&kept, *finding);
    for (module_id id = NO_MODULE + 1; id < profile->modules.count; id++) {
        const struct finding problem = names->modules.items[renaming->twins[id]].problem;
        originals[renaming->twins[id]] = id;
        if (has_gained[id] || problem.code == FINDING_KALLSYMS_REFUSED ||
            problem.code == FINDING_VMLINUX_REFUSED)
            profile_explain_module(profile, id, problem);
    }
    vector_each (found, &names->findings) {
        struct finding finding = *found;
        finding.module = originals[found->module];
        if (has_gained[finding.module] || finding.code == FINDING_FILE_REFUSED || !*finding.subject)
            findings_add(&kept, finding);
    }
    findings_free(&profile->findings);
    profile->findings = kept;
}

static void rename_locations(struct renaming *renaming)
{
    struct profile *profile = renaming->profile;
    AUTO_FREE location_id *fresh_ids = memory_new(profile->locations.count, sizeof *fresh_ids);
    for (location_id id = 0; id < profile->locations.count; id++)
        fresh_ids[id] = locate_twin(renaming, &profile->locations.items[id]);
    symbolize(&renaming->fresh);

    AUTO_FREE bool *has_gained = memory_new(profile->modules.count, sizeof *has_gained);
    const struct profile *names = renaming->fresh.profile;
    for (location_id id = 0; id < profile->locations.count; id++) {
        const struct location *fresh = fresh_ids[id] == NO_ID ? NULL : &names->locations.items[fresh_ids[id]];
        if (fresh && is_better(renaming, fresh, &profile->locations.items[id])) {
            take_frames(renaming, fresh, id);
            has_gained[profile->locations.items[id].module] |= !location_is_unnamed(names, fresh);
        }
    }
    take_findings(renaming, has_gained);
}

bool resolve_later(struct profile *profile, const struct resolve_options *options)
{
    struct search_options search = options->search;
    if (!search.binary_dirs.count && !search.symfs && !search.debuginfod && !search.kallsyms &&
        !search.vmlinux && options->unnamed == UNNAMED_AS_FOUND)
        return false;
    progress_stage(options->progress, "naming");
    search.is_for_archive = true;
    AUTO_FREE id_vector kernels = {0};
    for (module_id id = NO_MODULE + 1; id < profile->modules.count; id++)
        if (module_is_kernel_proper(profile, id))
            vector_push(&kernels, id);
    for (size_t turn = 0; turn < MAX(kernels.count, 1); turn++) {
        AUTO_FREE module_id *twins = memory_new(profile->modules.count, sizeof *twins);
        struct renaming renaming = {profile,
                                    {.profile = profile_new(),
                                     .search = &search,
                                     .detail = options->detail,
                                     .unnamed = options->unnamed,
                                     .workers = options->workers},
                                    twins,
                                    .kernel = kernels.count ? kernels.items[turn] : NO_MODULE,
                                    .has_other_kernels = kernels.count > 1,
                                    .names_the_rest = turn == 0};
        modules_init(&renaming.fresh);
        add_twins(&renaming);
        rename_locations(&renaming);
        modules_free(&renaming.fresh);
        profile_free(renaming.fresh.profile);
    }
    vector_each (total, &profile->totals)
        if (total->marks & MARK_BROKEN_UNWINDING && search.binary_dirs.count)
            findings_add(&profile->findings, (struct finding){.code = FINDING_NOT_UNWOUND_AGAIN});
    return true;
}
