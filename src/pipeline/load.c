#include "pipeline/load.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "binary/find/directory_index.h"
#include "converters/reader.h"
#include "findings/wording.h"
#include "io/file.h"
#include "pipeline/names.h"
#include "profile/arguments.h"
#include "profile/kernel_addresses.h"
#include "profile/merge.h"
#include "profile/runs.h"
#include "resolve/later.h"
#include "views/quality/shown_findings.h"

struct loader {
    const struct job *job;
    struct read_options read;
    struct resolve_options resolve;
    struct jit_names *jit_names; /* NULL unless runs are merged or compared */
    bool *has_archive;
    struct error *error;
};

/* What several inputs, or one that needs changing, add up to. */
struct sum {
    struct merger profile, base;
    size_t count;
    bool has_base;
    uint32_t next_run; /* 0 if they are parts of the same runs */
};

/* Where one side comes from. */
struct origin {
    const string_vector *paths;
    profile_vector *recorded; /* if it has any, they are taken in the place of the paths */
    bool are_runs;            /* each, and not parts to be added up */
    const char *refusal;      /* why an input may not be a comparison, unless it may */
};

static const char *input_name(const struct job *job, const char *path)
{
    return !text_equal(path, "-") ? path : job->piped.name ? job->piped.name : "standard input";
}

static bool is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* A mistyped path would otherwise only show as missing names. */
static bool check_search_path(const char *option, const char *path, bool wants_directory, struct error *error)
{
    if (!path)
        return true;
    const int cause = access(path, R_OK) != 0                 ? errno
                      : is_directory(path) == wants_directory ? 0
                      : wants_directory                       ? ENOTDIR
                                                              : EISDIR;
    return !cause || FAIL(error, "%s %s: %s", option, path, strerror(cause));
}

bool load_check_paths(const struct job *job, struct error *error)
{
    const struct search_options *search = &job->search;
    vector_each (directory, &job->source_dirs)
        if (!check_search_path("--source-dir", *directory, true, error))
            return false;
    vector_each (directory, &search->binary_dirs)
        if (!check_search_path("--binary-dir", *directory, !file_is_regular(*directory), error))
            return false;
    return check_search_path("--symfs", search->symfs, true, error) &&
           check_search_path("--kallsyms", search->kallsyms, false, error) &&
           check_search_path("--vmlinux", search->vmlinux, false, error);
}

struct job job_of_one_input(const struct job *job, const char **path)
{
    return (struct job){.inputs = {path, 1},
                        .piped = job->piped,
                        .read = {.field_keys = job->read.field_keys, .weight_field = job->read.weight_field},
                        .search = job->search,
                        .no_inline = job->no_inline,
                        .no_leaf_caller = job->no_leaf_caller,
                        .names = job->names,
                        .unnamed = job->unnamed,
                        .labels = job->labels};
}

static bool fail_for_lack_of_samples(const struct profile *profile, const char *cure, struct error *error)
{
    AUTO(findings_free) struct findings findings = {0};
    AUTO(arena_free) struct arena arena = {0};
    AUTO_FREE string_vector causes = {0};
    findings_shown((struct series){profile, NO_ID}, false, &findings);
    findings_warnings(&findings, &causes, &arena);
    error_format(error, "the recording has no samples; %s",
                 causes.count ? causes.items[0]
                 : cure       ? cure
                              : "let the program run for longer, or record with a higher -F");
    return false;
}

static bool read_input(const struct loader *loader, const char *path, struct reading *reading)
{
    AUTO_FREE char *file = string_format(is_directory(path) ? "%s/data" : "%s", path);
    if (is_directory(path) && access(file, F_OK) != 0)
        return FAIL(loader->error, "it is a directory, and not one that perf record --threads made");
    struct input *input = input_open(file, loader->error);
    if (!input)
        return false;
    input_evict_on(input, loader->resolve.workers);
    const struct bytes start = input_peek(input);
    const struct read_request request = {file, &loader->read, &loader->resolve};
    const bool ok = start.size ? reader_for(start)->read(&request, input, reading, loader->error)
                               : FAIL(loader->error, "it is empty");
    input_free(input);
    if (!ok)
        return false;
    job_validate(loader->job, reading->profile, reading->base);
    *loader->has_archive |= reading->names != NAMED_AS_ASKED;
    if (!reading->profile->totals.count &&
        findings_count(&reading->profile->findings, FINDING_NEGATIVE_LEFT_OUT))
        return FAIL(loader->error, "all its values are negative, as in a delta profile where nothing grew; "
                                   "compare the two profiles that it came from with --base");
    return reading->names != NAMED_AS_ASKED || reading->profile->totals.count ||
           loader->job->piped.may_be_empty ||
           fail_for_lack_of_samples(reading->profile,
                                    text_equal(path, "-") ? loader->job->piped.cure_for_no_samples : NULL,
                                    loader->error);
}

