#include "resolve/machine/machine.h"

#include <stdio.h>

#include "base/text.h"
#include "ingest/format.h"
#include "profile/labels.h"
#include "resolve/machine/maps.h"

static struct process *find_process(struct machine *machine, int32_t pid)
{
    const uint32_t id = table_intern(&machine->processes, &(struct process_entry){.pid = pid}, sizeof pid);
    struct process_entry *entry = &machine->processes.items[id];
    if (!entry->process)
        entry->process = memory_new(1, sizeof *entry->process);
    return entry->process;
}

NEVER_INLINE struct machine_thread *find_thread(struct machine *machine, int32_t pid, int32_t tid)
{
    const struct thread_entry key = {pid, tid};
    const uint32_t id = table_intern(&machine->threads, &key, KEY_THROUGH(struct thread_entry, tid));
    struct thread_entry *entry = &machine->threads.items[id];
    if (!entry->thread) {
        entry->thread = memory_new(1, sizeof *entry->thread);
        *entry->thread =
            (struct machine_thread){pid, tid, find_process(machine, pid), .shown_after = UINT64_MAX};
        entry->thread->process->live_threads++;
    }
    return entry->thread;
}

struct machine_thread *machine_thread(struct machine *machine, int32_t pid, int32_t tid)
{
    struct machine_thread **recent = &machine->recent[(uint32_t)tid % RECENT_THREADS];
    if (!*recent || (*recent)->tid != tid || (*recent)->pid != pid)
        *recent = find_thread(machine, pid, tid);
    return *recent;
}

/* What perf calls a thread that no record names. */
static string_id default_name(struct profile *profile, int32_t tid)
{
    char name[16];
    snprintf(name, sizeof name, ":%d", tid);
    return profile_string(profile, tid == 0 ? "swapper" : name);
}

NEVER_INLINE void show_thread(struct machine *machine, struct machine_thread *thread)
{
    struct profile *profile = machine->modules->profile;
    const string_id comm = thread->comm ? thread->comm : default_name(profile, thread->tid);
    struct process *process = thread->process;
    process->was_shown = process->was_sampled_lately = true;
    thread->profile_id =
        profile_thread(profile, (struct thread){thread->pid, thread->tid, comm,
                                                process->name ? process->name : comm, process->pid_reuse});
    thread->shown_after = machine->records;
}

thread_id machine_profile_thread(struct machine *machine, struct machine_thread *thread)
{
    if (thread->shown_after != machine->records)
        show_thread(machine, thread);
    return thread->profile_id;
}

static void apply_map(struct machine *machine, const struct record *record)
{
    if (record->mode == CPU_MODE_GUEST_KERNEL || record->mode == CPU_MODE_GUEST_USER)
        return;
    const bool in_kernel = record->type == RECORD_KSYMBOL || record->mode == CPU_MODE_KERNEL;
    struct address_space *space = in_kernel ? &machine->kernel : &find_process(machine, record->pid)->space;
    if (in_kernel)
        maps_apply_to_kernel(machine->modules, space, record);
    else if (record->mmap.is_executable)
        maps_apply_to_process(machine->modules, space, record);
    else if (!maps_apply_data(space, &record->mmap))
        return; /* a heap may grow thousands of times, and a new version would empty the caches at each */
    space->version = ++machine->last_version;
}

static void apply_comm(struct machine *machine, const struct record *record)
{
    struct machine_thread *thread = machine_thread(machine, record->pid, record->tid);
    struct process *process = thread->process;
    thread->comm = profile_string(machine->modules->profile, record->comm.name);
    thread->is_held_child = text_equal(record->comm.name, COMM_OF_HELD_CHILD);
    if (record->pid == record->tid)
        process->name = thread->comm;
    if (record->comm.is_exec) {
        /* A thread that calls exec takes the place of the first, which exits for it. */
        process->live_threads += thread->has_exited;
        thread->has_exited = false;
        thread->is_newborn = true;
        address_space_clear(&process->before_exec);
        process->before_exec = process->space;
        process->space = (struct address_space){0};
    }
}

