#include "resolve/stacks/finder.h"

#include "resolve/machine/code.h"
#include "resolve/machine/code_reader.h"
#include "resolve/stacks/builder.h"
#include "resolve/stacks/depth_limits.h"

enum { REMEMBERED_THREADS = 256 };

/* A long recording has more chains that come again. */
enum { RECENT_BITS = 17, LONG_RECORDING_BYTES = 256 << 20 };

struct step {
    location_id location;
    stack_id stack;
};

/* The odds that a new chain has the digest of any of these are 1 in 10^13. */
struct recent_stack {
    uint64_t digest;
    struct marked_stack found;
};

/* A sample whose chain is not a recent one. */
struct miss {
    struct taken_sample *sample;
    uint64_t digest; /* 0 if more than its bytes decides its stack */
    uint64_t callers_digest;
    struct location likely_leaf;
    size_t first, depth; /* in `locations` */
    struct stack leaf;   /* its parent is empty unless the callers are recent ones */
};

struct stack_finder {
    struct machine *machine;
    struct stack_options options;
    struct stack_builder *builder;
    const struct arch *arch;
    size_t modules_examined;
    uint32_t deepest_chain;
    id_vector built;     /* the locations of the sample in hand, leaf first */
    id_vector locations; /* those of each miss in turn */
    /* The threads' last stacks, root first: the next will mostly begin the same way. */
    VECTOR(struct step) last_stacks[REMEMBERED_THREADS];
    struct recent_stack *recent; /* by their chains and processes, and callers by their locations */
    unsigned recent_bits;
};

struct stack_finder *stack_finder_new(struct machine *machine, bool injects_leaf_callers)
{
    struct modules *modules = machine->modules;
    const struct recording_info *info = recording_info(modules->recording);
    struct stack_finder *finder = memory_new(1, sizeof *finder);
    finder->machine = machine;
    const bool is_long = recording_progress(modules->recording).total_bytes > LONG_RECORDING_BYTES;
    finder->recent_bits = RECENT_BITS + (is_long && !info->events.items[0].has_user_stack);
    finder->recent = memory_new_scattered(sizeof *finder->recent << finder->recent_bits);
    finder->arch = arch_by_name(info->arch);
    finder->options =
        (struct stack_options){modules, info, finder->arch, .injects_leaf_callers = injects_leaf_callers};
    finder->options.hypervisor = modules_nameless(modules, "[hypervisor]");
    finder->options.guest = modules_nameless(modules, "[guest]");
    finder->builder = stack_builder_new(&finder->options);
    return finder;
}

void stack_finder_rest(struct stack_finder *finder)
{
    stack_builder_free(finder->builder);
    finder->builder = stack_builder_new(&finder->options);
}

void stack_finder_close(struct stack_finder *finder)
{
    struct profile *profile = finder->options.modules->profile;
    const uint32_t deepest_chain = finder->deepest_chain;
    stack_builder_free(finder->builder);
    vector_free(&finder->built);
    vector_free(&finder->locations);
    for (size_t i = 0; i < REMEMBERED_THREADS; i++)
        vector_free(&finder->last_stacks[i]);
    free(finder->recent);
    free(finder);
    depth_judge(profile, deepest_chain);
}

/* A recording that was killed never got to name its processor, but the programs that it mapped do. */
static const struct arch *arch_of_sample(struct stack_finder *finder, const struct sample_record *sample)
{
    struct modules *modules = finder->options.modules;
    const struct arch *arch = NULL;
    while (sample->regs_abi != REGS_ABSENT && !(arch = arch_for_abi(finder->arch, sample->regs_abi)) &&
           finder->modules_examined < modules->sources.count && !modules_have_too_many_open(modules)) {
        const struct arch *found =
            arch_of_binary(modules_binary(modules, (module_id)finder->modules_examined++));
        finder->arch = found ? found : finder->arch;
    }
    return arch;
}

static stack_id intern(struct stack_finder *finder, int32_t tid, const location_id *leaf, size_t depth)
{
    const location_id *root = leaf + depth - 1;
    __typeof__(finder->last_stacks[0]) *last = &finder->last_stacks[(uint32_t)tid % REMEMBERED_THREADS];
    size_t level = 0;
    while (level < MIN(depth, last->count) && last->items[level].location == *(root - level))
        level++;
    last->count = level;
    vector_reserve(last, depth - level);
    stack_id stack = level ? vector_last(last)->stack : EMPTY_STACK;
    for (; level < depth; level++) {
        stack = profile_stack(finder->options.modules->profile, stack, *(root - level));
        last->items[level] = (struct step){*(root - level), stack};
    }
    last->count = depth;
    return stack;
}

