#include "resolve/stacks/finder.h"

#include "resolve/machine/code.h"
#include "resolve/machine/code_reader.h"
#include "resolve/machine/locator.h"
#include "resolve/stacks/builder.h"
#include "resolve/stacks/depth_limits.h"

enum { REMEMBERED_THREADS = 256, SAMPLES_AHEAD = 4 };

/* A long recording has more chains that come again. */
enum { RECENT_BITS = 17, LONG_RECENT_BITS = 19, LONG_RECORDING_BYTES = 256 << 20 };

struct step {
    location_id location;
    stack_id stack;
};

/* An unused one has no stack. The odds that a new chain has the digest of any of these are 1 in 10^13. */
struct recent_stack {
    uint64_t digest;
    struct marked_stack found;
};

struct stack_finder {
    struct machine *machine;
    struct stack_options options;
    struct stack_builder *builder;
    const struct arch *arch;
    size_t modules_examined;
    uint32_t deepest_chain;
    id_vector locations; /* of the sample in hand, leaf first */
    /* The threads' last stacks, root first: the next will mostly begin the same way. */
    VECTOR(struct step) last_stacks[REMEMBERED_THREADS];
    struct recent_stack *recent; /* by their chains and processes; NULL until there is a plain chain */
    unsigned recent_bits;
};

struct stack_finder *stack_finder_new(struct machine *machine, bool injects_leaf_callers)
{
    struct modules *modules = machine->modules;
    const struct recording_info *info = recording_info(modules->recording);
    struct stack_finder *finder = memory_new(1, sizeof *finder);
    finder->machine = machine;
    const bool is_long = recording_progress(modules->recording).total_bytes > LONG_RECORDING_BYTES;
    finder->recent_bits = is_long ? LONG_RECENT_BITS : RECENT_BITS;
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

static stack_id intern(struct stack_finder *finder, int32_t tid)
{
    const location_id *root = vector_last(&finder->locations);
    const size_t depth = finder->locations.count;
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

__attribute__((noinline)) static struct marked_stack build(struct stack_finder *finder,
                                                           const struct record *record,
                                                           const struct process *process, enum cpu_mode mode)
{
    struct modules *modules = finder->options.modules;
    const uint64_t first_entry = cursor_u64_at(record->sample.chain, 0);
    /* Kernel code is the kernel's even where no record has mapped it. User frames come last in a chain. */
    if (mode == CPU_MODE_KERNEL || first_entry == CHAIN_KERNEL || first_entry == CHAIN_HYPERVISOR)
        modules_kernel(modules);

    const struct stack_request request = {record, mode, arch_of_sample(finder, &record->sample), process,
                                          &finder->machine->kernel};
    const struct built_stack built = stack_build(finder->builder, &request, &finder->locations);
    finder->deepest_chain = MAX(finder->deepest_chain, built.chain_depth);
    const uint32_t marks = depth_suspect(built.marks, built.chain_depth);
    if (marks & MARKS_OF_TRUNCATION) {
        const location_id root = modules_locate(modules, NO_MODULE, 0, LOCATION_TRUNCATED);
        vector_push(&finder->locations, root);
    }
    return (struct marked_stack){intern(finder, record->tid), marks};
}

ALWAYS_INLINE struct recent_stack *recent_slot(const struct stack_finder *finder, uint64_t chain_digest,
                                               int32_t pid)
{
    return &finder->recent[cache_slot(chain_digest + (uint32_t)pid, finder->recent_bits)];
}

/* Of all that the stack of a plain chain depends on. */
ALWAYS_INLINE uint64_t digest_of(const struct stack_finder *finder, const struct record *record,
                                 const struct process *process, uint64_t chain_digest)
{
    const struct sample_record *sample = &record->sample;
    const uint64_t kind = (uint64_t)record->event << 32 | record->mode << 8 | sample->regs_abi << 2 |
                          sample->was_deferred << 1 | sample->lacks_user_part;
    const uint64_t setting[] = {process->space.version << 32 ^ process->before_exec.version,
                                finder->machine->kernel.version, kind, sample->ip};
    return XXH3_64bits(setting, sizeof setting) ^ chain_digest;
}

/* Of the chain, with any registers that may prove a caller. */
static uint64_t digest_chain(const struct sample_record *sample)
{
    return XXH3_64bits_withSeed(sample->regs.at, sample->regs.left,
                                XXH3_64bits(sample->chain.at, sample->chain.left));
}

struct marked_stack stack_find(struct stack_finder *finder, const struct record *sample,
                               struct process *process)
{
    const enum cpu_mode mode = sample->mode == CPU_MODE_UNKNOWN ? CPU_MODE_USER : sample->mode;
    if (mode == CPU_MODE_USER && process->before_exec.version)
        address_space_clear(&process->before_exec);
    if (sample->sample.stack_capacity || sample->sample.lbr_calls.left ||
        code_depends_on_time(&process->space) || code_depends_on_time(&process->before_exec))
        return build(finder, sample, process, mode);

    if (!finder->recent)
        finder->recent = memory_new_scattered(sizeof *finder->recent << finder->recent_bits);
    const struct record *ahead = recording_ahead(finder->options.modules->recording, SAMPLES_AHEAD);
    if (ahead)
        __builtin_prefetch(recent_slot(finder, ahead->sample.chain_digest, ahead->pid));
    const uint64_t chain_digest =
        sample->sample.chain_digest ? sample->sample.chain_digest : digest_chain(&sample->sample);
    const uint64_t digest = digest_of(finder, sample, process, chain_digest);
    struct recent_stack *recent = recent_slot(finder, chain_digest, sample->pid);
    if (recent->digest != digest || !recent->found.stack)
        *recent = (struct recent_stack){digest, build(finder, sample, process, mode)};
    return recent->found;
}
