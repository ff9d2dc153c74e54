#include "cli/options.h"

#include <getopt.h>
#include <sched.h>

#include "base/text.h"
#include "cli/option_table.h"
#include "cli/record_options.h"
#include "cli/targets.h"
#include "cli/values.h"
#include "pipeline/named_fields.h"
#include "profile/runs.h"
#include "terminal/screen.h"

enum { MOST_DEFAULT_JOBS = 8, MOST_JOBS = 1024, FIRST_LONG_CODE = 256, LARGEST_GROWTH_PERCENT = 100000 };

struct options options_default(void)
{
    cpu_set_t cpus;
    const int cpu_count =
        sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : MOST_DEFAULT_JOBS;
    return (struct options){
        .job = {.resolution_ns = RESOLUTION_AUTOMATIC,
                .gates = {.min_symbolized_percent = -1, .fail_above_percent = -1},
                .validates = getenv("PERFCONV_VALIDATE") != NULL},
        .jobs = MIN(cpu_count, MOST_DEFAULT_JOBS),
    };
}

/* The field that a switch turns on, or NULL for any other option. */
static bool *switch_field(struct options *options, enum option_id id)
{
    bool *const fields[OPTION_COUNT] = {
        [OPTION_RECORD] = &options->records,
        [OPTION_ALL_CPUS] = &options->record.all_cpus,
        [OPTION_NO_RUNTIME_FLAGS] = &options->record.leaves_runtimes_alone,
        [OPTION_NO_INLINE] = &options->job.no_inline,
        [OPTION_NO_LEAF_CALLER] = &options->job.no_leaf_caller,
        [OPTION_NO_KERNEL] = &options->job.hiding.no_kernel,
        [OPTION_EMBED_SOURCE] = &options->job.embeds_source,
        [OPTION_EMBED_CODE] = &options->job.embeds_code,
        [OPTION_LINES] = &options->job.view.lines,
        [OPTION_ANNOTATE] = &options->job.view.annotate,
        [OPTION_REVERSE] = &options->job.view.reverse,
        [OPTION_DEBUGINFOD] = &options->job.search.debuginfod,
        [OPTION_KEEP_ARGUMENTS] = &options->job.keeps_arguments,
        [OPTION_TIMESTAMPS] = &options->job.timestamps,
        [OPTION_CALLERS] = &options->job.report.callers,
        [OPTION_TREE] = &options->job.report.tree,
        [OPTION_BROWSE] = &options->job.browses,
        [OPTION_NORMALIZE] = &options->job.normalize,
        [OPTION_STRICT] = &options->job.gates.strict,
        [OPTION_QUIET] = &options->quiet,
        [OPTION_VERBOSE] = &options->verbose,
    };
    return fields[id];
}

/* The field that keeps an option's argument as it is, or NULL. */
static const char **text_field(struct options *options, enum option_id id)
{
    const char **const fields[OPTION_COUNT] = {
        [OPTION_FORMAT] = &options->format,
        [OPTION_EVENT] = &options->job.event,
        [OPTION_FOCUS] = &options->job.filter.focus,
        [OPTION_IGNORE] = &options->job.filter.ignore,
        [OPTION_HIDE] = &options->job.hiding.hide,
        [OPTION_SHOW] = &options->job.hiding.show,
        [OPTION_SHOW_FROM] = &options->job.hiding.show_from,
        [OPTION_SOURCE] = &options->job.report.source,
        [OPTION_DISASSEMBLE] = &options->job.report.disassemble,
        [OPTION_SYMFS] = &options->job.search.symfs,
        [OPTION_KALLSYMS] = &options->job.search.kallsyms,
        [OPTION_VMLINUX] = &options->job.search.vmlinux,
        [OPTION_PARENT] = &options->job.report.parent,
        [OPTION_PROGRAM] = &options->job.program,
        [OPTION_SUMMARY] = &options->job.summary_path,
    };
    return fields[id];
}

static bool set_choice(struct options *options, enum option_id id, const char *text, struct error *error)
{
    unsigned position;
    if (!parse_choice(text, option_table[id].argument, &position, error))
        return false;
    if (id == OPTION_GROUP)
        options->job.view.group = position;
    else if (id == OPTION_NAMES)
        options->job.names = position;
    else if (id == OPTION_UNNAMED)
        options->job.unnamed = UNNAMED_BY_MODULE + position;
    else
        options->job.report.sort = SORT_TOTAL + position;
    return true;
}

static bool set_count(struct options *options, enum option_id id, const char *text, struct error *error)
{
    uint64_t count;
    if (!parse_count(text,
                     id == OPTION_JOBS     ? MOST_JOBS
                     : id == OPTION_REPEAT ? MOST_RUNS
                                           : INT32_MAX,
                     &count, error))
        return false;
    if (id == OPTION_JOBS)
        options->jobs = (unsigned)count;
    else if (id == OPTION_REPEAT)
        options->repeats = (unsigned)count;
    else
        options->job.report.top = count;
    return true;
}