/* A digest has two places, in one cache line. */
ALWAYS_INLINE struct recent_stack *recent_pair(const struct stack_finder *finder, uint64_t digest)
{
    return &finder->recent[digest >> (64 - finder->recent_bits) & ~1];
}

/* Its stack is empty if there is none. */
ALWAYS_INLINE struct marked_stack recall(const struct stack_finder *finder, uint64_t digest)
{
    const struct recent_stack *recent = recent_pair(finder, digest);
    recent += recent[1].digest == digest;
    return recent->digest == digest ? recent->found : (struct marked_stack){EMPTY_STACK};
}

static void remember(struct stack_finder *finder, uint64_t digest, struct marked_stack found)
{
    struct recent_stack *pair = recent_pair(finder, digest);
    pair[1] = pair[0];
    pair[0] = (struct recent_stack){digest, found};
}

/* Beyond that size, XXH3 turns to a method that is slow to start. */
ALWAYS_INLINE uint64_t digest_bytes(const uint8_t *bytes, size_t size)
{
    enum { PIECE_BYTES = 240 };
    uint64_t digest = XXH3_64bits(bytes, MIN(size, PIECE_BYTES));
    for (size_t at = PIECE_BYTES; at < size; at += PIECE_BYTES)
        digest = XXH3_64bits_withSeed(bytes + at, MIN(size - at, PIECE_BYTES), digest);
    return digest;
}

static enum cpu_mode mode_of(const struct record *record)
{
    return record->mode == CPU_MODE_UNKNOWN ? CPU_MODE_USER : record->mode;
}

/* Returns its marks. */
static uint32_t build(struct stack_finder *finder, const struct record *record, const struct process *process)
{
    struct modules *modules = finder->options.modules;
    const uint64_t first_entry = cursor_u64_at(record->sample.chain, 0);
    /* Kernel code is the kernel's even where no record has mapped it. User frames come last in a chain. */
    if (record->mode == CPU_MODE_KERNEL || first_entry == CHAIN_KERNEL || first_entry == CHAIN_HYPERVISOR)
        modules_kernel(modules);

    const struct stack_request request = {record, mode_of(record), arch_of_sample(finder, &record->sample),
                                          process, &finder->machine->kernel};
    const struct built_stack built = stack_build(finder->builder, &request, &finder->built);
    finder->deepest_chain = MAX(finder->deepest_chain, built.chain_depth);
    const uint32_t marks = depth_suspect(built.marks, built.chain_depth);
    if (marks & MARKS_OF_TRUNCATION) {
        const location_id root = modules_locate(modules, NO_MODULE, 0, LOCATION_TRUNCATED);
        vector_push(&finder->built, root);
    }
    return marks;
}

/* Only a guess, for what to fetch. */
static void guess_leaf(const struct stack_finder *finder, struct miss *miss)
{
    const struct taken_sample *sample = miss->sample;
    const uint64_t ip = sample->record->sample.ip;
    const struct mapping *mapping = address_space_find(
        sample->record->mode == CPU_MODE_KERNEL ? &finder->machine->kernel : &sample->thread->process->space,
        ip);
    miss->likely_leaf.offset = mapping ? code_in_mapping(mapping, ip).offset : 0;
    miss->likely_leaf.module = mapping ? mapping->module : NO_MODULE;
}

/* Each pass fetches what the next will read, so that the samples wait for memory together. */
static void build_misses(struct stack_finder *finder, struct miss *misses, const struct miss *end)
{
    struct profile *profile = finder->options.modules->profile;
    for (struct miss *miss = misses; miss < end; miss++)
        guess_leaf(finder, miss);
    for (struct miss *miss = misses; miss < end; miss++)
        table_prefetch(&profile->locations, &miss->likely_leaf, LOCATION_KEY_BYTES);
    for (struct miss *miss = misses; miss < end; miss++)
        table_prefetch_item(&profile->locations, &miss->likely_leaf, LOCATION_KEY_BYTES);
    finder->locations.count = 0;
    for (struct miss *miss = misses; miss < end; miss++) {
        if (miss + 1 < end && miss[1].sample->record->sample.stack.left)
            stack_foresee(finder->builder, miss[1].sample->record);
        miss->sample->stack.marks = build(finder, miss->sample->record, miss->sample->thread->process);
        miss->first = finder->locations.count;
        miss->depth = finder->built.count;
        vector_append(&finder->locations, finder->built.items, miss->depth);
        miss->callers_digest =
            digest_bytes((const uint8_t *)(finder->built.items + 1), (miss->depth - 1) * sizeof(location_id));
        __builtin_prefetch(recent_pair(finder, miss->callers_digest));
    }
}

