#include "cli/options.h"

#include <getopt.h>
#include <sched.h>

#include "base/text.h"
#include "cli/option_table.h"
#include "cli/targets.h"
#include "cli/values.h"

enum { MOST_DEFAULT_JOBS = 8, MOST_JOBS = 1024, FIRST_LONG_CODE = 256, LARGEST_GROWTH_PERCENT = 100000 };

struct options options_default(void)
{
    cpu_set_t cpus;
    const int cpu_count =
        sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : MOST_DEFAULT_JOBS;
    return (struct options){
        .view = {.base_metric = NO_ID},
        .resolution_ns = RESOLUTION_AUTOMATIC,
        .gates = {.min_symbolized_percent = -1, .fail_above_percent = -1},
        .jobs = MIN(cpu_count, MOST_DEFAULT_JOBS),
    };
}

void options_free(struct options *options)
{
    vector_free(&options->inputs);
    vector_free(&options->targets);
    vector_free(&options->read.cpus);
    vector_free(&options->search.binary_dirs);
    vector_free(&options->filter.pids);
    vector_free(&options->filter.tids);
    vector_free(&options->filter.comms);
    arena_free(&options->arena);
}

/* The field that a switch turns on, or NULL for any other option. */
static bool *switch_field(struct options *options, enum option_id id)
{
    bool *const fields[OPTION_COUNT] = {
        [OPTION_NO_INLINE] = &options->no_inline,   [OPTION_NO_LEAF_CALLER] = &options->no_leaf_caller,
        [OPTION_LINES] = &options->view.lines,      [OPTION_ANNOTATE] = &options->view.annotate,
        [OPTION_REVERSE] = &options->view.reverse,  [OPTION_DEBUGINFOD] = &options->search.debuginfod,
        [OPTION_TIMESTAMPS] = &options->timestamps, [OPTION_CALLERS] = &options->report.callers,
        [OPTION_NORMALIZE] = &options->normalize,   [OPTION_STRICT] = &options->gates.strict,
        [OPTION_QUIET] = &options->quiet,           [OPTION_VERBOSE] = &options->verbose,
    };
    return fields[id];
}

/* The field that keeps an option's argument as it is, or NULL. */
static const char **text_field(struct options *options, enum option_id id)
{
    const char **const fields[OPTION_COUNT] = {
        [OPTION_FORMAT] = &options->format,
        [OPTION_EVENT] = &options->event,
        [OPTION_FOCUS] = &options->filter.focus,
        [OPTION_IGNORE] = &options->filter.ignore,
        [OPTION_SYMFS] = &options->search.symfs,
        [OPTION_KALLSYMS] = &options->search.kallsyms,
        [OPTION_VMLINUX] = &options->search.vmlinux,
        [OPTION_PARENT] = &options->report.parent,
        [OPTION_BASE] = &options->base,
        [OPTION_SUMMARY] = &options->summary_path,
    };
    return fields[id];
}

static bool set_choice(struct options *options, enum option_id id, const char *text, struct error *error)
{
    unsigned position;
    if (!parse_choice(text, option_table[id].argument, &position, error))
        return false;
    if (id == OPTION_WEIGHT)
        options->view.weight = position;
    else if (id == OPTION_GROUP)
        options->view.group = position;
    else if (id == OPTION_NAMES)
        options->names = position;
    else
        options->report.sort = position;
    return true;
}

static bool set_count(struct options *options, enum option_id id, const char *text, struct error *error)
{
    uint64_t count;
    if (!parse_count(text, id == OPTION_JOBS ? MOST_JOBS : INT32_MAX, &count, error))
        return false;
    if (id == OPTION_JOBS)
        options->jobs = (unsigned)count;
    else
        options->report.top = count;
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

static bool set_value(struct options *options, enum option_id id, const char *text, struct error *error)
{
    switch (id) {
    case OPTION_INPUT:
        vector_push(&options->inputs, text);
        return true;
    case OPTION_OUTPUT:
        vector_push(&options->targets, (struct target){text});
        return true;
    case OPTION_BINARY_DIR:
        vector_push(&options->search.binary_dirs, text);
        return true;
    case OPTION_COMM:
        parse_names(text, &options->filter.comms, &options->arena);
        return true;
    case OPTION_PID:
        return parse_ids(text, &options->filter.pids, error);
    case OPTION_TID:
        return parse_ids(text, &options->filter.tids, error);
    case OPTION_CPU:
        return parse_ids(text, &options->read.cpus, error);
    case OPTION_TIME:
        return parse_time_range(text, &options->read, error);
    case OPTION_RESOLUTION:
        return parse_duration(text, &options->resolution_ns, error);
    case OPTION_FAIL_ABOVE:
        return parse_percent(text, LARGEST_GROWTH_PERCENT, &options->gates.fail_above_percent, error);
    case OPTION_MIN_SYMBOLIZED:
        return parse_percent(text, 100, &options->gates.min_symbolized_percent, error);
    case OPTION_TOP:
    case OPTION_JOBS:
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
        if (code == '?' && optopt && !text_starts_with(arguments[optind - 1], "--"))
            return FAIL(error, "unknown option -%c; see --help", optopt);
        if (code == '?')
            return FAIL(error, "unknown option %s; see --help", arguments[optind - 1]);
        enum option_id id = OPTION_COUNT - 1;
        while (id != OPTION_INPUT && code_of(id) != code)
            id--;
        if (!set_option(options, id, optarg, error))
            return false;
    }
    for (int i = optind; i < count; i++)
        vector_push(&options->inputs, arguments[i]);
    return true;
}

bool options_parse(struct options *options, int count, char **arguments, struct error *error)
{
    if (!read_arguments(options, count, arguments, error))
        return false;
    if (options->action != ACTION_CONVERT)
        return true;
    if (!options->inputs.count)
        vector_push(&options->inputs, "perf.data");
    if (!options->base && (options->normalize || options->gates.fail_above_percent >= 0))
        return FAIL(error, "%s needs --base", options->normalize ? "--normalize" : "--fail-above");
    size_t piped = options->base && text_equal(options->base, "-");
    vector_each (input, &options->inputs)
        piped += text_equal(*input, "-");
    if (piped > 1)
        return FAIL(error, "standard input can be read only once");
    return targets_settle(options, error);
}