static bool set_text(struct options *options, enum option_id id, const char *text, struct error *error)
{
    const char **field = text_field(options, id);
    const bool is_regex = text_equal(option_table[id].argument, "REGEX");
    if (is_regex && !check_regex(text, error))
        return false;
    /* Letting the last one win would silently drop what the user asked for first. */
    if (*field && !is_regex && !text_equal(*field, text))
        return FAIL(error, "given twice; it takes one value");
    *field = *field && is_regex ? arena_format(&options->arena, "(%s)|(%s)", *field, text) : text;
    return true;
}

static bool add_label(struct options *options, const char *text, struct error *error)
{
    label_pairs *labels = &options->job.labels;
    if (!parse_label(text, labels, &options->arena, error))
        return false;
    const struct label_pair added = labels->items[--labels->count];
    if (label_key_is_of_thread(added.key) || text_starts_with(added.key, "pprof::"))
        return FAIL(error, "%s has a meaning of its own; choose another key", added.key);
    vector_each (label, labels)
        if (text_equal(label->key, added.key))
            return text_equal(label->value, added.value) ||
                   FAIL(error, "%s is given twice; it takes one value", added.key);
    labels->count++;
    return true;
}

static bool add_keys(struct options *options, const char *text, struct error *error)
{
    AUTO_FREE string_vector keys = {0};
    parse_names(text, &keys, &options->arena);
    bool ok = true;
    vector_each (key, &keys)
        ok = ok && breakdown_add_key(&options->job.report.breakdown, *key, error);
    return ok;
}

static bool set_weight(struct view *view, const char *text, struct error *error)
{
    view->weight = text_equal(text, "samples") ? WEIGHT_SAMPLES : WEIGHT_PERIOD;
    view->weight_field = view->weight == WEIGHT_SAMPLES || text_equal(text, "period") ? NULL : text;
    return *text || FAIL(error, "expected period, samples or a field");
}

static bool add_fields(struct options *options, const char *text, struct error *error)
{
    AUTO_FREE string_vector names = {0};
    parse_names(text, &names, &options->arena);
    bool ok = names.count;
    vector_each (name, &names) {
        ok &= **name != '\0';
        job_keep_field(&options->job, *name, &options->arena);
    }
    return ok || FAIL(error, "expected the name of a field");
}

/* A file that is named again would pass for a run without any noise. */
static bool add_base(struct job *job, const char *path, struct error *error)
{
    vector_each (base, &job->bases)
        if (text_equal(*base, path))
            return FAIL(error, "given twice; each file is another run");
    vector_push(&job->bases, path);
    return true;
}

static bool set_value(struct options *options, enum option_id id, const char *text, struct error *error)
{
    switch (id) {
    case OPTION_INPUT:
        vector_push(&options->job.inputs, text);
        return true;
    case OPTION_OUTPUT:
        vector_push(&options->job.targets, (struct target){text});
        return true;
    case OPTION_BINARY_DIR:
        vector_push(&options->job.search.binary_dirs, text);
        return true;
    case OPTION_SOURCE_DIR:
        vector_push(&options->job.source_dirs, text);
        return true;
    case OPTION_DURATION:
        return record_set_duration(&options->record, text, error);
    case OPTION_PERF_ARGS:
        return record_add_words(&options->record, text, &options->arena, error);
    case OPTION_WEIGHT:
        return set_weight(&options->job.view, text, error);
    case OPTION_FIELD:
        return add_fields(options, text, error);
    case OPTION_BY:
        return add_keys(options, text, error);
    case OPTION_BASE:
        return add_base(&options->job, text, error);
    case OPTION_BASE_COMMAND:
        return record_set_base_command(&options->base_command, &options->job, text, &options->arena, error);
    case OPTION_BASE_TIME:
        options->job.has_base_time = true;
        options->job.base_time = (struct read_options){0};
        return text_equal(text, ",") || parse_time_range(text, &options->job.base_time, error);
    case OPTION_COMM:
        parse_names(text, &options->job.filter.comms, &options->arena);
        return true;
    case OPTION_LABEL:
        return add_label(options, text, error);
    case OPTION_WHERE:
        return parse_label(text, &options->job.filter.labels, &options->arena, error);
    case OPTION_PID:
        return parse_ids(text, &options->job.filter.pids, error);
    case OPTION_TID:
        return parse_ids(text, &options->job.filter.tids, error);
    case OPTION_CPU:
        return parse_ids(text, &options->job.read.cpus, error);
    case OPTION_TIME:
        return parse_time_range(text, &options->job.read, error);
    case OPTION_RESOLUTION:
        return parse_duration(text, &options->job.resolution_ns, error);
    case OPTION_FAIL_ABOVE:
        return parse_percent(text, LARGEST_GROWTH_PERCENT, &options->job.gates.fail_above_percent, error);
    case OPTION_MIN_SYMBOLIZED:
        return parse_percent(text, 100, &options->job.gates.min_symbolized_percent, error);
    case OPTION_TOP:
    case OPTION_JOBS:
    case OPTION_REPEAT:
        return set_count(options, id, text, error);
    default:
        return text_field(options, id) ? set_text(options, id, text, error)
                                       : set_choice(options, id, text, error);
    }
}

