#include "record/perf_options.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/text.h"
#include "record/perf_words.h"

enum {
    /* perf's own 8 kB cut off most stacks of interpreters. */
    STACK_BYTES = 32 << 10,
    /* A server may sleep for every request, and each sleep costs a copy. Node's event loop needs over 16 kB.
     */
    WAITING_STACK_BYTES = 20 << 10,
    SMALLEST_STACK_BYTES = 2 << 10,
    /* Counted events may come faster than perf takes them, so a buffer should hold this many. */
    BURST_SAMPLES = 8192,
    TIMED_BUFFER_BYTES = 32 << 20,
    LARGEST_BUFFER_BYTES = 128 << 20,
    SMALLEST_BUFFER_BYTES = 256 << 10,
    ALL_BUFFERS_BYTES = 512 << 20,
    /* A buffer must last this part of a second, for perf is not always given a CPU at once. */
    BUFFERS_PER_SECOND = 16,
    HIGHEST_RATE_HZ = 1000,
    /*
     * A clock's timer is set and cancelled at each switch. If it is due before the kernel's next tick, that
     * reprograms the hardware, which in a virtual machine costs more than the sample of the switch does.
     */
    WAITING_SERVER_RATE_HZ = 100,
};

static const char *users_word(const struct record_request *request, char letter, const char *name)
{
    return perf_words_find(&request->perf_words, letter, name);
}

static uint64_t buffer_within(uint64_t limit_bytes)
{
    /* The kernel wants a power of two, and adds a page. */
    uint64_t bytes = LARGEST_BUFFER_BYTES;
    while (bytes > SMALLEST_BUFFER_BYTES && bytes + (uint64_t)getpagesize() > limit_bytes)
        bytes /= 2;
    return bytes;
}

/* The list of events that this word is or ends with, or NULL. */
static const char *event_list_in(const string_vector *words, size_t at)
{
    return perf_words_value_at(words, at, 'e', "--event");
}

bool plan_has_users_events(const struct record_request *request)
{
    return users_word(request, 'e', "--event");
}

static struct event_kinds survey_events(const struct record_request *request)
{
    struct event_kinds kinds = {0};
    for (size_t at = 0; at < request->perf_words.count; at++)
        if (event_list_in(&request->perf_words, at))
            event_list_survey(event_list_in(&request->perf_words, at), &kinds);
    if (request->event && !plan_has_users_events(request))
        event_list_survey(request->event, &kinds);
    return kinds;
}

struct plan plan_make(const struct record_request *request, struct kernel_abilities kernel,
                      const char *perf_help)
{
    struct plan plan = {request, kernel, perf_help, survey_events(request)};
    const uint64_t page = (uint64_t)getpagesize(), memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * page;
    const uint64_t share_bytes =
        MIN(MIN(ALL_BUFFERS_BYTES, memory_bytes / 8) / plan.kernel.online_cpus,
            plan.kinds.has_counted || request->wants_sleeps ? LARGEST_BUFFER_BYTES : TIMED_BUFFER_BYTES) +
        page;
    plan.buffer_bytes = buffer_within(kernel.is_root || kernel.perf_has_more_rights
                                          ? share_bytes
                                          : MIN(share_bytes, plan.kernel.lockable_bytes));
    return plan;
}

bool plan_shrink_buffer(struct plan *plan)
{
    if (plan->buffer_bytes <= SMALLEST_BUFFER_BYTES || users_word(plan->request, 'm', "--mmap-pages"))
        return false;
    plan->buffer_bytes = buffer_within(MIN(plan->buffer_bytes, plan->kernel.lockable_bytes));
    return true;
}

bool plan_has_control(const struct plan *plan)
{
    /* The help does not list "ping", which came in the same release as --buildid-mmap. */
    return strstr(plan->perf_help, "--control") && strstr(plan->perf_help, "--buildid-mmap");
}

uint64_t plan_delay_ms(const struct record_request *request)
{
    uint64_t delay_ms = 0;
    for (size_t at = 0; at < request->perf_words.count; at++) {
        const char *value = perf_words_value_at(&request->perf_words, at, 'D', "--delay");
        if (value)
            delay_ms = value[strspn(value, "0123456789")] ? 0 : strtoull(value, NULL, 10);
    }
    return record_follows_command(request) ? delay_ms : 0;
}

static unsigned stack_bytes(const struct plan *plan)
{
    if (plan->kinds.has_counted)
        return (unsigned)MAX(plan->buffer_bytes / BURST_SAMPLES, SMALLEST_STACK_BYTES);
    return plan->request->wants_sleeps ? WAITING_STACK_BYTES : STACK_BYTES;
}

/* A command that runs to its end may be brief, or start many brief processes, which a slow clock would miss.
 */
static unsigned highest_rate_hz(const struct record_request *request)
{
    const bool is_server = !record_follows_command(request) || request->duration_ns;
    return request->wants_sleeps && is_server ? WAITING_SERVER_RATE_HZ : HIGHEST_RATE_HZ;
}

/* Every sample carries a stack, so the rate falls as CPUs are added. A command seldom keeps them all busy. */
static unsigned rate_hz(const struct plan *plan)
{
    const unsigned by_cpus = plan->request->all_cpus ? MAX(4000 / plan->kernel.online_cpus, 50)
                                                     : MAX(16000 / plan->kernel.our_cpus, 250);
    const unsigned by_buffer = (unsigned)(plan->buffer_bytes / stack_bytes(plan) * BUFFERS_PER_SECOND);
    const unsigned rate = MIN(MIN(by_cpus, by_buffer), highest_rate_hz(plan->request));
    /* An odd rate does not keep step with the program's timers. */
    return rate - !(rate % 2);
}