/* Among several inputs, damage has to say whose it is. */
static void attribute_damage(struct profile *profile, const char *name)
{
    struct findings attributed = {0};
    vector_each (finding, &profile->findings) {
        struct finding copy = *finding;
        copy.subject = finding_topic(copy.code) == ABOUT_DAMAGE && !*copy.subject ? name : copy.subject;
        findings_add(&attributed, copy);
    }
    findings_free(&profile->findings);
    profile->findings = attributed;
}

static void amend_piped(const struct job *job, struct profile *profile)
{
    if (job->piped.command)
        profile->command_line = profile_string(profile, job->piped.command);
}

/* Every input passes here, so that no reader and no writer has secrets to keep. */
static void forget_secrets(const struct job *job, struct profile **profile)
{
    profile_hide_kernel_addresses(*profile);
    if (!job->keeps_arguments)
        profile_forget_arguments(profile);
}

/* A lone input that needs no change is taken as it is, which saves a copy. */
static bool add_reading(const struct loader *loader, struct reading *reading, bool is_alone, struct sum *sum)
{
    const struct job *job = loader->job;
    /* What was added to one side alone would pass for growth. */
    if (sum->count++ && sum->has_base != (reading->base != NULL))
        return FAIL(loader->error, "a comparison and an ordinary profile cannot be added up; merge each "
                                   "side, and then compare them with --base");
    sum->has_base = reading->base;
    bool is_renamed = reading->names != NAMED_AS_ASKED && resolve_later(reading->profile, &loader->resolve);
    forget_secrets(job, &reading->profile);
    if (reading->base) {
        is_renamed |= resolve_later(reading->base, &loader->resolve);
        forget_secrets(job, &reading->base);
    }
    if (loader->jit_names)
        jit_names_turn_to(loader->jit_names, reading->profile);
    const bool renames_jit = loader->jit_names && loader->jit_names->renamings.count;
    const struct naming naming = {reading->names == NAMED_ELSEWHERE, job->names, loader->jit_names};
    const struct copy_rules rules = {
        .rename = naming.adopts || naming.style != NAMES_DEFAULT || renames_jit ? names_restyle : NULL,
        .context = &naming,
        .drops_inlines = job->no_inline && reading->names != NAMED_AS_ASKED,
        .labels = job->labels,
        .first_run = sum->next_run,
    };
    if (is_alone && !is_renamed && !rules.rename && !rules.drops_inlines && !rules.labels.count)
        return true;
    progress_stage(loader->resolve.progress, "merging");
    const bool ok = merger_add(&sum->profile, reading->profile, &rules, loader->error) &&
                    (!reading->base || merger_add(&sum->base, reading->base, &rules, loader->error));
    sum->next_run += sum->next_run ? profile_last_run(reading->profile) : 0;
    reading_free(reading);
    return ok;
}

static bool read_path(const struct loader *loader, const struct origin *origin, const char *path,
                      struct reading *reading)
{
    progress_stage(loader->resolve.progress, "reading");
    *reading = (struct reading){profile_new()};
    if (!read_input(loader, path, reading))
        return false;
    if (reading->base && origin->refusal)
        return FAIL(loader->error, "it is itself a comparison, and %s", origin->refusal);
    if (origin->paths->count > 1)
        attribute_damage(reading->profile, input_name(loader->job, path));
    if (text_equal(path, "-"))
        amend_piped(loader->job, reading->profile);
    return true;
}

