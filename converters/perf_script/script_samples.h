/* The samples of perf script's text in a profile: their threads, events and times. */
#pragma once

#include "converters/perf_script/chains.h"
#include "converters/perf_script/sample_line.h"
#include "profile/selection.h"
#include "resolve/machine/metrics.h"

/* What the first line of a sample says, once that line is gone. */
struct script_sample {
    string_id comm;
    uint32_t event;
    int32_t pid, tid, cpu;
    uint64_t time_ns, period;
};

struct script_event {
    string_id name;
    uint32_t has_period; /* the key ends here */
    bool has_chain;
    uint32_t number; /* in `info`, once it has a sample; else NO_ID */
};

struct script_thread {
    int32_t pid, tid;
    string_id comm;
};

enum { SCRIPT_MOST_WAITING = 32 };

struct script_samples {
    struct profile *profile;
    struct selection selection;
    char_vector name; /* room to terminate one */
    struct arena arena;
    TABLE(struct script_event) events;
    TABLE(struct script_thread) threads; /* by the ids that they will have in the profile */
    string_id last_comm, last_event;
    struct recording_info info; /* only its events */
    struct metrics metrics;
    /* Amounts whose totals are sought together, so that the cache misses overlap. */
    struct total waiting[SCRIPT_MOST_WAITING];
    size_t waiting_count;
    const char *only_event; /* as the header names it, for samples that do not; or NULL */
};

/* The parts point at one another, so it must stay in place. */
void script_samples_init(struct script_samples *samples, struct profile *profile,
                         const struct read_options *options);

struct script_sample script_samples_begin(struct script_samples *samples, const struct sample_line *line);

void script_samples_add(struct script_samples *samples, const struct script_sample *taken,
                        struct known_chain chain);

/* Completes the profile, but for what chains_finish then does, and frees the rest. Fails as selection_finish.
 */
MUST_CHECK bool script_samples_finish(struct script_samples *samples, struct error *error);

/* Whether an event of that name is a tracepoint or a probe, whose arguments follow it. */
bool script_event_is_tracepoint(struct bytes name);
