#include "converters/perf_script/script_samples.h"

#include "base/text.h"
#include "converters/perf_script/words.h"
#include "ingest/events/event_name.h"

void script_samples_init(struct script_samples *samples, struct profile *profile,
                         const struct read_options *options)
{
    *samples = (struct script_samples){profile, {options}, .metrics = {profile, &samples->info}};
}

/* It is mostly what the sample before had. */
static string_id text_of(struct script_samples *samples, struct bytes text, string_id *last)
{
    if (text.size && span_is(text, profile_text(samples->profile, *last)))
        return *last;
    samples->name.count = 0;
    if (text.size)
        vector_append(&samples->name, text.data, text.size);
    vector_push(&samples->name, '\0');
    return *last = profile_string(samples->profile, samples->name.items);
}

struct script_sample script_samples_begin(struct script_samples *samples, const struct sample_line *line)
{
    const struct script_event event = {text_of(samples, line->event, &samples->last_event), line->has_period,
                                       .number = NO_ID};
    return (struct script_sample){
        text_of(samples, line->comm, &samples->last_comm),
        table_intern(&samples->events, &event, KEY_THROUGH(struct script_event, has_period)),
        line->pid,
        line->tid,
        line->cpu,
        line->time_ns,
        line->has_period ? weight_add(0, line->period) : 1};
}

/* "sched:sched_switch", but not "cycles:ppp", "cpu_core/cycles:P/" or the breakpoint "mem:0x601040". */
bool script_event_is_tracepoint(struct bytes name)
{
    const uint8_t *colon = span_find(name, ":");
    if (!colon || span_find(span_before(name, colon), "/") || span_starts_with(name, "mem:0x"))
        return false;
    for (const uint8_t *at = colon + 1; at < name.data + name.size; at++)
        if (!strchr(EVENT_MODIFIER_LETTERS ":", *at))
            return true;
    return false;
}

static bool is_called(const char *name, const char *base)
{
    return text_starts_with(name, base) && strchr(":/", name[strlen(base)]);
}

static struct event describe_event(struct script_samples *samples, const struct script_event *known)
{
    const char *name = known->name           ? profile_text(samples->profile, known->name)
                       : samples->only_event ? samples->only_event
                                             : "events";
    const bool is_tracepoint =
        script_event_is_tracepoint((struct bytes){(const uint8_t *)name, strlen(name)});
    const struct attr attr = {.type = is_tracepoint ? PERF_TYPE_TRACEPOINT : PERF_TYPE_SOFTWARE};
    return (struct event){
        .name = name,
        .comparable_name = event_name_comparable(&samples->arena, &attr, name),
        .is_clock = is_called(name, "cpu-clock") || is_called(name, "task-clock"),
        .is_tracepoint = is_tracepoint,
        .is_off_cpu = known->has_period && is_called(name, "offcpu-time"),
        .is_context_switch = is_called(name, "context-switches") || is_called(name, "cs"),
        .is_hybrid = event_is_hybrid(&attr, name),
    };
}

static void add_waiting(struct script_samples *samples)
{
    profile_add_all(samples->profile, samples->waiting, samples->waiting_count);
    samples->waiting_count = 0;
}

void script_samples_add(struct script_samples *samples, const struct script_sample *taken,
                        struct known_chain chain)
{
    struct script_sample sample = *taken;
    struct script_event *event = &samples->events.items[sample.event];
    if (event->number == NO_ID) {
        event->number = (uint32_t)samples->info.events.count;
        vector_push(&samples->info.events, describe_event(samples, event));
    }
    const metric_id metric = metrics_count(
        &samples->metrics, &(struct record){.event = event->number, .sample.period = sample.period});
    const bool is_sleep = samples->info.events.items[event->number].is_off_cpu;
    /* perf record --off-cpu reports a sleep as it ends. */
    sample.time_ns -= is_sleep ? MIN(sample.period, sample.time_ns) : 0;
    if (is_sleep ? !selection_offer_sleep(&samples->selection, sample.cpu, &sample.time_ns, &sample.period)
                 : !selection_offer(&samples->selection, sample.cpu, sample.time_ns))
        return;
    const struct script_thread thread = {sample.pid, sample.tid, sample.comm};
    const struct total amount = {.thread = table_intern(&samples->threads, &thread, sizeof thread),
                                 .stack = chain.stack,
                                 .metric = metric,
                                 .marks = chain.marks,
                                 .samples = 1,
                                 .weight = sample.period};
    const struct read_options *options = samples->selection.options;
    if (sample.time_ns && (options->keep_times || options->keep_activity)) {
        const total_id total = profile_add(samples->profile, amount);
        selection_add_time(&samples->selection, samples->profile,
                           (struct sample){sample.time_ns, 0, sample.period, total, sample.cpu});
        return;
    }
    samples->waiting[samples->waiting_count++] = amount;
    if (samples->waiting_count == SCRIPT_MOST_WAITING)
        add_waiting(samples);
}

/* A process goes by the last name of its main thread, which may have had its first sample after the others'.
 */
static void add_threads(struct script_samples *samples)
{
    struct profile *profile = samples->profile;
    AUTO(table_cleanup) TABLE(struct script_thread) leaders = {0};
    vector_each (thread, &samples->threads) {
        const uint32_t at = table_intern(&leaders, thread, sizeof thread->pid);
        if (thread->tid == thread->pid)
            leaders.items[at] = *thread;
    }
    vector_each (thread, &samples->threads) {
        const uint32_t at = table_intern(&leaders, thread, sizeof thread->pid);
        const struct script_thread *leader =
            thread->pid < 0 || thread->pid == thread->tid ? thread : &leaders.items[at];
        profile_thread(profile, (struct thread){.pid = thread->pid,
                                                .tid = thread->tid,
                                                .comm = thread->comm,
                                                .process_name = leader->comm});
    }
}

/* Without periods, a sample weighs one. Only for a tracepoint is that also the number of events. */
static void describe_metrics(struct script_samples *samples)
{
    struct profile *profile = samples->profile;
    metrics_report(&samples->metrics);
    vector_each (event, &samples->events) {
        if (event->number == NO_ID)
            continue;
        struct metric *metric = &profile->metrics.items[samples->metrics.events.items[event->number].metric];
        metric->stacks = event->has_chain ? STACKS_UNKNOWN : STACKS_NONE;
        if (!event->has_period && !samples->info.events.items[event->number].is_tracepoint)
            metric->unit = profile_string(profile, "samples");
    }
}

bool script_samples_finish(struct script_samples *samples, struct error *error)
{
    add_waiting(samples);
    add_threads(samples);
    describe_metrics(samples);
    samples->profile->duration_ns = samples->selection.last_ns - samples->selection.first_ns;
    const bool ok = selection_finish(&samples->selection, samples->profile, error);
    selection_free(&samples->selection);
    metrics_free(&samples->metrics);
    vector_free(&samples->info.events);
    table_free(&samples->events);
    table_free(&samples->threads);
    vector_free(&samples->name);
    arena_free(&samples->arena);
    return ok;
}
