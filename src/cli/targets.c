#include "cli/targets.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "io/file.h"

#define DEFAULT_FORMAT "report"
#define RECORDING_SUFFIX ".data"

enum { DEFAULT_COLUMNS = 80, DEFAULT_LINES = 24 };

struct suffix_match {
    const struct writer *writer;
    size_t length;
    bool gzip;
};

/* Among all writers, or the suffixes of `only`. */
static struct suffix_match match_suffix(const char *path, const struct writer *only)
{
    const bool further_gz = text_ends_with(path, ".gz");
    AUTO_FREE char *stem = string_copy(path, strlen(path) - (further_gz ? strlen(".gz") : 0));
    struct suffix_match best = {only, 0, further_gz || (only && only->suffixes[0].gzip)};
    for (const struct writer *const *writer = writers; *writer; writer++) {
        for (size_t i = 0; i < COUNT_OF((*writer)->suffixes) && (!only || *writer == only); i++) {
            const char *suffix = (*writer)->suffixes[i].text;
            if (suffix && strlen(suffix) > best.length &&
                (text_ends_with(stem, suffix) || text_ends_with(path, suffix)))
                best =
                    (struct suffix_match){*writer, strlen(suffix), further_gz || (*writer)->suffixes[i].gzip};
        }
    }
    return best;
}

static bool find_format(const char *name, const struct writer **found, struct error *error)
{
    AUTO_FREE char_vector names = {0};
    text_append(&names, "the formats are");
    for (const struct writer *const *writer = writers; *writer; writer++) {
        text_append(&names, "%s %s", writer == writers ? "" : ",", (*writer)->name);
        if (text_equal((*writer)->name, name))
            *found = *writer;
    }
    error_format(error, "unknown format %s; %s", name, names.items);
    return *found != NULL;
}

static bool fail_unknown_suffix(const char *path, struct error *error)
{
    AUTO_FREE char_vector suffixes = {0};
    text_append(&suffixes, "use one of");
    for (const struct writer *const *writer = writers; *writer; writer++)
        text_append(&suffixes, " %s", (*writer)->suffixes[0].text);
    return FAIL(error, "%s: unknown suffix; %s, or name a format with -f", path, suffixes.items);
}

struct terminal describe_terminal(void)
{
    const char *no_colour = getenv("NO_COLOR"), *kind = getenv("TERM");
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return (struct terminal){size.ws_col ? size.ws_col : DEFAULT_COLUMNS,
                             size.ws_row ? size.ws_row : DEFAULT_LINES,
                             .colour = !(no_colour && *no_colour) && !(kind && text_equal(kind, "dumb")),
                             .has_summary = isatty(STDERR_FILENO)};
}

static bool is_standard_output(const char *path)
{
    return text_equal(path, "-") || text_equal(path, "/dev/stdout");
}

static bool target_is_terminal(const struct target *target)
{
    return is_standard_output(target->path) && isatty(STDOUT_FILENO);
}

