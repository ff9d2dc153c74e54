/* The recorded machine as the records so far describe it: its threads, its processes and its kernel. */
#pragma once

#include "resolve/machine/modules.h"

struct process {
    struct address_space space;
    /*
     * Until a new program has run its first instruction, the saved user registers are still those of the one
     * that called exec. Empty from then on.
     */
    struct address_space before_exec;
    string_id name;
    uint32_t pid_reuse;
    bool was_shown; /* under that count */
    uint32_t live_threads;
    bool is_departing,
        was_sampled_lately; /* all its threads have exited; and it was sampled since it was last looked at */
};

struct open_sample {
    metric_id metric;
    uint32_t index; /* into the profile's `samples` */
};

struct marked_stack {
    stack_id stack;
    uint32_t marks;
};

struct machine_thread {
    int32_t pid, tid;
    struct process *process;
    string_id comm;   /* empty until a record names it */
    label_set labels; /* as of its last sample that named a cgroup */
    bool has_exited;
    bool is_held_child; /* see COMM_OF_HELD_CHILD */
    thread_id profile_id;
    uint64_t shown_after; /* that holds until the machine has had more `records` than this */

    VECTOR(struct open_sample) open_samples; /* its latest of each metric since it took the CPU */
    bool is_newborn,
        has_run; /* it was forked or called exec, or was sampled or switched, within the recording */
    struct {
        uint64_t since_ns; /* 0 while it runs */
        bool has_stack;    /* it was sampled on its way out */
        struct marked_stack stack;
        int32_t cpu;
        bool is_preempted;
    } sleep;
};

/* Every CPU has an idle task, and all of them share one tid. */
static inline bool thread_is_real(const struct machine_thread *thread)
{
    return thread->tid > 0;
}

struct thread_entry {
    int32_t pid, tid;
    struct machine_thread *thread;
};

struct process_entry {
    int32_t pid;
    struct process *process;
};

struct cgroup_entry {
    uint64_t id;
    label_set labels;
};

enum { RECENT_THREADS = 64, DEPARTURES_AWAITED = 2048 };

/* Zero but for `modules`, it is an empty machine. Threads and processes stay in place until machine_free. */
struct machine {
    struct modules *modules;
    TABLE(struct thread_entry) threads;
    TABLE(struct process_entry) processes;
    TABLE(struct cgroup_entry) cgroups;
    struct machine_thread *recent[RECENT_THREADS]; /* by tid: few threads run at a time */
    struct address_space kernel;
    uint64_t last_version;
    uint64_t records;                               /* but for maps, which rename no thread */
    struct process *departures[DEPARTURES_AWAITED]; /* a ring of those that still have their maps */
    size_t departure_count;
};

void machine_free(struct machine *machine);

/* Takes in an mmap, ksymbol, comm, fork, exit or cgroup record, and ignores any other. */
void machine_apply(struct machine *machine, const struct record *record);

/* Makes one up if no record has mentioned it. */
struct machine_thread *machine_thread(struct machine *machine, int32_t pid, int32_t tid);

/* The labels of a sample that was taken in this cgroup. */
label_set machine_cgroup_labels(struct machine *machine, uint64_t id);

/* The profile's thread for this one under its current name. */
thread_id machine_profile_thread(struct machine *machine, struct machine_thread *thread);
