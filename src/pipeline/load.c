#include "pipeline/load.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "converters/pprof/reader.h"
#include "pipeline/names.h"
#include "profile/merge.h"
#include "resolve/resolve.h"
#include "views/compare.h"

struct loader {
    const struct options *options;
    struct workers *workers;
    struct progress *progress;
    struct error *error;
};

static const char *input_name(const char *path)
{
    return text_equal(path, "-") ? "standard input" : path;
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

static bool check_search_paths(const struct search_options *search, struct error *error)
{
    vector_each (directory, &search->binary_dirs)
        if (!check_search_path("--binary-dir", *directory, true, error))
            return false;
    return check_search_path("--symfs", search->symfs, true, error) &&
           check_search_path("--kallsyms", search->kallsyms, false, error) &&
           check_search_path("--vmlinux", search->vmlinux, false, error);
}

static bool read_recording(const struct loader *loader, struct input *input, const char *path,
                           struct profile *profile)
{
    const struct options *options = loader->options;
    struct resolve_options resolve = {
        .read = &options->read,
        .search = options->search,
        .detail = options->no_inline ? NAMES_OUTERMOST : NAMES_INLINES,
        .inject_leaf_callers = !options->no_leaf_caller,
        .workers = loader->workers,
        .progress = loader->progress,
    };
    resolve.search.recording_modified_ns = input_modified_ns(input);
    struct recording *recording = recording_open(input, path, loader->error);
    const bool ok = recording && resolve_recording(recording, &resolve, profile, loader->error);
    recording_free(recording);
    return ok;
}

static bool read_pprof(const struct loader *loader, struct input *input, struct profile *profile)
{
    enum pprof_origin origin;
    if (!pprof_read(input, &loader->options->read, profile, &origin, loader->error))
        return false;
    if (origin == PPROF_FOREIGN)
        names_adopt(profile);
    if (loader->options->no_inline)
        profile_drop_inlines(profile);
    return true;
}

static bool read_input(const struct loader *loader, const char *path, struct profile *profile)
{
    if (text_equal(path, "-") && isatty(STDIN_FILENO))
        return FAIL(loader->error,
                    "it is a terminal; pipe a recording in, as in perf record -o - ./app | perfconv -");
    AUTO_FREE char *file = string_format(is_directory(path) ? "%s/data" : "%s", path);
    if (is_directory(path) && access(file, F_OK) != 0)
        return FAIL(loader->error, "it is a directory, and not one that perf record --threads made");
    struct input *input = input_open(file, loader->error);
    if (!input)
        return false;
    const struct bytes start = input_peek(input);
    const bool ok = start.size == 0              ? FAIL(loader->error, "it is empty")
                    : recording_has_magic(start) ? read_recording(loader, input, file, profile)
                                                 : read_pprof(loader, input, profile);
    input_free(input);
    return ok;
}

static struct profile *load_one(const struct loader *loader, const char *path)
{
    progress_stage(loader->progress, "reading");
    struct profile *profile = profile_new();
    if (!read_input(loader, path, profile)) {
        error_prefix(loader->error, input_name(path));
        profile_free(profile);
        return NULL;
    }
    names_restyle(profile, loader->options->names);
    return profile;
}

typedef bool merge_function(struct profile *into, const struct profile *from, struct error *error);

static bool load_into(const struct loader *loader, const char *path, struct profile *into,
                      merge_function *merge)
{
    struct profile *profile = load_one(loader, path);
    if (!profile)
        return false;
    progress_stage(loader->progress, "merging");
    const bool ok = merge(into, profile, loader->error);
    if (!ok)
        error_prefix(loader->error, input_name(path));
    profile_free(profile);
    return ok;
}

struct profile *load_profile(const struct options *options, struct workers *workers,
                             struct progress *progress, struct error *error)
{
    const struct loader loader = {options, workers, progress, error};
    if (!check_search_paths(&options->search, error))
        return NULL;
    struct profile *profile = load_one(&loader, options->inputs.items[0]);
    bool ok = profile != NULL;
    for (size_t i = 1; ok && i < options->inputs.count; i++)
        ok = load_into(&loader, options->inputs.items[i], profile, profile_merge);
    ok = ok && (!options->base || load_into(&loader, options->base, profile, profile_merge_base));
    if (!ok || !profile_filter(profile, &options->filter, error)) {
        profile_free(profile);
        return NULL;
    }
    if (options->normalize)
        compare_normalize(profile);
    return profile;
}
