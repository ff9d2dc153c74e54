/*
 * The profile: the one model that readers fill and writers show.
 *
 * Everything is interned and named by a 32-bit id, in the order of first sight. Strings are valid UTF-8 but
 * may hold any character. Stacks are linked from leaf to root, and a parent's id is always below its child's.
 */
#pragma once

#include "base/string_table.h"
#include "profile/quality.h"

typedef uint32_t module_id, function_id, location_id, stack_id, thread_id, metric_id, total_id;

/* Present in every profile. */
enum { NO_MODULE = 0, EMPTY_STACK = 0 };

enum module_kind { MODULE_USER, MODULE_KERNEL, MODULE_JIT };

struct module {
    string_id path, build_id; /* the key; the id is in hex, and may be empty */
    enum module_kind kind;
    string_id problem; /* why it lacks names and what to do about it, or empty */
    /* Where it was first seen mapped: `file_offset` lay at `runtime_start`. Covers all of its locations. */
    uint64_t runtime_start, runtime_end, file_offset;
};

struct function {
    string_id name;        /* for display; a placeholder such as "[libc.so.6]" where none is known */
    string_id system_name; /* as the linker or compiler spells it; empty for placeholders */
    string_id file;
    uint32_t start_line;
};

struct frame {
    function_id function;
    uint32_t line; /* 0: unknown */
};

enum location_kind {
    LOCATION_CODE,      /* an instruction; for a caller, its return address minus one */
    LOCATION_FUNCTION,  /* somewhere in the function that starts here: no line, no inline frames */
    LOCATION_TRUNCATED, /* the root that stands for frames which were not recorded */
};

struct location {
    uint64_t offset; /* in the module's file; the run-time address for the kernel itself, perf maps and
                        NO_MODULE */
    module_id module;
    enum location_kind kind; /* the key ends here */
    /* At least one frame once the profile is complete, innermost first. All but the last were inlined. */
    uint32_t first_frame, frame_count;
};

struct stack {
    stack_id parent;
    location_id location;
};

/* A stack that does not come right after its parent. */
struct branch_start {
    struct stack stack; /* the key */
    stack_id id;
};

/* A thread under one name: renaming it starts another. */
struct thread {
    int32_t pid, tid; /* -1: not recorded */
    string_id comm, process_name;
};

enum metric_kind {
    METRIC_SAMPLED, /* a sample stands for about one period of running */
    METRIC_INSTANT, /* a sample is something that happened: tracepoints and probes */
    METRIC_OFF_CPU, /* a sample is a sleep that begins at its time and lasts for its weight */
    METRIC_TRACED,  /* exact counts from a branch trace; the times are in `calls` */
};

struct metric {
    string_id name;  /* comparable between runs: "cpu", "cycles:u" */
    string_id event; /* as perf printed it: "cpu-clock", "cycles:ppu" */
    string_id unit;  /* "nanoseconds", "count", or whatever another tool's profile says */
    enum metric_kind kind;
    uint32_t group;            /* metrics with the same non-zero group were read together */
    bool counts_samples;       /* `samples` of its totals mean something */
    bool is_base;              /* belongs to the profile that the others are compared with */
    uint64_t unscaled_samples; /* of a base that has been normalized: how many it really had */
};

struct total {
    thread_id thread;
    stack_id stack;
    metric_id metric; /* the key ends here */
    uint64_t samples, weight;
};

/* Times are on the recording's clock. */
struct sample {
    uint64_t time_ns;
    uint64_t stop_ns; /* when the thread left the CPU, if it did before its next sample; else 0 */
    uint64_t weight;
    total_id total;
    int32_t cpu; /* -1: not recorded */
};

/* One activation of a function. The counts include all that it called. */
struct call {
    uint64_t start_ns, end_ns;
    uint64_t instructions, cycles, branches;
    thread_id thread;
    stack_id stack; /* its leaf is the function's LOCATION_FUNCTION */
};

/* A moment at which the recording lost `count` records. */
struct loss {
    uint64_t time_ns, count;
    thread_id thread;
};

/* What a reader keeps. */
struct read_options {
    bool keep_times; /* fill `samples`, `calls` and `losses` */
    id_vector cpus;  /* only samples of these; empty: all */
    bool has_time_range;
    uint64_t from_ns, to_ns; /* from the first sample */
};

struct profile {
    struct string_table strings;
    TABLE(struct module) modules; /* the main program is the first after NO_MODULE that is not the kernel */
    TABLE(struct function) functions;
    TABLE(struct location) locations;
    TABLE(struct thread) threads;
    VECTOR(struct metric) metrics;
    VECTOR(struct frame) frames;
    /* A thread of their own may fill these three, so they lie apart from what is read for every sample. */
    VECTOR(struct stack) stacks;
    TABLE(struct branch_start) branch_starts;
    TABLE(struct total) totals;

    /* Empty unless they were asked for and the input has times. */
    VECTOR(struct sample) samples; /* each thread's are in time order */
    VECTOR(struct call) calls;     /* each thread's are in the order of entry, so callers come first */
    VECTOR(struct loss) losses;

    string_id host, command_line, perf_version;
    uint64_t wall_start_ns, duration_ns; /* since 1970; 0: unknown */
    struct quality quality;
};

struct profile *profile_new(void);
void profile_free(struct profile *profile);

/* Interns any bytes, mending what is not UTF-8. */
string_id profile_string(struct profile *profile, const char *text);

static inline const char *profile_text(const struct profile *profile, string_id id)
{
    return string_text(&profile->strings, id);
}

/* Each of these returns the id of the entry with that key, which it adds if there is none. */
module_id profile_module(struct profile *profile, struct module module);
function_id profile_function(struct profile *profile, struct function function);
location_id profile_location(struct profile *profile, module_id module, uint64_t offset,
                             enum location_kind kind);
stack_id profile_stack(struct profile *profile, stack_id parent, location_id location);
thread_id profile_thread(struct profile *profile, struct thread thread);

/* Adds to the total with the same key. Sums stop at INT64_MAX, the most that pprof can hold. */
total_id profile_add(struct profile *profile, struct total amount);

/* Makes a coming profile_add of that total faster. */
static inline void profile_expect(const struct profile *profile, const struct total *amount)
{
    table_prefetch(&profile->totals, amount, KEY_THROUGH(struct total, metric));
}

static inline uint64_t weight_add(uint64_t a, uint64_t b)
{
    return a > INT64_MAX || b > INT64_MAX - a ? INT64_MAX : a + b;
}

/* The function that stands for unnamed code at this location: "[libfoo.so]", "[unknown]" or "[truncated]". */
function_id profile_placeholder(struct profile *profile, const struct location *location);
bool function_is_placeholder(const struct profile *profile, const struct function *function);

/* The base name, by which modules compare between runs; "" for NO_MODULE. */
const char *module_name(const struct profile *profile, module_id module);

static inline const struct frame *location_frames(const struct profile *profile,
                                                  const struct location *location)
{
    return &profile->frames.items[location->first_frame];
}
