#include "trace/chronicle.h"

/* A record that came too late to be sorted must not unsort a history. */
#define NEXT_TIME(history, time_ns)                                                                          \
    ((history)->count ? MAX(vector_last(history)->since_ns, time_ns) : (time_ns))

/* The index of the entry that holds at a time; before all of them, the first. */
#define INDEX_AT(history, time_ns) (MAX(vector_rank(history, time_ns), 1) - 1)

static struct traced_thread *note_thread(struct chronicle *chronicle, int32_t pid, int32_t tid,
                                         uint64_t time_ns)
{
    const uint32_t id = table_intern(&chronicle->threads, &(struct thread_history){.tid = tid}, sizeof tid);
    struct thread_history *entry = &chronicle->threads.items[id];
    if (!entry->thread)
        entry->thread = memory_new(1, sizeof *entry->thread);
    struct traced_thread *thread = entry->thread;
    const struct thread_state state = {
        .since_ns = NEXT_TIME(&thread->history, time_ns),
        .profile_id =
            machine_profile_thread(chronicle->machine, machine_thread(chronicle->machine, pid, tid)),
        .pid = pid,
        .life = thread->history.count ? vector_last(&thread->history)->life : 0,
    };
    if (!thread->history.count || vector_last(&thread->history)->profile_id != state.profile_id)
        vector_push(&thread->history, state);
    return thread;
}

static void note_space(struct chronicle *chronicle, const struct record *record)
{
    const struct process_history fresh = {.pid = record->pid};
    const uint32_t id = table_intern(&chronicle->processes, &fresh, sizeof fresh.pid);
    struct process_history *history = &chronicle->processes.items[id];
    const struct process *process = machine_thread(chronicle->machine, record->pid, record->tid)->process;
    const struct process_state state = {NEXT_TIME(&history->states, record->time_ns),
                                        address_space_copy(&process->space)};
    vector_push(&history->states, state);
}

static void note_birth(struct chronicle *chronicle, const struct record *record)
{
    struct traced_thread *thread = note_thread(chronicle, record->pid, record->tid, record->time_ns);
    struct thread_state state = *vector_last(&thread->history);
    state.since_ns = MAX(state.since_ns, record->time_ns);
    state.life++;
    vector_push(&thread->history, state);
    note_space(chronicle, record);
}

static void note_running(struct chronicle *chronicle, const struct record *record, int32_t pid, int32_t tid)
{
    if (pid == NOT_RECORDED || tid == NOT_RECORDED)
        return;
    note_thread(chronicle, pid, tid, record->time_ns);
    const struct cpu_history fresh = {.cpu = record->cpu};
    const uint32_t id = table_intern(&chronicle->cpus, &fresh, sizeof fresh.cpu);
    struct cpu_history *history = &chronicle->cpus.items[id];
    const struct cpu_state state = {NEXT_TIME(&history->states, record->time_ns), tid};
    if (!history->states.count || vector_last(&history->states)->tid != tid)
        vector_push(&history->states, state);
}

void chronicle_note(struct chronicle *chronicle, const struct record *record)
{
    const enum record_type type = record->type;
    if ((type == RECORD_COMM && record->comm.is_exec) ||
        (type == RECORD_FORK && !record->task.is_synthesized))
        note_birth(chronicle, record);
    else if (type == RECORD_COMM || type == RECORD_FORK)
        note_thread(chronicle, record->pid, record->tid, record->time_ns);
    else if (type == RECORD_MMAP && record->mode != CPU_MODE_KERNEL && record->mmap.is_executable)
        note_space(chronicle, record);
    else if (type == RECORD_SWITCH && record->context_switch.is_out)
        note_running(chronicle, record, record->context_switch.other_pid, record->context_switch.other_tid);
    else if (type == RECORD_SWITCH || type == RECORD_ITRACE_START)
        note_running(chronicle, record, record->pid, record->tid);
}

void chronicle_free(struct chronicle *chronicle)
{
    vector_each (entry, &chronicle->threads) {
        vector_free(&entry->thread->history);
        call_stack_free(&entry->thread->stack);
        free(entry->thread);
    }
    vector_each (history, &chronicle->processes) {
        vector_each (state, &history->states)
            address_space_clear(&state->space);
        vector_free(&history->states);
    }
    vector_each (history, &chronicle->cpus)
        vector_free(&history->states);
    table_free(&chronicle->threads);
    table_free(&chronicle->processes);
    table_free(&chronicle->cpus);
}

static struct traced_thread *find_thread(struct chronicle *chronicle, int32_t tid)
{
    const uint32_t id = table_find(&chronicle->threads, &tid, sizeof tid);
    return id != NO_ID ? chronicle->threads.items[id].thread : note_thread(chronicle, tid, tid, 0);
}

static const struct cpu_history *find_cpu(const struct chronicle *chronicle, int32_t cpu)
{
    const uint32_t id = cpu == NOT_RECORDED ? NO_ID : table_find(&chronicle->cpus, &cpu, sizeof cpu);
    return id == NO_ID ? NULL : &chronicle->cpus.items[id];
}

struct trace_context chronicle_context(struct chronicle *chronicle, struct trace_owner owner,
                                       uint64_t time_ns)
{
    static const struct address_space nothing_mapped;
    time_ns = time_ns ? time_ns : UINT64_MAX;
    const struct cpu_history *cpu = find_cpu(chronicle, owner.cpu);
    struct traced_thread *thread =
        find_thread(chronicle, cpu ? cpu->states.items[INDEX_AT(&cpu->states, time_ns)].tid : owner.tid);
    struct trace_context context = {thread, thread->history.items[INDEX_AT(&thread->history, time_ns)],
                                    &nothing_mapped, UINT64_MAX};
    const uint32_t id = table_find(&chronicle->processes, &context.state.pid, sizeof context.state.pid);
    if (id != NO_ID) {
        const struct process_history *process = &chronicle->processes.items[id];
        const size_t index = INDEX_AT(&process->states, time_ns);
        context.space = &process->states.items[index].space;
        if (index + 1 < process->states.count)
            context.space_until_ns = process->states.items[index + 1].since_ns;
    }
    return context;
}

void chronicle_mark_blind(struct chronicle *chronicle, struct trace_owner owner, uint64_t from_ns,
                          uint64_t until_ns)
{
    const struct cpu_history *cpu = find_cpu(chronicle, owner.cpu);
    if (!cpu)
        return;
    for (size_t i = vector_rank(&cpu->states, from_ns), end = vector_rank(&cpu->states, until_ns); i < end;
         i++) {
        const struct cpu_state *state = &cpu->states.items[i];
        struct traced_thread *thread = find_thread(chronicle, state->tid);
        if (!thread->blind_from_ns || state->since_ns < thread->blind_from_ns)
            thread->blind_from_ns = state->since_ns;
        thread->blind_until_ns = MAX(thread->blind_until_ns, state->since_ns);
    }
}
