#include "record/watch.h"

#include <errno.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TURN_MS = 10, QUICK_TURN_MS = 1 };

bool watch_signals(struct watch *watch, sigset_t *inherited, struct error *error)
{
    static const int numbers[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ};
    sigset_t taken;
    sigemptyset(&taken);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&taken, numbers[i]);
    sigprocmask(SIG_BLOCK, &taken, inherited);
    watch->signals_fd = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
    return watch->signals_fd >= 0 || FAIL(error, "cannot watch for signals: %s", strerror(errno));
}

static void reap(struct watch *watch)
{
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (pid == watch->perf.pid) {
            watch->perf.pid = 0;
            watch->perf.wait_status = status;
            span_end(&watch->span);
        } else if (pid == watch->program.pid) {
            watch->program.pid = 0;
            watch->program_status = status;
        }
    }
    watch->has_children = pid == 0;
}

/* A signal that is blocked arrives even if it is ignored, as nohup has it. */
static bool asks_to_stop(uint32_t number)
{
    struct sigaction action;
    return number == SIGINT || number == SIGTERM ||
           (number == SIGHUP && sigaction(SIGHUP, NULL, &action) == 0 && action.sa_handler != SIG_IGN);
}

static void take_signals(struct watch *watch)
{
    for (struct signalfd_siginfo info; read(watch->signals_fd, &info, sizeof info) == sizeof info;) {
        if (!asks_to_stop(info.ssi_signo))
            continue;
        watch->group_was_signalled = true;
        watch->stop_signal = watch->stop_signal ? watch->stop_signal : (int)info.ssi_signo;
    }
}

static void take_order(struct watch *watch)
{
    unsigned char order;
    if (read(watch->line_fd, &order, 1) != 1)
        descriptor_close(&watch->line_fd);
    else if (!order)
        watch->may_begin = true;
    else if (!watch->stop_signal)
        watch->stop_signal = order;
}

void watch_turn(struct watch *watch)
{
    enum { LINE, SIGNALS, RECORDS, STREAM, MESSAGES, ANSWERS, NEWS, COUNT };
    struct perf *perf = &watch->perf;
    struct pollfd fds[COUNT] = {
        [LINE] = {watch->line_fd, POLLIN},
        [SIGNALS] = {watch->signals_fd, POLLIN},
        [RECORDS] = {relay_has_room(&watch->relay) ? perf->records_fd : -1, POLLIN},
        [STREAM] = {watch->may_begin && watch->relay.queued_bytes ? watch->stream_fd : -1, POLLOUT},
        [MESSAGES] = {perf->messages_fd, POLLIN},
        [ANSWERS] = {perf->answers_fd, POLLIN},
        [NEWS] = {watch->generators.news_fd, POLLIN},
    };
    poll(fds, COUNT, generators_are_busy(&watch->generators) ? QUICK_TURN_MS : TURN_MS);
    if (fds[LINE].revents)
        take_order(watch);
    if (fds[RECORDS].revents && !relay_fill(&watch->relay, perf->records_fd))
        descriptor_close(&perf->records_fd);
    generators_look(&watch->generators, fds[NEWS].revents);
    if (fds[STREAM].revents && !relay_drain(&watch->relay, watch->stream_fd, &watch->copy))
        descriptor_close(&watch->line_fd);
    if (fds[MESSAGES].revents)
        perf_take_messages(perf);
    if (fds[ANSWERS].revents)
        perf_take_answer(perf);
    /* In this order, a program that Ctrl-C has killed is never seen dead before the Ctrl-C is. */
    reap(watch);
    take_signals(watch);
}