static void add_pair(string_vector *words, const char *option, const char *value)
{
    vector_push(words, option);
    vector_push(words, value);
}

static bool sets_sampling(const struct record_request *request)
{
    return users_word(request, 'F', "--freq") || users_word(request, 'c', "--count");
}

/* Where -c 1 is for the counted events, each timed one needs a rate of its own. */
static const char *events_to_record(const struct plan *plan, const char *list, struct arena *arena)
{
    return plan->kinds.has_counted && !sets_sampling(plan->request)
               ? event_list_with_rate(list, rate_hz(plan), arena)
               : list;
}

static void add_users_words(const struct plan *plan, string_vector *words, struct arena *arena)
{
    const string_vector *theirs = &plan->request->perf_words;
    for (size_t at = 0; at < theirs->count; at++) {
        const char *word = theirs->items[at], *list = event_list_in(theirs, at);
        vector_push(words, list ? arena_format(arena, "%.*s%s", (int)(list - word), word,
                                               events_to_record(plan, list, arena))
                                : word);
    }
}

/* Most of a stack's copy is unused room, which perf packs for less than it costs to pipe it along. */
static bool compresses(const struct plan *plan)
{
    const struct record_request *request = plan->request;
    bool copies_stacks = !users_word(request, 'g', "--call-graph");
    vector_each (word, &request->perf_words)
        copies_stacks |= strstr(*word, "dwarf") != NULL;
    return copies_stacks && (plan->kinds.has_counted || request->wants_sleeps || request->copy_fd >= 0) &&
           strstr(plan->perf_help, "--compression-level") && !users_word(request, 'z', "--compression-level");
}

static void add_events(const struct plan *plan, string_vector *words, struct arena *arena)
{
    const struct record_request *request = plan->request;
    /* Only a clock can be added to time asleep. */
    const char *best = plan->kernel.has_cycles && !request->wants_sleeps ? "cycles" : "cpu-clock";
    if (!plan_has_users_events(request))
        add_pair(words, "-e", events_to_record(plan, request->event ? request->event : best, arena));
    if (!request->wants_sleeps)
        return;
    /* Threads are switched in the kernel. Denied that, perf would record nothing in silence; with k it fails.
     */
    add_pair(words, "-e",
             plan->kernel.shows_itself ? "context-switches/period=1/" : "context-switches/period=1/k");
    vector_push(words, "--switch-events");
}

static void add_sampling(const struct plan *plan, string_vector *words, struct arena *arena)
{
    const struct record_request *request = plan->request;
    if (!sets_sampling(request) && plan->kinds.has_counted)
        add_pair(words, "-c", "1");
    else if (!sets_sampling(request))
        add_pair(words, "-F", arena_format(arena, "%u", rate_hz(plan)));
    if (!users_word(request, 'g', "--call-graph"))
        add_pair(words, "--call-graph", arena_format(arena, "dwarf,%u", stack_bytes(plan)));
    if (compresses(plan))
        vector_push(words, "-z");
    /* Newer kernels refuse a user who so much as asks for their frames. */
    if (!plan->kernel.shows_itself && strstr(plan->perf_help, "--user-callchains"))
        vector_push(words, "--user-callchains");
    if (!users_word(request, 'm', "--mmap-pages"))
        add_pair(words, "-m", arena_format(arena, "%" PRIu64 "K", plan->buffer_bytes >> 10));
    /* A hardware trace has the processor's own clock, and perf refuses it any other. */
    if (!users_word(request, 'k', "--clockid") && !users_word(request, 0, "--no-clockid") &&
        !plan->kinds.has_trace)
        add_pair(words, "-k", "mono");
    if (request->wants_cpu_numbers)
        vector_push(words, "--sample-cpu");
    if (request->wants_data_addresses)
        vector_push(words, "-d");
    if (plan->kernel.has_build_ids && strstr(plan->perf_help, "--buildid-mmap"))
        vector_push(words, "--buildid-mmap");
    /* Watching for BPF programs makes perf linger for a second at its end. */
    if (!request->all_cpus && strstr(plan->perf_help, "--no-bpf-event"))
        vector_push(words, "--no-bpf-event");
    /* Files must be opened while they exist, and this perf cannot be asked for what it has so far. */
    if (!plan_has_control(plan))
        vector_push(words, "--no-buffering");
}

static void add_target(const struct record_request *request, int32_t program_pid, string_vector *words,
                       struct arena *arena)
{
    AUTO_FREE char_vector list = {0};
    vector_each (pid, &request->pids)
        text_append(&list, "%s%u", list.count ? "," : "", *pid);
    if (request->all_cpus)
        vector_push(words, "-a");
    else
        add_pair(words, "-p",
                 list.count ? arena_string(arena, list.items) : arena_format(arena, "%d", program_pid));
}

void plan_words(const struct plan *plan, int32_t program_pid, string_vector *words, struct arena *arena)
{
    add_pair(words, plan->request->perf, "record");
    /* The user's come first, so that an event of theirs is the one shown. */
    add_users_words(plan, words, arena);
    /* The last one counts. */
    if (plan_delay_ms(plan->request) && plan_has_control(plan))
        vector_push(words, "--delay=-1");
    add_events(plan, words, arena);
    add_sampling(plan, words, arena);
    add_target(plan->request, program_pid, words, arena);
    add_pair(words, "-o", "-");
}