static bool set_option(struct options *options, enum option_id id, const char *text, struct error *error)
{
    if (id == OPTION_HELP || id == OPTION_VERSION) {
        options->action = id == OPTION_HELP ? ACTION_HELP : ACTION_VERSION;
    } else if (!option_table[id].argument) {
        *switch_field(options, id) = true;
    } else if (!set_value(options, id, text, error)) {
        error_prefix(error, arena_format(&options->arena, "--%s %s", option_table[id].name, text));
        return false;
    }
    return true;
}

/* What getopt returns for an option. */
static int code_of(enum option_id id)
{
    return option_table[id].short_name ? option_table[id].short_name : FIRST_LONG_CODE + (int)id;
}

static bool read_arguments(struct options *options, int count, char **arguments, struct error *error)
{
    /* The dash keeps inputs in their order among the options; the colon leaves the messages to us. */
    char short_names[2 * OPTION_COUNT + 3] = "-:";
    struct option long_names[OPTION_COUNT + 1] = {{0}};
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option_entry *entry = &option_table[id];
        long_names[id] = (struct option){entry->name, entry->argument ? required_argument : no_argument, NULL,
                                         code_of(id)};
        if (entry->short_name)
            short_names[strlen(short_names)] = entry->short_name;
        if (entry->short_name && entry->argument)
            short_names[strlen(short_names)] = ':';
    }
    for (int code; (code = getopt_long(count, arguments, short_names, long_names, NULL)) != -1;) {
        if (code == ':')
            return FAIL(error, "%s needs an argument", arguments[optind - 1]);
        /* The cures in our warnings name perf's options. */
        const char *advice =
            options->records ? "perf's options go in --perf-args, and the program's after --" : "see --help";
        if (code == '?' && optopt && !text_starts_with(arguments[optind - 1], "--"))
            return FAIL(error, "unknown option -%c; %s", optopt, advice);
        if (code == '?')
            return FAIL(error, "unknown option %s; %s", arguments[optind - 1], advice);
        enum option_id id = OPTION_COUNT - 1;
        while (id != OPTION_INPUT && code_of(id) != code)
            id--;
        if (!set_option(options, id, optarg, error))
            return false;
        vector_push(&options->invocation.options,
                    (struct given_option){code == 1 ? NULL : option_table[id].name, optarg});
    }
    string_vector *rest = options->records ? &options->record.command : &options->job.inputs;
    for (int i = optind; i < count; i++)
        vector_push(rest, arguments[i]);
    options->invocation.rest = (string_vector){(const char **)arguments + optind, (size_t)(count - optind)};
    return true;
}

static bool check_combination(const struct job *job, struct error *error)
{
    const struct report_options *report = &job->report;
    if (!job_compares(job) && (job->normalize || job->gates.fail_above_percent >= 0))
        return FAIL(error, "%s needs --base", job->normalize ? "--normalize" : "--fail-above");
    if (report->source && report->disassemble)
        return FAIL(error, "--disassemble shows the source too; leave out --source");
    if ((report->source || report->disassemble) &&
        (job_compares(job) || report->parent || report->callers || !breakdown_is_default(&report->breakdown)))
        return FAIL(error, "%s of one profile; leave out --base, --by, --parent and --callers",
                    report->source ? "--source lists the lines" : "--disassemble lists the instructions");
    if (report->tree && (report->source || report->disassemble || report->callers ||
                         !breakdown_is_default(&report->breakdown)))
        return FAIL(error,
                    "--tree has a row for each call; leave out --by, --callers, --source and --disassemble");
    if (job->browses &&
        (report->callers || (report->parent && !report->tree) || !breakdown_is_default(&report->breakdown)))
        return FAIL(error, "--browse has keys in place of --by, --callers and --parent; leave them out");
    if (report->parent && !breakdown_has_frames(&report->breakdown))
        return FAIL(error, "--parent needs rows of functions; add function to --by");
    return job_readings_of(job, "-") <= 1 || FAIL(error, "standard input can be read only once");
}

bool options_parse(struct options *options, int count, char **arguments, struct error *error)
{
    if (!read_arguments(options, count, arguments, error))
        return false;
    if (options->action != ACTION_CONVERT)
        return true;
    job_settle_fields(&options->job);
    if (!(options->records ? record_settle(&options->record, &options->job, &options->arena, error)
                           : record_check_unused(&options->record, error)))
        return false;
    if (!options->job.inputs.count)
        vector_push(&options->job.inputs, "perf.data");
    if (!check_combination(&options->job, error) || !targets_settle(&options->job, options->format, error))
        return false;
    if (options->job.browses && !screen_check(error))
        return false;
    options->record.keeps_recording = options->job.recording_path;
    return record_check_repeats(&options->record, &options->job, options->repeats, error);
}
