#include "cli/repeat.h"

#include <fcntl.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/record_options.h"
#include "cli/signals.h"
#include "pipeline/load.h"

struct rota {
    const struct options *options;
    struct live_recording *live;
    struct progress *progress;
    struct outcome *outcome;
    struct error *error;
    int input_fd;       /* the standard input that we were given, whose place each recording takes */
    off_t input_offset; /* -1 unless that can be read again */
};

/* They borrow all but their arena. */
static struct options options_of_run(const struct options *options, enum side side)
{
    struct options one = *options;
    struct job *job = &one.job;
    one.arena = (struct arena){0};
    job->bases.count = job->labels.count = 0;
    job->has_base_time = job->records_base = false;
    job->names = NAMES_DEFAULT;
    job->piped.may_be_empty = true;
    if (side == BEFORE) {
        job->targets.count = 0;
        job->timestamps = false;
        one.record.command = options->base_command;
        record_describe_input(&one.record, job, &one.arena);
    }
    return one;
}

static bool record_once(const struct rota *rota, enum side side, struct live_recording *live,
                        struct outcome *run)
{
    struct options one = options_of_run(rota->options, side);
    dup2(rota->input_fd, STDIN_FILENO);
    if (rota->input_offset >= 0)
        lseek(STDIN_FILENO, rota->input_offset, SEEK_SET);
    bool ok = live_recording_start(live, &one, rota->error);
    if (ok) {
        const struct workshop workshop = {workers_new(one.jobs), rota->progress, signals_guard_file};
        ok = load(&one.job, &workshop, run, rota->error);
        ok = live_recording_finish(live, &workshop, ok, run, rota->error);
        workers_free(workshop.workers);
    }
    live->options = rota->options;
    arena_free(&one.arena);
    return ok;
}

static bool has_both_sides(const struct rota *rota)
{
    const profile_vector *recorded = rota->outcome->recorded;
    return recorded[AFTER].count && (recorded[BEFORE].count || !rota->options->job.records_base);
}

static bool take_turn(const struct rota *rota, enum side side)
{
    struct outcome *outcome = rota->outcome, run = {0};
    struct live_recording live = {0};
    const bool ok = record_once(rota, side, &live, &run);
    /* Part of a run would pull the mean down. */
    const bool is_dropped = signals_asked_to_stop() && outcome->recorded[side].count;
    if (!is_dropped && !live_program_failure(rota->live))
        *rota->live = live;
    if (ok && !is_dropped) {
        findings_add_all(&outcome->notes, &run.notes);
        vector_push(&outcome->recorded[side], run.profile);
        run.profile = NULL;
    } else if (!ok && !is_dropped && side == BEFORE) {
        error_prefix(rota->error, "--base-command");
    } else if (!ok && !outcome->recorded[AFTER].count) {
        outcome->unfiltered = run.unfiltered;
        run.unfiltered = NULL;
    }
    outcome_free(&run);
    return ok || is_dropped;
}

static bool take_turns(const struct rota *rota)
{
    const struct options *options = rota->options;
    const unsigned rounds = MAX(options->repeats, 1);
    const bool tells = options->verbose || (!options->quiet && isatty(STDERR_FILENO));
    for (unsigned round = 1; round <= rounds && !live_program_failure(rota->live); round++) {
        for (enum side side = options->job.records_base ? BEFORE : AFTER; side < SIDES; side++) {
            if (tells)
                message("run %u of %u%s", round, rounds, side == BEFORE ? ", the base" : "");
            if (!take_turn(rota, side))
                return false;
            if (signals_asked_to_stop())
                return has_both_sides(rota) || FAIL(rota->error, "interrupted before both sides had a run");
        }
    }
    return true;
}

static void load_for_rescue(const struct rota *rota)
{
    struct job alone = job_of_one_input(&rota->options->job, &(const char *){"-"});
    const bool is_loaded =
        load(&alone, &(struct workshop){.progress = rota->progress}, rota->outcome, &(struct error){0});
    (void)is_loaded; /* if not, there is nothing to rescue, and the first error is the one to tell */
}

bool repeat_record(const struct options *options, struct live_recording *live, struct progress *progress,
                   struct outcome *outcome, struct error *error)
{
    const struct rota rota = {options,
                              live,
                              progress,
                              outcome,
                              error,
                              fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1),
                              lseek(STDIN_FILENO, 0, SEEK_CUR)};
    signals_expect_runs(true);
    const bool ok = take_turns(&rota);
    signals_expect_runs(false);
    close(rota.input_fd);
    const profile_vector *runs = &outcome->recorded[AFTER];
    if (runs->count && signals_asked_to_stop())
        findings_add(&runs->items[0]->findings,
                     (struct finding){.code = FINDING_INTERRUPTED, .subject = options->job.piped.name});
    if (runs->count && !ok)
        load_for_rescue(&rota);
    return ok;
}
