/*
 * The profile: the one model that readers fill and writers show.
 *
 * Everything is interned and named by a 32-bit id, in the order of first sight. Strings are valid UTF-8 but
 * may hold any character. Stacks are linked from leaf to root, and a parent's id is always below its child's.
 *
 * Keys are distinct, and only this folder writes them. To rename, relabel or drop anything is to make a copy.
 */
#pragma once

#include "findings/topic.h"

typedef uint32_t module_id, function_id, location_id, stack_id, thread_id, metric_id, total_id, label_set;

/* Present in every profile. */
enum { NO_MODULE = 0, EMPTY_STACK = 0, NO_LABELS = 0 };

enum module_kind { MODULE_USER, MODULE_KERNEL, MODULE_JIT };

struct module {
    string_id path, build_id; /* the id is in hex, and may be empty */
    uint32_t variant; /* tells apart files that ran at one path, where ids cannot. The key ends here */
    enum module_kind kind;
    bool may_mix_builds; /* a merge may have put the offsets of other builds in it, so no file can name it */
    struct finding problem; /* why it lacks names; set by profile_explain_module */
    /* Where it was first seen mapped: `file_offset` lay at `runtime_start`. Covers all of its locations. */
    uint64_t runtime_start, runtime_end, file_offset;
};

struct function {
    string_id name;        /* for display; a placeholder such as "[libc.so.6]" where none is known */
    string_id system_name; /* as the linker or compiler spells it; empty for placeholders */
    string_id file;
    uint32_t start_line;
    string_id
        start_file; /* that of `start_line`, if it is known and is not `file`, which is that of the lines */
};

struct frame {
    function_id function;
    uint32_t line; /* 0: unknown */
};

enum location_kind {
    LOCATION_CODE,     /* an instruction; for a caller, its return address minus one */
    LOCATION_FUNCTION, /* somewhere in the function that starts here: no line, no inline frames */
    /* Markers, which are no code and lie in NO_MODULE. */
    LOCATION_TRUNCATED, /* the root that stands for frames which were not recorded */
    LOCATION_HIDDEN,    /* all that is left of a stack whose every frame was hidden */
    LOCATION_PREEMPTED, /* the leaf of a thread that could run, but had no CPU */
    LOCATION_BLOCKED,   /* the leaf of any other sleep, in METRIC_WALL */
};

struct location {
    uint64_t offset; /* in the module's file; the run-time address for perf maps and NO_MODULE; for the kernel
                        itself, see kernel_addresses.h */
    module_id module;
    enum location_kind kind; /* the key ends here */
    /* At least one frame once the profile is complete, innermost first. All but the last were inlined. */
    uint32_t first_frame, frame_count;
};

enum { LOCATION_KEY_BYTES = KEY_THROUGH(struct location, kind) };

struct stack {
    stack_id parent;
    location_id location;
};

static inline bool location_is_marker(const struct location *location)
{
    return location->kind >= LOCATION_TRUNCATED;
}

/* The first label of a set, whose id is its own plus one. A set is in order, and may repeat a key. */
struct label {
    int64_t number; /* the value, with its unit, where there is no text */
    string_id key, text, unit;
    label_set rest;
};

/* A thread under one name: a change of name starts another. */
struct thread {
    int32_t pid, tid; /* -1: not recorded */
    string_id comm, process_name;
    uint32_t pid_reuse; /* how many unrelated processes had its pid before */
};

enum metric_kind {
    METRIC_SAMPLED, /* a sample stands for about one period of running */
    METRIC_INSTANT, /* a sample is something that happened: tracepoints and probes */
    METRIC_OFF_CPU, /* a sample is a sleep that begins at its time and lasts for its weight */
    METRIC_TRACED,  /* exact counts from a branch trace; the times are in `calls` */
    METRIC_WALL,    /* time on and off the CPU; a sample lasts from its time until its stop */
};

enum stack_source { STACKS_UNKNOWN, STACKS_NONE, STACKS_FP, STACKS_DWARF, STACKS_LBR };

struct metric {
    string_id name;  /* comparable between runs: "cpu", "cycles:u" */
    string_id event; /* as perf printed it: "cpu-clock", "cycles:ppu" */
    string_id unit;  /* "nanoseconds", "count", or whatever another tool's profile says */
    enum metric_kind kind;
    uint32_t group;      /* metrics with the same non-zero group were read together */
    bool counts_samples; /* `samples` of its totals mean something */
    uint8_t call_slot;   /* of a traced one: its place in a call's counts, plus one; or 0 */
    enum stack_source stacks;
    uint64_t unscaled_samples; /* once it has been scaled: how many it really had */
};

