#include "record/startup.h"

#include <errno.h>

#include "record/attach.h"
#include "record/perf_messages.h"
#include "record/perf_probes.h"

/* A perf that cannot be asked is taken to be recording this long after its first bytes. */
enum { SETTLING_MS = 200 };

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

static bool start_perf(struct watch *watch, struct plan *plan, struct error *error)
{
    while (perf_start(&watch->perf, plan, watch->program.pid, error)) {
        if (await_recording(watch, plan) && !perf_dropped_event(&watch->perf))
            return true;
        AUTO_FREE char *complaint = perf_complaint(&watch->perf);
        /* What may be locked also depends on capabilities, and on the user's other recordings. */
        const bool lacks_memory = perf_lacked_memory(&watch->perf);
        perf_tell_messages(&watch->perf, plan->request);
        drop_perf(watch);
        if (watch_is_abandoned(watch) || !lacks_memory || !plan_shrink_buffer(plan))
            return (plan->kernel.perf_has_more_rights || kernel_permits(plan->request, error)) &&
                   FAIL(error, "perf cannot record: %s", complaint);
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
        id_vector now = attach_pids(request, &result->unrecorded);
        const bool tries_again = attach_revise(&widened.pids, &now, ok, tries);
        vector_free(&now);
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
    char_vector help = {0};
    bool ok = watch_signals(watch, &inherited, error) && perf_read_help(request->perf, &help, error) &&
              (!request->command.count || program_hold(&watch->program, request, &inherited, error));
    if (ok) {
        id_vector pids = attach_pids(request, &result->unrecorded);
        generators_join(&watch->generators, &pids);
        vector_free(&pids);
    }
    ok = ok && attach(watch, request, help.items, result);
    vector_free(&help);
    return ok;
}
