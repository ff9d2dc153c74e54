#include "record/supervisor.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/family.h"
#include "record/perf_messages.h"
#include "record/startup.h"

enum {
    PING_MS = 10,
    PERF_GRACE_MS = 1000,
    INTERRUPT_GRACE_MS = 2000,
    TERMINATE_GRACE_MS = 5000,
    KILL_GRACE_MS = 100,
    KILL_ROUNDS = 10,
};

/* perf ends by itself with the last process that it follows. */
static bool goes_on(const struct watch *watch, const struct record_request *request)
{
    const bool follows_background =
        record_follows_command(request) && request->duration_ns && !watch->program_status;
    return watch->program.pid || ((!request->command.count || follows_background) && watch->perf.pid);
}

/* True if we are the ones to end the program. What it has put in the background is left alone. */
static bool record(struct watch *watch, const struct record_request *request)
{
    const uint64_t end_ms =
        request->duration_ns ? watch_now_ms() + request->duration_ns / 1000000 : UINT64_MAX;
    const uint64_t delay_ms = plan_delay_ms(request), began_ms = watch_now_ms();
    bool is_delayed = delay_ms > 0;
    for (uint64_t pinged_ms = 0; !watch->stop_signal && !watch_is_abandoned(watch); watch_turn(watch)) {
        if (!goes_on(watch, request))
            return false;
        if (watch_now_ms() >= end_ms)
            return watch->program.pid;
        if (is_delayed && watch_now_ms() >= began_ms + delay_ms) {
            perf_enable(&watch->perf);
            is_delayed = false;
        }
        if (watch_now_ms() >= pinged_ms + PING_MS) {
            perf_ping(&watch->perf);
            pinged_ms = watch_now_ms();
        }
    }
    return true;
}

/* 0 only waits. */
static void signal_and_wait(struct watch *watch, int number, uint64_t grace_ms)
{
    if (number && watch->has_children)
        family_signal(number, watch->perf.pid);
    const uint64_t end_ms = watch_now_ms() + grace_ms;
    while (watch->has_children && watch_now_ms() < end_ms &&
           (number == SIGKILL || !watch_is_abandoned(watch)))
        watch_turn(watch);
}

static void end_program(struct watch *watch)
{
    watch_turn(watch);
    const int had = watch->group_was_signalled ? watch->stop_signal : 0;
    if (watch->stop_signal == SIGINT)
        signal_and_wait(watch, had ? 0 : SIGINT, INTERRUPT_GRACE_MS);
    signal_and_wait(watch, had == SIGTERM ? 0 : SIGTERM, TERMINATE_GRACE_MS);
    /* Again and again, since a process may fork while it is being looked for. */
    for (int round = 0; round < KILL_ROUNDS; round++) {
        if (watch_is_abandoned(watch) && watch->perf.pid)
            kill(-watch->perf.pid, SIGKILL);
        signal_and_wait(watch, SIGKILL, KILL_GRACE_MS);
    }
}

/* True if the program is to be ended. */
static bool run(struct watch *watch, const struct record_request *request, struct record_result *result)
{
    while (!watch->may_begin && !watch_is_abandoned(watch))
        watch_turn(watch);
    if (watch_is_abandoned(watch))
        return true;
    span_begin(&watch->span, watch->perf.records_fd, &watch->relay,
               request->wants_sleeps ? &watch->recorded_pids : &(id_vector){0});
    const int cause = request->command.count ? program_release(&watch->program) : 0;
    if (cause) {
        error_format(&result->refusal, "cannot run %s: %s", request->command.items[0], strerror(cause));
        return true;
    }
    const bool is_stopped = record(watch, request);
    result->is_interrupted = is_stopped && watch->stop_signal && record_follows_command(request);
    if (!is_stopped && watch->program_status)
        error_format(&result->program_failure, "%s", child_fate(watch->program_status).text);
    return is_stopped;
}

static void finish(struct watch *watch, bool ends_program)
{
    span_end(&watch->span);
    if (watch->perf.pid)
        kill(-watch->perf.pid, SIGINT);
    /* Our signals would wake the program, and a hang would seem to have ended. */
    for (const uint64_t end_ms = watch_now_ms() + PERF_GRACE_MS;
         watch->perf.pid && watch_now_ms() < end_ms && !watch_is_abandoned(watch);)
        watch_turn(watch);
    if (ends_program)
        end_program(watch);
    while (!watch_is_abandoned(watch) && !perf_is_over(&watch->perf))
        watch_turn(watch);
    if (perf_ended_well(&watch->perf))
        span_append_end(&watch->span, &watch->relay);
    while (!watch_is_abandoned(watch) && watch->relay.queued_bytes)
        watch_turn(watch);
}

static void sum_up(const struct watch *watch, const struct record_request *request,
                   struct record_result *result)
{
    if (!perf_ended_well(&watch->perf))
        error_format(&result->perf_failure,
                     "perf %s, so the end of the recording is missing; -v shows what it said",
                     child_fate(watch->perf.wait_status).text);
    if (record_follows_command(request) && watch->has_children) {
        AUTO_FREE id_vector pids = family_of_ours(watch->perf.pid);
        family_describe(&pids, &result->left_running);
    }
    result->copy_errno = watch->copy.first_errno;
}

static void report(struct watch *watch, const struct record_result *result)
{
    if (write(watch->line_fd, result, sizeof *result) != sizeof *result)
        descriptor_close(&watch->line_fd);
}

void supervise(const struct record_request *request, int line_fd, int stream_fd)
{
    struct watch watch = {line_fd, stream_fd, .copy.fd = request->copy_fd,
                          .perf = {.records_fd = -1, .messages_fd = -1, .control_fd = -1, .answers_fd = -1}};
    struct record_result result = {0};
    /* The program's orphans then become ours, and can still be found. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    signal(SIGCHLD, SIG_DFL);
    fcntl(stream_fd, F_SETFL, O_NONBLOCK);

    const bool is_recording = start_up(&watch, request, &result);
    report(&watch, &result);
    finish(&watch, !is_recording || run(&watch, request, &result));
    if (is_recording && !watch_is_abandoned(&watch))
        generators_complete_maps(&watch.generators);
    sum_up(&watch, request, &result);
    perf_tell_messages(&watch.perf, request);
    report(&watch, &result);
    /* The converter now names generated code, and closes the line when it is done with the maps. */
    descriptor_close(&watch.stream_fd);
    while (!watch_is_abandoned(&watch))
        watch_turn(&watch);
    generators_clean_up(&watch.generators);
    _exit(0);
}
