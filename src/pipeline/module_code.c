#include "pipeline/module_code.h"

#include "base/text.h"
#include "binary/find/directory_index.h"
#include "io/file.h"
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
    struct findings findings = {0};
    binary_findings(binary, &findings);
    bool has_image = true;
    vector_each (finding, &findings)
        has_image &= finding->code != FINDING_ONLY_DEBUG_FILE;
    findings_free(&findings);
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

/* Without a build id, the names that the profile already has are all that can tell another build. */
static bool check_fits_names(const struct machine_code *code, const struct code_request *request,
                             const char *path, struct error *error)
{
    vector_each (location, &request->profile->locations)
        if (location->module == request->module && !agrees(code, request->profile, location))
            return FAIL(error, "the file that was found for %s is not the build that ran; " PASS_IT, path);
    return true;
}

static bool read_code(const struct code_source *source, const struct code_request *request,
                      struct machine_code *code, struct error *error)
{
    const struct module_code *self = (const struct module_code *)source;
    const struct module *module = &request->profile->modules.items[request->module];
    const char *path = profile_text(request->profile, module->path);
    if (module->kind != MODULE_USER)
        return FAIL(error, "%s is not a program or a library, so its code cannot be read", path);

    struct search_options search = self->job->search;
    /* Whatever made the reader refuse a file without a build id, it would not be seen here. */
    search.is_for_archive = self->is_of_archive || module->problem.code == FINDING_FILE_REFUSED;
    if (!(search.directory_index = directory_index_new(&search.binary_dirs, error)))
        return false;
    struct wanted_file wanted = {
        path, &search, .build_id = build_id_parse(profile_text(request->profile, module->build_id))};
    wanted.is_named_by_user = is_named_program(self->job, &wanted);
    wanted.path = wanted.is_named_by_user ? self->job->program : path;
    struct binary *binary = binary_new(wanted);
    const bool ok = check_has_code(binary, path, error) && check_is_more_than_names(binary, path, error) &&
                    (disassemble(binary, request, self->workers, code) ||
                     FAIL(error,
                          "%s is for a processor whose code perfconv cannot read; it reads that of "
                          "x86-64 and arm64",
                          path)) &&
                    (wanted.build_id.size || check_fits_names(code, request, path, error));
    binary_free(binary);
    directory_index_free(search.directory_index);
    return ok;
}

struct module_code module_code_of(const struct job *job, struct workers *workers, bool is_of_archive)
{
    return (struct module_code){{read_code}, job, workers, is_of_archive};
}
