#include "cli/signals.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"

/* timeout(1) signals both us and our group, which is one request and not two. */
enum { ECHO_NS = 500000000 };

struct doomed_file {
    const char *path;
    struct doomed_file *next;
};

static _Atomic(struct doomed_file *) doomed_files;
static atomic_bool spares_interrupt;
static _Atomic(const struct recorder *) diverted_to;
static atomic_bool has_runs_to_come;
static _Atomic uint64_t first_stop_ns;
static atomic_int first_stop;

static const int taken[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM, SIGBUS, SIGXFSZ};
static struct sigaction inherited[COUNT_OF(taken)];

static void remove_files(void)
{
    for (const struct doomed_file *file = doomed_files; file; file = file->next)
        unlink(file->path);
}

static void end_early(int number)
{
    static const char shrank[] = "perfconv: a file was cut short while it was being read\n";
    if (number == SIGINT && atomic_exchange(&spares_interrupt, false))
        return;
    remove_files();
    /* That is what touching a mapped file past its end raises. */
    if (number == SIGBUS && write(STDERR_FILENO, shrank, sizeof shrank - 1) >= 0)
        _exit(1);
    signal(number, SIG_DFL);
    raise(number);
}

static struct sigaction earlier_on_fault, earlier_on_abort;

static void explain_crash(int number, siginfo_t *info, void *context)
{
    (void)context;
    const bool is_short = errno == ENOMEM;
    remove_files();
    if (is_short && write(STDERR_FILENO, OUT_OF_MEMORY, sizeof OUT_OF_MEMORY - 1) >= 0)
        _exit(1);
    /* It goes on to whoever had it before: a sanitizer, or the kernel. A fault comes again by itself. */
    sigaction(number, number == SIGSEGV ? &earlier_on_fault : &earlier_on_abort, NULL);
    if (info->si_code <= 0)
        raise(number);
}

void signals_explain_shortages(void)
{
    const struct sigaction action = {.sa_sigaction = explain_crash, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, &earlier_on_fault);
    sigaction(SIGABRT, &action, &earlier_on_abort);
}

/* Every run of a program is to begin as the first did. */
static void give_back_to_child(void)
{
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        sigaction(taken[i], &inherited[i], NULL);
}

void signals_install(bool reads_from_recorder)
{
    static bool is_installed;
    if (is_installed)
        return;
    is_installed = true;
    spares_interrupt = reads_from_recorder;
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        if (sigaction(taken[i], NULL, &inherited[i]) == 0 && inherited[i].sa_handler != SIG_IGN)
            sigaction(taken[i], &(struct sigaction){.sa_handler = end_early, .sa_flags = SA_RESTART}, NULL);
    pthread_atfork(NULL, NULL, give_back_to_child);
    /* A write past the limit on file sizes then fails like any other. */
    signal(SIGXFSZ, SIG_IGN);
    atexit(remove_files);
}

static void stop_recording(int number)
{
    const int saved_errno = errno;
    const struct recorder *recorder = diverted_to;
    const uint64_t now_ns = monotonic_ns();
    uint64_t first_ns = 0;
    if ((recorder || has_runs_to_come) && atomic_compare_exchange_strong(&first_stop_ns, &first_ns, now_ns)) {
        first_stop = number;
        if (recorder)
            recorder_stop(recorder, number);
    } else if (number != SIGHUP && now_ns > first_stop_ns + ECHO_NS) {
        end_early(number);
    }
    errno = saved_errno;
}

void signals_divert(const struct recorder *recorder)
{
    diverted_to = recorder;
    /* Even if it came ignored, as a script's background job gets it: `kill -INT` stops perf there too. */
    const struct sigaction action = {.sa_handler = stop_recording, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    struct sigaction on_hangup;
    if (sigaction(SIGHUP, NULL, &on_hangup) == 0 && on_hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    if (recorder && first_stop)
        recorder_stop(recorder, first_stop);
}

void signals_expect_runs(bool are_to_come)
{
    has_runs_to_come = are_to_come;
}

bool signals_asked_to_stop(void)
{
    return first_stop;
}

static void forget_files(void)
{
    for (struct doomed_file *file = atomic_exchange(&doomed_files, NULL), *next; file; file = next) {
        next = file->next;
        free(file);
    }
}

void signals_guard_file(const char *path)
{
    if (!path) {
        forget_files();
        return;
    }
    struct doomed_file *file = memory_new(1, sizeof *file);
    *file = (struct doomed_file){path, doomed_files};
    doomed_files = file;
}
