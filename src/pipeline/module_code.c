#include "pipeline/module_code.h"

#include "base/text.h"
#include "binary/find/directory_index.h"
#include "binary/find/plain_file.h"
#include "binary/vmlinux.h"
#include "io/file.h"
#include "profile/carried_code.h"
#include "profile/kernel_addresses.h"
#include "resolve/disassemble.h"

#define PASS_IT "pass the build that ran with --binary-dir"

struct build_id program_build_id(const struct job *job)
{
    struct elf_file *file = job->program ? elf_file_open(job->program) : NULL;
    const struct build_id id = file ? file->build_id : (struct build_id){0};
    elf_file_free(file);
    return id;
}

static bool is_named_program(const struct job *job, const struct wanted_file *wanted)
{
    const struct build_id id = program_build_id(job);
    if (wanted->build_id.size)
        return build_id_equal(&id, &wanted->build_id);
    return job->program && file_is_regular(job->program) &&
           text_equal(path_base_name(job->program), path_base_name(wanted->path));
}

static bool check_has_code(struct binary *binary, const char *path, struct error *error)
{
    const struct finding problem = binary_problem(binary);
    if (binary_identify(binary).machine != EM_NONE)
        return true;
    if (problem.code == FINDING_FILE_REFUSED)
        return FAIL(error, "the code of %s is needed, but %s %s; " PASS_IT, path, problem.subject,
                    problem.detail);
    return FAIL(error, "the code of %s is needed, but the file was not found; " PASS_IT, path);
}

static bool check_is_more_than_names(struct binary *binary, const char *path, struct error *error)
{
    AUTO(findings_free) struct findings findings = {0};
    binary_findings(binary, &findings);
    bool has_image = true;
    vector_each (finding, &findings)
        has_image &= finding->code != FINDING_ONLY_DEBUG_FILE;
    return has_image ||
           FAIL(error, "the code of %s is needed, but only its debug file was found; " PASS_IT, path);
}

/* Whether the code has the function and the line that the profile has for this location. */
static bool agrees(const struct machine_code *code, const struct profile *profile,
                   const struct location *location)
{
    const uint32_t at = machine_code_instruction_at(code, location->offset);
    if (at == NO_ID || location_is_unnamed(profile, location))
        return true;
    const struct frame known = location_frames(profile, location)[location->frame_count - 1];
    const char *symbol = profile_text(profile, profile->functions.items[known.function].system_name);
    const struct code_instruction *instruction = &code->instructions.items[at];
    for (uint32_t i = 0; i < instruction->frame_count; i++) {
        const struct code_frame frame = code->frames.items[instruction->first_frame + i];
        if (text_equal(machine_code_text(code, code->functions.items[frame.function].system_name), symbol) &&
            (!known.line || known.line == frame.line))
            return true;
    }
    return false;
}

/* One request, as it is being met. */
struct fetch {
    const struct module_code *from;
    const struct code_request *request;
    const char *path;
    struct build_id build_id;
    struct search_options search;
    struct machine_code *code;
    struct error *error;
};

/* Without a build id, the names that the profile already has are all that can tell another build. */
static bool check_fits_names(const struct fetch *fetch, const struct machine_code *code)
{
    const struct profile *profile = fetch->request->profile;
    if (fetch->build_id.size)
        return true;
    vector_each (location, &profile->locations)
        if (location->module == fetch->request->module && !agrees(code, profile, location))
            return FAIL(fetch->error, "the file that was found for %s is not the build that ran; " PASS_IT,
                        fetch->path);
    return true;
}

static bool fail_for_processor(const struct fetch *fetch)
{
    return FAIL(fetch->error,
                "%s is for a processor whose code perfconv cannot read; it reads that of x86-64 and arm64",
                fetch->path);
}

static bool read_image(const struct fetch *fetch, struct code_image image)
{
    return check_has_code(image.binary, fetch->path, fetch->error) &&
           check_is_more_than_names(image.binary, fetch->path, fetch->error) &&
           (disassemble(image, fetch->request, fetch->from->workers, fetch->code) ||
            fail_for_processor(fetch));
}

static bool read_program(const struct fetch *fetch)
{
    const struct job *job = fetch->from->job;
    struct wanted_file wanted = {fetch->path, &fetch->search, .build_id = fetch->build_id};
    wanted.is_named_by_user = is_named_program(job, &wanted);
    wanted.path = wanted.is_named_by_user ? job->program : fetch->path;
    struct binary *binary = binary_new(wanted);
    const bool ok = read_image(fetch, (struct code_image){binary});
    binary_free(binary);
    return ok;
}

