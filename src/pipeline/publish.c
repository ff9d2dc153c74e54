#include "pipeline/publish.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/signals.h"
#include "cli/targets.h"
#include "pipeline/gates.h"
#include "views/metric_choice.h"

enum { DEFAULT_COLUMNS = 80 };

struct publisher {
    const struct options *options;
    struct summary *summary;
    struct workers *workers;
    VECTOR(struct output *) outputs;
    struct error *error;
};

static struct output *open_output(struct publisher *publisher, const struct target *target)
{
    const struct output_options options = {target->gzip, target->in_place, publisher->workers};
    struct output *output = output_open(target->path, options, publisher->error);
    if (!output)
        return NULL;
    vector_push(&publisher->outputs, output);
    if (output_temporary_path(output))
        signals_remove_on_exit(output_temporary_path(output));
    return output;
}

static unsigned terminal_columns(void)
{
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : DEFAULT_COLUMNS;
}

static bool terminal_wants_colour(void)
{
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return !(no_colour && *no_colour) && !(terminal && text_equal(terminal, "dumb"));
}

static void note_metrics_left_out(struct summary *summary, const struct writer *writer)
{
    const struct profile *profile = summary->profile;
    AUTO_FREE char *others = metric_list(profile, summary->view.metric);
    if (others)
        quality_warn(&summary->notes, "the %s output is weighted by %s, not by %s; choose with -e",
                     writer->name, profile_text(profile, profile->metrics.items[summary->view.metric].name),
                     others);
}

static bool write_target(struct publisher *publisher, const struct target *target)
{
    const struct options *options = publisher->options;
    const struct write_request request = {
        .profile = publisher->summary->profile,
        .view = publisher->summary->view,
        .report = options->report,
        .resolution_ns = options->resolution_ns,
        .timestamps = options->timestamps,
        .columns = target_is_terminal(target) ? terminal_columns() : 0,
        .colour = target_is_terminal(target) && terminal_wants_colour(),
        .workers = publisher->workers,
        .notes = &publisher->summary->notes,
    };
    if (target->writer->one_metric)
        note_metrics_left_out(publisher->summary, target->writer);
    struct output *output = open_output(publisher, target);
    return output && target->writer->write(&request, output, publisher->error) &&
           output_finish(output, publisher->error);
}

static bool write_summary(struct publisher *publisher, const char *path)
{
    struct output *output =
        open_output(publisher, &(struct target){.path = path, .gzip = text_ends_with(path, ".gz")});
    if (!output)
        return false;
    summary_write_json(publisher->summary, output);
    return output_finish(output, publisher->error);
}

static void measure_coverage(void *argument)
{
    struct summary *summary = argument;
    summary->coverage = coverage_measure(summary->profile, &summary->view);
}

bool publish(const struct options *options, struct summary *summary, struct workers *workers,
             struct error *error)
{
    struct publisher publisher = {options, summary, workers, .error = error};
    struct task measuring;
    task_start(workers, &measuring, measure_coverage, summary);
    bool ok = true;
    vector_each (target, &options->targets)
        ok = ok && write_target(&publisher, target);
    task_wait(workers, &measuring);
    gates_check(&options->gates, summary);
    ok = ok && (!options->summary_path || write_summary(&publisher, options->summary_path));
    signals_forget_files();
    vector_each (output, &publisher.outputs) {
        ok = ok && output_commit(*output, error);
        output_free(*output);
    }
    vector_free(&publisher.outputs);
    return ok;
}
