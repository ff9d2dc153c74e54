#include "cli/record_options.h"

#include <ctype.h>

#include "base/text.h"
#include "cli/values.h"
#include "io/code_journal.h"
#include "pipeline/named_fields.h"
#include "profile/wall.h"
#include "record/perf_options.h"
#include "record/perf_words.h"

bool record_set_duration(struct record_request *request, const char *text, struct error *error)
{
    AUTO_FREE char *in_seconds = string_format("%ss", text);
    const bool is_bare = !text[strspn(text, "0123456789.")];
    return (parse_duration(is_bare ? in_seconds : text, &request->duration_ns, error) &&
            request->duration_ns) ||
           FAIL(error, "expected a time above 0, such as 30, 1.5s or 500ms");
}

/* At white space, except within quotes. Nothing is expanded. */
static bool split_words(const char *text, string_vector *words, struct arena *arena, struct error *error)
{
    AUTO_FREE char *word = memory_new(strlen(text) + 1, 1);
    char quote = 0;
    while (*(text += strspn(text, " \t\n\v\f\r"))) {
        size_t length = 0;
        for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (quote && *text == quote)
                quote = 0;
            else if (!quote && (*text == '\'' || *text == '"'))
                quote = *text;
            else
                word[length++] = *text;
        }
        vector_push(words, arena_copy(arena, word, length));
    }
    return !quote || FAIL(error, "a quote is not closed");
}

bool record_add_words(struct record_request *request, const char *text, struct arena *arena,
                      struct error *error)
{
    AUTO_FREE string_vector words = {0};
    const bool ok = split_words(text, &words, arena, error);
    vector_each (word, &words)
        perf_words_add(&request->perf_words, *word, arena);
    return ok;
}

static bool check_request(const struct record_request *request, const struct job *job, struct error *error)
{
    if (job->inputs.count)
        return FAIL(error, "--record reads no input; to run %s, put -- before it", job->inputs.items[0]);
    if (!request->command.count && !job->filter.pids.count && !request->all_cpus)
        return FAIL(error, "--record needs a command after --, or --pid, or --all-cpus");
    if (job->filter.pids.count && request->all_cpus)
        return FAIL(error, "--record takes either --pid or --all-cpus");
    if (job->view.weight_field && !job->event && !plan_has_users_events(request))
        return FAIL(error, "--weight %s needs a tracepoint with that field; name one with -e",
                    job->view.weight_field);
    if (job->bases.count ? job_readings_of(job, "-") > 0 : job->has_base_time)
        return FAIL(error, "with --record, the base must be a file; record to an archive with --timestamps, "
                           "and then compare");
    if (perf_words_check(request, error))
        return true;
    error_prefix(error, "--perf-args");
    return false;
}

static const char *join(const string_vector *words, struct arena *arena)
{
    AUTO_FREE char_vector line = {0};
    vector_each (word, words)
        text_append(&line, "%s%s", line.count ? " " : "", *word);
    return arena_string(arena, line.items);
}

static bool records_counts_only(const struct record_request *request)
{
    struct event_kinds kinds = {0};
    event_list_survey(request->event ? request->event : "cpu-clock", &kinds);
    return !kinds.has_timed && !plan_has_users_events(request);
}

static const char *cure_for_no_samples(const struct record_request *request)
{
    if (plan_has_users_events(request) || request->all_cpus || request->wants_sleeps)
        return NULL;
    return records_counts_only(request) ? "the event did not occur"
           : request->pids.count ? "the process and its descendants were idle, so put it under load, or see "
                                   "where it waits with -e wall"
                                 : NULL;
}

void record_describe_input(const struct record_request *request, struct job *job, struct arena *arena)
{
    if (record_follows_command(request))
        job->piped.command = join(&request->command, arena);
    job->piped.cure_for_no_samples = cure_for_no_samples(request);
    /* A count of zero is a result to compare, whereas a clock without samples has measured nothing. */
    job->piped.may_be_empty |= job_compares(job) && records_counts_only(request);
    job->piped.name = record_follows_command(request) ? request->command.items[0]
                      : request->all_cpus             ? "--all-cpus"
                                                      : "--pid";
}

bool record_settle(struct record_request *request, struct job *job, struct arena *arena, struct error *error)
{
    if (!check_request(request, job, error))
        return false;
    const char *perf = getenv("PERF"), *metric = job->event;
    request->perf = perf && *perf ? perf : "perf";
    request->wants_data_addresses = job_wants_data(job);
    request->wants_cpu_numbers = job->read.cpus.count > 0;
    request->wants_sleeps = metric && (text_equal(metric, WALL_METRIC) || text_equal(metric, "off-cpu"));
    if (metric && !request->wants_sleeps)
        request->event = text_equal(metric, "cpu") ? "cpu-clock" : metric;
    /* perf may record a list, or another event in its place, and the first with samples is then shown. */
    if (metric && request->event && !text_equal(metric, "cpu") && !plan_has_users_events(request))
        job->event = NULL;
    /* A clock's samples have no address, and page faults have one on every machine. */
    if (!metric && request->wants_data_addresses)
        request->event = "page-faults";
    /* As a filter it would drop the children that perf follows. */
    request->pids = job->filter.pids;
    job->filter.pids = (id_vector){0};
    vector_push(&job->inputs, "-");
    request->code_journal_fd = job->search.code_journal_fd = code_journal_create();
    record_describe_input(request, job, arena);
    return true;
}

bool record_check_unused(const struct record_request *request, struct error *error)
{
    const char *option = request->all_cpus                ? "--all-cpus"
                         : request->duration_ns           ? "--duration"
                         : request->leaves_runtimes_alone ? "--no-runtime-flags"
                         : request->perf_words.count      ? "--perf-args"
                                                          : NULL;
    return !option || FAIL(error, "%s needs --record", option);
}

bool record_set_base_command(string_vector *command, struct job *job, const char *text, struct arena *arena,
                             struct error *error)
{
    if (job->records_base)
        return FAIL(error, "given twice; it takes one value");
    job->records_base = true;
    return split_words(text, command, arena, error) && (command->count || FAIL(error, "expected a command"));
}

bool record_check_repeats(const struct record_request *request, const struct job *job, unsigned repeats,
                          struct error *error)
{
    const char *option = job->records_base ? "--base-command" : "--repeat";
    if ((repeats || job->records_base) && !job_records(job))
        return FAIL(error, "%s needs --record", option);
    if (repeats <= 1 && !job->records_base)
        return true;
    if (job->records_base && job->bases.count)
        return FAIL(error, "the base is either --base or --base-command");
    if (!request->command.count && (job->records_base || !request->duration_ns))
        return FAIL(error, "%s needs a command after --%s", option,
                    job->records_base ? "" : ", or --duration");
    return !job->recording_path ||
           FAIL(error, "%s can hold one run only; with %s, write an archive such as profile.pb.gz",
                job->recording_path, option);
}
