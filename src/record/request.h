/* What is to be recorded, and how it went. The request borrows its strings. */
#pragma once

#include "base/error.h"
#include "base/vector.h"

struct record_request {
    const char *perf;      /* a path, or a name to look for in PATH */
    string_vector command; /* may be empty. It is what is recorded, unless there are pids or `all_cpus` */
    id_vector pids;
    bool all_cpus;
    uint64_t duration_ns; /* 0: no limit */

    const char *event; /* NULL: the best measure of CPU time */
    bool wants_sleeps, wants_cpu_numbers, wants_data_addresses;
    string_vector perf_words; /* the user's own, which overrule ours */

    bool leaves_runtimes_alone;
    int code_journal_fd; /* see io/code_journal.h */

    int copy_fd;          /* gets a copy of the stream; -1: none */
    bool keeps_recording; /* that copy is for the user, who will need the files that name its code */

    void (*tell)(const char *line); /* gets perf's command line and messages. May be NULL */
};

/* An empty message means that all went well. */
struct record_result {
    struct error refusal;         /* why nothing was recorded */
    struct error program_failure; /* such as "exited with status 2" */
    struct error perf_failure;    /* why the recording ended early */
    struct error unrecorded;      /* names the descendants of `pids` that were forbidden to us */
    struct error left_running;    /* names what the command left in the background */
    int copy_errno;               /* why the copy is not whole, or 0 */
    bool is_interrupted;          /* a signal ended the command that was recorded */
};

static inline bool record_follows_command(const struct record_request *request)
{
    return !request->pids.count && !request->all_cpus;
}