/* What befell the stack of a sample. Archives hold these numbers. */
enum stack_mark {
    MARK_BROKEN_CHAIN = 1 << 0,
    MARK_CALLER_INJECTED = 1 << 1,
    MARK_CALLER_UNPROVEN = 1 << 2,
    MARK_CALLER_UNSAMPLED = 1 << 3, /* unproven, on a processor whose link register could have proved it */
    MARK_TRUNCATED_CHAIN = 1 << 4,
    MARK_TRUNCATED_COPY = 1 << 5,
    MARK_BROKEN_UNWINDING = 1 << 6,
    MARK_USER_STACK_MISSING = 1 << 7,
    MARK_SLEEP_WITHOUT_STACK = 1 << 8,
    MARK_TRUNCATED_SIGNAL = 1 << 9,    /* at a handler that ran on a stack of its own */
    MARK_CALLER_UNDESCRIBED = 1 << 10, /* unproven even by unwinding */
    MARK_TRUNCATED_DEFERRED = 1 << 11,
    MARK_TRUNCATED_OFF_CPU = 1 << 12,
    MARK_TRUNCATED_LBR = 1 << 13,
    MARK_STILL_ASLEEP = 1 << 14, /* the sleep outlasted the recording */
    MARK_ASLEEP = 1 << 15,       /* in METRIC_WALL, a sleep and no running */

    MARKS_OF_TRUNCATION = MARK_TRUNCATED_CHAIN | MARK_TRUNCATED_COPY | MARK_TRUNCATED_SIGNAL |
                          MARK_TRUNCATED_DEFERRED | MARK_TRUNCATED_OFF_CPU | MARK_TRUNCATED_LBR,
    MARKS_OF_BREAKS = MARK_BROKEN_CHAIN | MARK_BROKEN_UNWINDING,
};

/* From this bit up, marks hold the size of the copy that ran out. */
enum { MARK_COPY_BYTES_SHIFT = 16 };

struct total {
    thread_id thread;
    stack_id stack;
    metric_id metric;
    uint32_t marks;
    label_set labels; /* the key ends here */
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

/* What one total gained in one bucket of time. A pair may have several, which add up. */
struct tick {
    total_id total;
    uint32_t bucket;
    uint64_t samples, weight;
};

/* Times as coarse as a screen shows them; see activity.h. */
struct activity {
    VECTOR(struct tick) ticks;
    uint64_t from_ns;      /* where the first bucket begins, as --time counts */
    uint32_t doublings;    /* of the buckets' length */
    id_vector latest_tick; /* by total, plus one; only a hint */
};

enum { CALL_SLOTS = 3 };

/* One activation of a function. */
struct call {
    uint64_t start_ns, end_ns;
    uint64_t counts[CALL_SLOTS]; /* with all that it called; the metrics say of what */
    thread_id thread;
    stack_id stack; /* its leaf is the function's LOCATION_FUNCTION */
    label_set labels;
};

/* A moment at which the recording lost `count` records. */
struct loss {
    uint64_t time_ns, count;
    thread_id thread;
    int32_t cpu;
    label_set labels;
};

enum passage_kind {
    PASSAGE_RUN,    /* straight from one instruction through another */
    PASSAGE_BRANCH, /* a taken branch, jump, call or return */
};

/* How often the processor's branch records show one way through a module's code. */
struct passage {
    uint64_t from, to; /* offsets in its file; a branch from another module comes from UINT64_MAX */
    module_id module;
    thread_id thread;
    label_set labels;
    metric_id metric;
    enum passage_kind kind; /* the key ends here */
    uint64_t count;
};

/* Machine code that came in an archive; see carried_code.h. */
struct carried_routine {
    uint64_t offset;
    module_id module; /* the key ends here */
    string_id text;
    uint64_t size;
};

/* One per event as recorded, before any filter. */
struct event_count {
    string_id name;
    uint64_t samples, period;
    string_id fields; /* their keys, with commas between, if the reader was asked for any */
};

/* What a reader keeps. */
struct read_options {
    bool keep_times;          /* fill `samples`, `calls` and `losses` */
    bool keep_activity;       /* fill `activity` */
    bool keep_branches;       /* fill `passages` */
    id_vector cpus;           /* only samples of these; empty: all */
    string_vector field_keys; /* the fields to keep as labels; see field_names.h */
    const char *weight_field; /* weighs the samples of the events that have it; or NULL */
    bool has_time_range;
    uint64_t from_ns, to_ns; /* from the first sample */
};

struct profile {
    struct string_table strings;
    TABLE(struct module) modules; /* the main program is the first after NO_MODULE that is not the kernel */
    TABLE(struct function) functions;
    TABLE(struct location) locations;
    TABLE(struct label) labels;
    TABLE(struct thread) threads;
    VECTOR(struct metric) metrics;
    VECTOR(struct frame) frames;
    /* Its index has only those that do not come right after their parents, so look up with profile_stack. */
    TABLE(struct stack) stacks;
    size_t branch_starts; /* how many those are */
    TABLE(struct total) totals;
    struct activity activity; /* empty unless it was asked for and the input has times */

