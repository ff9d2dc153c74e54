#include "record/startup.h"

#include <errno.h>

#include "record/attach.h"
#include "record/perf_messages.h"
#include "record/perf_probes.h"

enum {
    /* A perf that cannot be asked is taken to be recording this long after its first bytes. */
    SETTLING_MS = 200,
    MOST_SILENT_TRIES = 3,
};

static bool await_recording(struct watch *watch, const struct plan *plan)
{
    uint64_t silent_until_ms = watch_now_ms();
    perf_ping(&watch->perf);
    while (!perf_is_over(&watch->perf) && !watch_is_abandoned(watch)) {
        watch_turn(watch);
        silent_until_ms = watch->relay.queued_bytes ? silent_until_ms : watch_now_ms();
        if (plan_has_control(plan) ? watch->perf.has_answered
                                   : watch_now_ms() > silent_until_ms + SETTLING_MS)
            return true;
    }
    /* A process that was about to end may have left it no time to answer. */
    return perf_is_over(&watch->perf) && watch->perf.wait_status == 0 && watch->relay.queued_bytes;
}

static void drop_perf(struct watch *watch)
{
    if (watch->perf.pid)
        kill(-watch->perf.pid, SIGKILL);
    while (watch->perf.pid)
        watch_turn(watch);
    perf_free(&watch->perf);
    relay_clear(&watch->relay);
}

/* Fills in why perf did not start, with the cure if there is one. */
static void explain_refusal(const struct perf *perf, const struct plan *plan, struct error *error)
{
    if (!plan->kernel.perf_has_more_rights && !kernel_permits(plan->request, perf_was_denied(perf), error))
        return;
    AUTO_FREE char *complaint = perf_complaint(perf);
    if (perf_was_denied_tracepoints(perf))
        error_format(error, "tracepoints are listed in /sys/kernel/tracing, which perf may not read; run "
                            "perfconv as root");
    else
        error_format(error, "perf cannot record: %s", complaint);
}

static bool is_worth_another_try(const struct perf *perf, struct plan *plan, int tries)
{
    /* What may be locked also depends on capabilities, and on the user's other recordings. */
    if (perf_lacked_memory(perf))
        return plan_shrink_buffer(plan);
    /* Now and then it gives up on a running process without a word, and succeeds the next time. */
    return plan->request->pids.count && !perf_gave_reason(perf) && tries < MOST_SILENT_TRIES;
}

static bool start_perf(struct watch *watch, struct plan *plan, struct error *error)
{
    /* Denied the kernel, perf would look for switches in user code, and find none. */
    if (plan->kinds.has_switches && !plan->kernel.shows_itself && !kernel_permits(plan->request, true, error))
        return false;
    for (int tries = 1; perf_start(&watch->perf, plan, watch->program.pid, error); tries++) {
        if (await_recording(watch, plan) && !perf_dropped_event(&watch->perf))
            return true;
        const bool tries_again =
            !watch_is_abandoned(watch) && is_worth_another_try(&watch->perf, plan, tries);
        if (!tries_again)
            explain_refusal(&watch->perf, plan, error);
        perf_tell_messages(&watch->perf, plan->request);
        drop_perf(watch);
        if (!tries_again)
            break;
    }
    return false;
}

static bool attach(struct watch *watch, const struct record_request *request, const char *perf_help,
                   struct record_result *result)
{
    const struct kernel_abilities kernel = perf_abilities(request->perf);
    struct record_request widened = *request;
    widened.pids = attach_pids(request, &result->unrecorded);
    for (int tries = 1;; tries++) {
        struct plan plan = plan_make(&widened, kernel, perf_help);
        const bool ok = start_perf(watch, &plan, &result->refusal);
        AUTO_FREE id_vector now = attach_pids(request, &result->unrecorded);
        const bool tries_again = attach_revise(&widened.pids, &now, ok, tries);
        if (!tries_again || watch_is_abandoned(watch)) {
            watch->recorded_pids = widened.pids;
            return ok;
        }
        drop_perf(watch);
        *result->refusal.message = '\0';
    }
}

bool start_up(struct watch *watch, const struct record_request *request, struct record_result *result)
{
    struct error *error = &result->refusal;
    generators_start(&watch->generators, request);
    vector_each (pid, &request->pids)
        if (!*pid || (kill((pid_t)*pid, 0) != 0 && errno == ESRCH))
            return FAIL(error, "--pid: there is no process %u", *pid);
    sigset_t inherited;
    AUTO_FREE char_vector help = {0};
    if (!watch_signals(watch, &inherited, error) || !perf_read_help(request->perf, &help, error) ||
        (request->command.count && !program_hold(&watch->program, request, &inherited, error)))
        return false;
    AUTO_FREE id_vector pids = attach_pids(request, &result->unrecorded);
    generators_join(&watch->generators, &pids);
    return attach(watch, request, help.items, result);
}