static bool settle_format(const struct job *job, const char *format, struct target *target,
                          struct error *error)
{
    format = !format && text_equal(target->path, "-") ? DEFAULT_FORMAT : format;
    const struct writer *named = NULL;
    if (format && !find_format(format, &named, error))
        return false;
    const struct suffix_match match = match_suffix(target->path, named);
    if (!match.writer)
        return fail_unknown_suffix(target->path, error);
    target->writer = match.writer;
    target->gzip = match.gzip;
    target->terminal = target_is_terminal(target) ? describe_terminal() : (struct terminal){0};
    if (target->writer->binary && target->terminal.columns)
        return FAIL(error, "%s is binary, and standard output is a terminal; name a file with -o",
                    target->writer->name);
    if (target->writer->is_for_compiler && !hiding_keeps_all(&job->hiding))
        return FAIL(error, "a compiler's profile needs each sample where it fell; leave out --hide, --show, "
                           "--show-from and --no-kernel");
    if (job_compares(job) && !target->writer->compares)
        return FAIL(error, "the %s format cannot show a comparison; leave out --base", target->writer->name);
    return true;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool would_overwrite(const char *output, const char *input)
{
    struct stat written, read, folder;
    if (!input || (text_equal(output, "-") ? fstat(STDOUT_FILENO, &written) : stat(output, &written)) != 0 ||
        !S_ISREG(written.st_mode))
        return false;
    if ((text_equal(input, "-") ? fstat(STDIN_FILENO, &read) : stat(input, &read)) != 0)
        return false;
    AUTO_FREE char *directory = path_directory(output);
    const char *name = path_base_name(output);
    const bool is_part = text_equal(name, "data") ||
                         (text_starts_with(name, "data.") && !name[5 + strspn(name + 5, "0123456789")]);
    return same_file(&written, &read) ||
           (is_part && stat(directory, &folder) == 0 && same_file(&folder, &read));
}

static bool check_spares_inputs(const struct job *job, const char *path, struct error *error)
{
    bool overwrites =
        would_overwrite(path, job->search.kallsyms) || would_overwrite(path, job->search.vmlinux);
    vector_each (base, &job->bases)
        overwrites |= would_overwrite(path, *base);
    vector_each (input, &job->inputs)
        overwrites |= would_overwrite(path, *input);
    return !overwrites ||
           FAIL(error, "%s is an input, and will not be overwritten; name another output", path);
}

/* Hard links are apart, since each gets a new file. */
static bool lead_to_one_place(const char *a, const char *b)
{
    if (is_standard_output(a) && is_standard_output(b))
        return true;
    AUTO_FREE char *left = path_follow_links(text_equal(a, "-") ? "/dev/stdout" : a),
                   *right = path_follow_links(text_equal(b, "-") ? "/dev/stdout" : b);
    if (!left || !right || !text_equal(path_base_name(left), path_base_name(right)) ||
        text_equal(left, "/dev/null"))
        return false;
    AUTO_FREE char *left_folder = path_directory(left), *right_folder = path_directory(right);
    struct stat one, other;
    /* A terminal or a pipe may well take both standard output and standard error. */
    const bool is_file = stat(left, &one) == 0 ? S_ISREG(one.st_mode) : !strchr(left, '[');
    return (is_file || text_equal(a, b)) && stat(left_folder, &one) == 0 && stat(right_folder, &other) == 0 &&
           same_file(&one, &other);
}

/* Whether it differs from the first `count` targets. */
static bool check_is_new(const struct job *job, size_t count, const char *path, struct error *error)
{
    for (size_t i = 0; i < count; i++)
        if (lead_to_one_place(job->targets.items[i].path, path))
            return FAIL(error, "two outputs go to %s",
                        text_equal(path, "-") ? "standard output; name a file with -o" : path);
    return check_spares_inputs(job, path, error);
}

/* Under --record, NAME.data is the recording itself, unless -f can only mean that output. */
static bool take_recording_path(struct job *job, const char *format, struct error *error)
{
    if (!job_records(job) || (format && job->targets.count == 1))
        return true;
    vector_each (target, &job->targets) {
        if (!text_ends_with(target->path, RECORDING_SUFFIX))
            continue;
        if (job->recording_path)
            return FAIL(error, "%s: the recording is already kept in %s", target->path, job->recording_path);
        job->recording_path = target->path;
    }
    vector_retain(target, &job->targets, target->path != job->recording_path);
    return true;
}

bool targets_settle(struct job *job, const char *format, struct error *error)
{
    if (!take_recording_path(job, format, error))
        return false;
    if (format && job->targets.count > 1)
        return FAIL(error, "-f names the format of one output; with several, their suffixes do");
    if (!job->targets.count && !job->recording_path && (!job->browses || format))
        vector_push(&job->targets, (struct target){"-"});
    for (size_t i = 0; i < job->targets.count; i++) {
        struct target *target = &job->targets.items[i];
        if (!settle_format(job, format, target, error) || !check_is_new(job, i, target->path, error))
            return false;
    }
    if (job->recording_path && !check_is_new(job, job->targets.count, job->recording_path, error))
        return false;
    if (job->recording_path && job->summary_path && lead_to_one_place(job->recording_path, job->summary_path))
        return FAIL(error, "two outputs go to %s", job->summary_path);
    return !job->summary_path || check_is_new(job, job->targets.count, job->summary_path, error);
}

static bool check_writable(const char *path, struct error *error)
{
    AUTO_FREE char *directory = path_directory(path);
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists ? S_ISDIR(status.st_mode) : errno == ELOOP)
        return FAIL(error, "cannot write %s: %s", path, strerror(exists ? EISDIR : ELOOP));
    if (text_equal(path, "-") || access(exists ? path : directory, W_OK) == 0)
        return true;
    return FAIL(error, "cannot write %s: %s", path, strerror(errno));
}

bool targets_check_writable(const struct job *job, struct error *error)
{
    vector_each (target, &job->targets)
        if (!check_writable(target->path, error))
            return false;
    return (!job->summary_path || check_writable(job->summary_path, error)) &&
           (!job->recording_path || check_writable(job->recording_path, error));
}