/* Most new chains differ from a recent one only in their leaf. Only the last pass adds stacks, in order. */
static void intern_misses(struct stack_finder *finder, struct miss *misses, const struct miss *end)
{
    struct profile *profile = finder->options.modules->profile;
    for (struct miss *miss = misses; miss < end; miss++) {
        miss->leaf =
            (struct stack){recall(finder, miss->callers_digest).stack, finder->locations.items[miss->first]};
        __builtin_prefetch(&profile->stacks.items[miss->leaf.parent + 1]);
        table_prefetch(&profile->stacks, &miss->leaf, sizeof miss->leaf);
    }
    for (struct miss *miss = misses; miss < end; miss++)
        table_prefetch_item(&profile->stacks, &miss->leaf, sizeof miss->leaf);
    for (struct miss *miss = misses; miss < end; miss++) {
        if (miss->leaf.parent == EMPTY_STACK) {
            miss->leaf.parent = intern(finder, miss->sample->record->tid,
                                       &finder->locations.items[miss->first + 1], miss->depth - 1);
            remember(finder, miss->callers_digest, (struct marked_stack){miss->leaf.parent});
        }
        miss->sample->stack.stack = profile_stack(profile, miss->leaf.parent, miss->leaf.location);
        if (miss->digest)
            remember(finder, miss->digest, miss->sample->stack);
    }
}

/* Of all that the stack of a plain chain depends on. */
ALWAYS_INLINE uint64_t digest_of(const struct stack_finder *finder, const struct record *record,
                                 const struct process *process)
{
    const struct sample_record *sample = &record->sample;
    const uint64_t kind = (uint64_t)record->event << 32 | record->mode << 8 | sample->regs_abi << 2 |
                          sample->was_deferred << 1 | sample->lacks_user_part;
    const uint64_t setting[] = {process->space.version << 32 ^ process->before_exec.version,
                                finder->machine->kernel.version, kind, sample->ip};
    const uint64_t digest =
        XXH3_64bits(setting, sizeof setting) ^ digest_bytes(sample->chain.at, sample->chain.left);
    return sample->regs.left ? XXH3_64bits_withSeed(sample->regs.at, sample->regs.left, digest) : digest;
}

/* Stops where the maps from before an exec must go, which earlier samples need. Returns how many it did. */
static size_t find_some(struct stack_finder *finder, struct taken_sample *samples, size_t count)
{
    struct miss misses[MOST_AT_ONCE], *end = misses;
    uint64_t digests[MOST_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        const struct record *record = samples[i].record;
        struct process *process = samples[i].thread->process;
        const bool leaves_exec = process->before_exec.version && mode_of(record) == CPU_MODE_USER;
        if (leaves_exec && i) {
            count = i;
            break;
        }
        if (leaves_exec)
            address_space_clear(&process->before_exec);
        const bool is_plain = !record->sample.stack_capacity && !record->sample.lbr_calls.left &&
                              !code_depends_on_time(&process->space) &&
                              !code_depends_on_time(&process->before_exec);
        digests[i] = is_plain ? digest_of(finder, record, process) : 0;
        __builtin_prefetch(recent_pair(finder, digests[i]));
    }
    for (size_t i = 0; i < count; i++) {
        const struct marked_stack recent = recall(finder, digests[i]);
        if (digests[i] && recent.stack != EMPTY_STACK)
            samples[i].stack = recent;
        else if (samples[i].stack.stack == EMPTY_STACK)
            *end++ = (struct miss){&samples[i], digests[i]};
    }
    build_misses(finder, misses, end);
    intern_misses(finder, misses, end);
    return count;
}

void stacks_find(struct stack_finder *finder, struct taken_sample *samples, size_t count)
{
    for (size_t done = 0; done < count;)
        done += find_some(finder, samples + done, count - done);
}