    /* Empty unless they were asked for and the input has times. */
    VECTOR(struct sample) samples; /* each thread's in the order in which they were taken */
    VECTOR(struct call) calls;     /* each thread's are in the order of entry, so callers come first */
    VECTOR(struct loss) losses;

    TABLE(struct passage) passages; /* empty unless they were asked for and the input has branch records */
    TABLE(struct carried_routine) carried;

    string_id host, command_line, perf_version;
    uint64_t start_ns;      /* on the recording's clock: what a time range counts from; 0: unknown */
    uint64_t wall_start_ns; /* that moment since 1970; 0: unknown */
    uint64_t duration_ns;
    uint32_t runs; /* how many it is the sum of (runs.h); 0 is one */
    VECTOR(struct event_count) events;
    struct findings findings; /* beyond those that marks and the problems of modules give */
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

/* Adds to the total with the same key. */
total_id profile_add(struct profile *profile, struct total amount);

/* The same for many, and faster. It touches nothing but the totals. */
void profile_add_all(struct profile *profile, const struct total *amounts, size_t count);

/* Adds to the passage with the same key. */
void profile_add_passage(struct profile *profile, struct passage amount);

/* Adds to the event of that name. */
void profile_count_event(struct profile *profile, struct event_count count);

/* NO_ID if there is none. */
metric_id profile_find_metric(const struct profile *profile, const char *name);

/* Copies the strings of the finding. */
void profile_explain_module(struct profile *profile, module_id module, struct finding problem);

/* Gives each module the build id that its file turned out to have. A key that is taken changes nothing. */
void profile_identify_modules(struct profile *profile, const string_id *build_ids);

/* Frees what only serves to add stacks and totals. Adding more is slow at first. */
void profile_shrink(struct profile *profile);

/* The location of a marker, with its frame. */
location_id profile_marker(struct profile *profile, enum location_kind kind);
/* The kind of the marker of this name, or else LOCATION_CODE. */
enum location_kind location_kind_named(const char *name);

/* The function that stands for a marker or for unnamed code: "[truncated]", "[libfoo.so]" or "[unknown]". */
function_id profile_placeholder(struct profile *profile, const struct location *location);
/* One that tells a place in the module from others: "[libfoo.so+0x15990]". */
function_id profile_placeholder_at(struct profile *profile, module_id module, uint64_t address);
bool function_is_placeholder(const struct profile *profile, const struct function *function);

/* The base name, by which modules compare between runs; "" for NO_MODULE. */
const char *module_name(const struct profile *profile, module_id module);

static inline const struct frame *location_frames(const struct profile *profile,
                                                  const struct location *location)
{
    return &profile->frames.items[location->first_frame];
}

/* Its index in the profile's `frames`. */
static inline uint32_t location_outermost_frame(const struct location *location)
{
    return location->first_frame + location->frame_count - 1;
}

static inline bool location_is_unnamed(const struct profile *profile, const struct location *location)
{
    return function_is_placeholder(profile,
                                   &profile->functions.items[location_frames(profile, location)->function]);
}

static inline bool total_is_sleep(const struct profile *profile, const struct total *total)
{
    return profile->metrics.items[total->metric].kind == METRIC_OFF_CPU || total->marks & MARK_ASLEEP;
}

/* The sum over all of a metric's totals. */
struct total profile_sum(const struct profile *profile, metric_id metric);
