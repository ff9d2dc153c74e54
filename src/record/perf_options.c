#include "record/perf_options.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/text.h"

enum {
    /* perf's own 8 kB cut off most stacks of interpreters. */
    STACK_BYTES = 32 << 10,
    LARGEST_BUFFER_BYTES = 32 << 20,
    SMALLEST_BUFFER_BYTES = 256 << 10,
    ALL_BUFFERS_BYTES = 512 << 20,
    /* A buffer must last this part of a second, for perf is not always given a CPU at once. */
    BUFFERS_PER_SECOND = 16,
    HIGHEST_RATE_HZ = 1000,
};

/* `letter` is 0 for an option that has none. */
static const char *users_word(const struct record_request *request, char letter, const char *name)
{
    vector_each (word, &request->perf_words) {
        const char *text = *word;
        if (text[0] == '-' && letter && text[1] == letter)
            return text;
        if (text_starts_with(text, name) && (!text[strlen(name)] || text[strlen(name)] == '='))
            return text;
    }
    return NULL;
}

const char *plan_conflict(const struct record_request *request)
{
    static const struct {
        char letter;
        const char *name;
    } ours[] = {{'o', "--output"}, {'p', "--pid"},   {'a', "--all-cpus"},    {0, "--control"},
                {0, "--"},         {0, "--threads"}, {0, "--switch-output"}, {0, "--dry-run"}};
    const char *word = NULL;
    for (size_t i = 0; !word && i < COUNT_OF(ours); i++)
        word = users_word(request, ours[i].letter, ours[i].name);
    return word;
}

static uint64_t buffer_within(uint64_t limit_bytes)
{
    /* The kernel wants a power of two, and adds a page. */
    uint64_t bytes = LARGEST_BUFFER_BYTES;
    while (bytes > SMALLEST_BUFFER_BYTES && bytes + (uint64_t)getpagesize() > limit_bytes)
        bytes /= 2;
    return bytes;
}

struct plan plan_make(const struct record_request *request, const char *perf_help)
{
    const struct kernel_abilities kernel = kernel_abilities();
    const uint64_t share_bytes = ALL_BUFFERS_BYTES / kernel.online_cpus + getpagesize();
    return (struct plan){
        request, kernel, perf_help,
        buffer_within(kernel.is_root ? share_bytes : MIN(share_bytes, kernel.lockable_bytes))};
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

/* Every sample carries a stack, so the rate falls as CPUs are added. A command seldom keeps them all busy. */
static unsigned rate_hz(const struct plan *plan)
{
    const unsigned by_cpus = plan->request->all_cpus ? MAX(4000 / plan->kernel.online_cpus, 50)
                                                     : MAX(16000 / plan->kernel.our_cpus, 250);
    const unsigned by_buffer = (unsigned)(plan->buffer_bytes / STACK_BYTES * BUFFERS_PER_SECOND);
    const unsigned rate = MIN(MIN(by_cpus, by_buffer), HIGHEST_RATE_HZ);
    /* An odd rate does not keep step with the program's timers. */
    return rate - !(rate % 2);
}

static void add_pair(string_vector *words, const char *option, const char *value)
{
    vector_push(words, option);
    vector_push(words, value);
}

static void add_events(const struct plan *plan, string_vector *words)
{
    const struct record_request *request = plan->request;
    /* Only a clock can be added to time asleep. */
    const char *best = plan->kernel.has_cycles && !request->wants_sleeps ? "cycles" : "cpu-clock";
    if (!users_word(request, 'e', "--event"))
        add_pair(words, "-e", request->event ? request->event : best);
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
    if (!users_word(request, 'F', "--freq") && !users_word(request, 'c', "--count"))
        add_pair(words, "-F", arena_format(arena, "%u", rate_hz(plan)));
    if (!users_word(request, 'g', "--call-graph"))
        add_pair(words, "--call-graph", arena_format(arena, "dwarf,%d", STACK_BYTES));
    /* Newer kernels refuse a user who so much as asks for their frames. */
    if (!plan->kernel.shows_itself && strstr(plan->perf_help, "--user-callchains"))
        vector_push(words, "--user-callchains");
    if (!users_word(request, 'm', "--mmap-pages"))
        add_pair(words, "-m", arena_format(arena, "%" PRIu64 "K", plan->buffer_bytes >> 10));
    if (!users_word(request, 'k', "--clockid"))
        add_pair(words, "-k", "mono");
    if (request->wants_cpu_numbers)
        vector_push(words, "--sample-cpu");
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
    char_vector list = {0};
    vector_each (pid, &request->pids)
        text_append(&list, "%s%u", list.count ? "," : "", *pid);
    if (request->all_cpus)
        vector_push(words, "-a");
    else
        add_pair(words, "-p",
                 list.count ? arena_string(arena, list.items) : arena_format(arena, "%d", program_pid));
    vector_free(&list);
}

void plan_words(const struct plan *plan, int32_t program_pid, string_vector *words, struct arena *arena)
{
    add_pair(words, plan->request->perf, "record");
    /* The user's come first, so that an event of theirs is the one shown. */
    vector_each (word, &plan->request->perf_words)
        vector_push(words, *word);
    add_events(plan, words);
    add_sampling(plan, words, arena);
    add_target(plan->request, program_pid, words, arena);
    add_pair(words, "-o", "-");
}