static bool read_kernel(const struct fetch *fetch)
{
    const struct kernel_identity identity = {fetch->build_id, "", "_text", .reference_addr = HIDDEN_START};
    const struct vmlinux found = vmlinux_find(&fetch->search, &identity);
    const char *given = fetch->search.vmlinux;
    if (!found.binary)
        return given ? FAIL(fetch->error, "%s is not the kernel that ran, or has no symbols", given)
                     : FAIL(fetch->error, "the kernel's code is needed; pass its image with --vmlinux");
    const bool ok = read_image(fetch, (struct code_image){found.binary, HIDDEN_START - found.slide});
    binary_free(found.binary);
    return ok;
}

static bool read_jitdump(const struct fetch *fetch)
{
    if (!jitdump_is_path(fetch->path))
        return FAIL(fetch->error,
                    "%s has only names; have the runtime write a jitdump, as node does with --perf-prof",
                    fetch->path);
    AUTO_FREE char *path = plain_file_find(fetch->path, &(struct recorded_process){0}, &fetch->search).path;
    struct jitdump *dump = path ? jitdump_open(path) : NULL;
    if (!dump)
        return FAIL(fetch->error,
                    "the code in %s is needed, but the file was not found; pass its folder with "
                    "--binary-dir",
                    fetch->path);
    const bool ok = jitdump_machine(dump)
                        ? disassemble_jitdump(dump, fetch->request, fetch->code) || fail_for_processor(fetch)
                        : FAIL(fetch->error, "%s is not a jitdump that says which processor it is for", path);
    jitdump_free(dump);
    return ok;
}

static bool read_file(const struct fetch *fetch, const struct module *module)
{
    if (module->kind == MODULE_USER)
        return read_program(fetch);
    if (module->kind == MODULE_JIT)
        return read_jitdump(fetch);
    if (module_is_kernel_proper(fetch->request->profile, fetch->request->module))
        return read_kernel(fetch);
    return FAIL(fetch->error, "%s was loaded into the kernel, and perfconv cannot read such code",
                fetch->path);
}

static bool read_fitting_file(struct fetch *fetch, const struct module *module)
{
    if (module->may_mix_builds && !fetch->search.symfs)
        return FAIL(fetch->error, "the samples of %s may be of several builds; give one input at a time",
                    fetch->path);
    /* Whatever made the reader refuse a file without a build id, it would not be seen here. */
    fetch->search.is_for_archive = fetch->from->is_of_archive || module->problem.code == FINDING_FILE_REFUSED;
    if (!(fetch->search.directory_index = directory_index_new(&fetch->search.binary_dirs, fetch->error)))
        return false;
    const bool ok = read_file(fetch, module) && check_fits_names(fetch, fetch->code);
    directory_index_free(fetch->search.directory_index);
    return ok;
}

static bool holds_all(const struct machine_code *code, const struct code_request *request)
{
    vector_each (offset, &request->offsets)
        if (machine_code_routine_at(code, *offset) == NO_ID)
            return false;
    return true;
}

/* The archive's code may have lines that a file here lacks, so a file is only read for what it does not hold.
 */
static bool read_for_listing(struct fetch *fetch, const struct module *module)
{
    struct machine_code carried = {0};
    const bool is_sound = carried_code_read(fetch->request, &carried, fetch->error);
    const bool fits = is_sound && carried.is_carried && check_fits_names(fetch, &carried);
    const bool is_read =
        !(fits && holds_all(&carried, fetch->request)) && is_sound && read_fitting_file(fetch, module);
    if (fits && !is_read) {
        machine_code_free(fetch->code);
        *fetch->code = carried;
    } else {
        machine_code_free(&carried);
    }
    return fits || is_read;
}

static bool read_code(const struct code_source *source, const struct code_request *request,
                      struct machine_code *code, struct error *error)
{
    const struct module_code *self = (const struct module_code *)source;
    const struct module *module = &request->profile->modules.items[request->module];
    struct fetch fetch = {self,
                          request,
                          profile_text(request->profile, module->path),
                          build_id_parse(profile_text(request->profile, module->build_id)),
                          self->job->search,
                          code,
                          error};
    return request->wants_text && !module->may_mix_builds ? read_for_listing(&fetch, module)
                                                          : read_fitting_file(&fetch, module);
}

struct module_code module_code_of(const struct job *job, struct workers *workers, bool is_of_archive)
{
    return (struct module_code){{read_code}, job, workers, is_of_archive};
}