static void apply_fork(struct machine *machine, const struct record *record)
{
    const struct machine_thread *parent =
        machine_thread(machine, record->task.parent_pid, record->task.parent_tid);
    struct machine_thread *child = machine_thread(machine, record->pid, record->tid);
    struct process *process = child->process;
    /* perf describes tasks that already run with forks that never happened: what is known of those stands. */
    if (!record->task.is_synthesized || !child->comm)
        child->comm = parent->comm;
    if (record->task.is_synthesized)
        return;
    process->live_threads += child->has_exited;
    child->has_exited = false;
    child->labels = parent->labels;
    child->open_samples.count = 0;
    child->sleep.since_ns = 0;
    child->sleep.has_stack = false;
    child->is_newborn = true;
    if (process != parent->process && record->pid == record->tid) {
        address_space_clear(&process->space);
        address_space_clear(&process->before_exec);
        process->space = address_space_copy(&parent->process->space);
        process->name = child->comm;
        process->pid_reuse += process->was_shown;
        process->was_shown = false;
        maps_start_child(machine->modules, &process->space, record);
        if (process->space.perf_map)
            process->space.version = ++machine->last_version;
    }
}

/*
 * A thread goes on being sampled while the kernel takes it apart. So a process keeps its maps until many
 * others have exited with no sample of it between.
 */
static void await_departure(struct machine *machine, struct process *process)
{
    while (process) {
        struct process **slot = &machine->departures[machine->departure_count++ % DEPARTURES_AWAITED],
                       *oldest = *slot;
        *slot = process;
        process->is_departing = true;
        process->was_sampled_lately = false;
        process = oldest && oldest->was_sampled_lately && !oldest->live_threads ? oldest : NULL;
        if (!oldest || process)
            continue;
        oldest->is_departing = false;
        if (!oldest->live_threads) {
            address_space_clear(&oldest->space);
            address_space_clear(&oldest->before_exec);
        }
    }
}

static void apply_exit(struct machine *machine, const struct record *record)
{
    struct machine_thread *thread = machine_thread(machine, record->pid, record->tid);
    struct process *process = thread->process;
    process->live_threads -= !thread->has_exited;
    thread->has_exited = process->was_sampled_lately = true;
    /* Threads that no record has mentioned may live on, but hardly ever beyond the first. */
    if (!process->live_threads && !process->is_departing &&
        machine_thread(machine, record->pid, record->pid)->has_exited)
        await_departure(machine, process);
}

static label_set name_cgroup(struct machine *machine, uint64_t id, const char *path)
{
    struct profile *profile = machine->modules->profile;
    AUTO_FREE label_vector labels = {0};
    vector_push(&labels, (struct label){.key = profile_string(profile, "cgroup"),
                                        .text = profile_string(profile, *path ? path : "[unknown]")});
    const uint32_t at = table_intern(&machine->cgroups, &(struct cgroup_entry){id}, sizeof id);
    machine->cgroups.items[at].labels = labels_intern(profile, &labels);
    return machine->cgroups.items[at].labels;
}

label_set machine_cgroup_labels(struct machine *machine, uint64_t id)
{
    const uint32_t at = table_find(&machine->cgroups, &id, sizeof id);
    return at == NO_ID ? name_cgroup(machine, id, "") : machine->cgroups.items[at].labels;
}

void machine_apply(struct machine *machine, const struct record *record)
{
    machine->records += record->type != RECORD_MMAP;
    if (record->type == RECORD_MMAP || record->type == RECORD_KSYMBOL)
        apply_map(machine, record);
    else if (record->type == RECORD_COMM)
        apply_comm(machine, record);
    else if (record->type == RECORD_FORK)
        apply_fork(machine, record);
    else if (record->type == RECORD_EXIT)
        apply_exit(machine, record);
    else if (record->type == RECORD_CGROUP)
        name_cgroup(machine, record->cgroup.id, record->cgroup.path);
}

void machine_free(struct machine *machine)
{
    vector_each (entry, &machine->threads) {
        vector_free(&entry->thread->open_samples);
        free(entry->thread);
    }
    vector_each (entry, &machine->processes) {
        address_space_clear(&entry->process->space);
        address_space_clear(&entry->process->before_exec);
        free(entry->process);
    }
    table_free(&machine->threads);
    table_free(&machine->processes);
    table_free(&machine->cgroups);
    address_space_clear(&machine->kernel);
}