static bool load_side(const struct loader *loader, const struct origin *origin, struct reading *side)
{
    profile_vector *recorded = origin->recorded;
    const size_t count = recorded->count ? recorded->count : origin->paths->count;
    struct sum sum = {.next_run = count > 1 && (recorded->count || origin->are_runs)};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const char *path = recorded->count ? "-" : origin->paths->items[i];
        if (recorded->count) {
            *side = (struct reading){recorded->items[i]};
            recorded->items[i] = NULL;
        }
        ok = (recorded->count || read_path(loader, origin, path, side)) &&
             add_reading(loader, side, count == 1, &sum) &&
             (sum.next_run <= MOST_RUNS + 1 ||
              FAIL(loader->error, "a side may have %d runs at most", MOST_RUNS));
        if (!ok) {
            error_prefix(loader->error, input_name(loader->job, path));
            reading_free(side);
        }
    }
    if (!side->profile)
        *side = (struct reading){merger_finish(&sum.profile), merger_finish(&sum.base)};
    return ok &&
           (!recorded->count || side->profile->totals.count || loader->job->piped.may_be_empty ||
            fail_for_lack_of_samples(side->profile, loader->job->piped.cure_for_no_samples, loader->error));
}

static bool load_base(struct loader loader, struct outcome *outcome)
{
    const struct job *job = loader.job;
    struct reading side = {0};
    loader.read.keep_times = loader.read.keep_activity = false;
    if (job->has_base_time) {
        loader.read.has_time_range = job->base_time.has_time_range;
        loader.read.from_ns = job->base_time.from_ns;
        loader.read.to_ns = job->base_time.to_ns;
    }
    const struct origin origin = {job_base_paths(job), &outcome->recorded[BEFORE], job->bases.count > 1,
                                  "cannot be the base of another"};
    const bool ok = load_side(&loader, &origin, &side);
    outcome->base = side.profile;
    if (!ok && (job->has_base_time || job->records_base))
        error_prefix(loader.error, "in the base");
    if (ok && job->piped.may_be_empty && !outcome->profile->totals.count && !outcome->base->totals.count)
        return fail_for_lack_of_samples(outcome->profile, job->piped.cure_for_no_samples, loader.error);
    if (!ok || profiles_fit(outcome->profile, outcome->base, "compared with", loader.error))
        return ok;
    error_prefix(loader.error,
                 job->records_base ? "--base-command" : input_name(job, origin.paths->items[0]));
    return false;
}

bool load(const struct job *job, const struct workshop *workshop, struct outcome *outcome,
          struct error *error)
{
    AUTO(jit_names_free) struct jit_names jit_names = {0};
    const bool has_several = job_compares(job) || job->inputs.count > 1 || outcome->recorded[AFTER].count > 1;
    struct loader loader = {
        .job = job,
        .read = job->read,
        .resolve = {.search = job->search,
                    .detail = job->no_inline ? NAMES_OUTERMOST : NAMES_INLINES,
                    .unnamed = job->unnamed,
                    .inject_leaf_callers = !job->no_leaf_caller,
                    .workers = workshop->workers,
                    .progress = workshop->progress},
        .jit_names = has_several && job->names != NAMES_RAW ? &jit_names : NULL,
        .has_archive = &outcome->has_archive,
        .error = error,
    };
    loader.resolve.search.program = job->program;
    loader.read.keep_times = job->timestamps;
    vector_each (target, &job->targets) {
        loader.read.keep_times |= target->writer->uses_times;
        loader.read.keep_branches |= target->writer->is_for_compiler;
        loader.read.keep_activity |= target->writer->uses_activity >=
                                     (target->terminal.columns ? ACTIVITY_ON_TERMINAL : ALWAYS_ACTIVITY);
    }
    struct reading side = {0};
    /* Both sides are read alike, or a sum of runs would be compared with their mean. */
    const struct origin origin = {
        &job->inputs, &outcome->recorded[AFTER], job->bases.count > 1,
        job_compares(job) ? "cannot be compared with --base; write archives without --base" : NULL};
    if (!load_check_paths(job, error))
        return false;
    struct directory_index *index = loader.resolve.search.directory_index =
        directory_index_new(&job->search.binary_dirs, error);
    bool ok = index && load_side(&loader, &origin, &side);
    outcome->profile = side.profile;
    outcome->base = side.base;
    ok = ok && (!job_compares(job) || load_base(loader, outcome));
    directory_index_free(index);
    return ok;
}
