#include "resolve/stacks/builder.h"

#include "resolve/leaf/caller.h"
#include "resolve/machine/locator.h"
#include "resolve/stacks/depth_limits.h"
#include "resolve/unwind/unwind.h"

/* The kernel's map ends with its permanent code. What runs at boot, and stays on idle stacks, follows it. */
#define KERNEL_IMAGE_BYTES ((uint64_t)128 << 20)

struct stack_builder {
    const struct stack_options *options;
    struct modules *modules;
    struct unwinder *unwinder;
    struct leaf_finder *leaf_finder; /* NULL: leaf callers are not wanted */
    struct locator locator;
};

/* One sample being worked on. */
struct walk {
    const struct sample_record *sample;
    const struct event *event;
    const struct process *process;
    id_vector *locations; /* leaf first */
    struct code_map user, kernel;
    size_t first_user; /* an index into `locations`, or SIZE_MAX */
    bool ends_unmapped;
    bool second_user_is_unmapped;
    bool was_unwound; /* by simpleperf, which leaves the addresses of the calls in the chain */
    struct built_stack result;
};

struct stack_builder *stack_builder_new(const struct stack_options *options)
{
    struct stack_builder *builder = memory_new(1, sizeof *builder);
    builder->options = options;
    builder->modules = builder->locator.modules = options->modules;
    builder->unwinder = unwinder_new(&builder->locator);
    builder->leaf_finder = options->injects_leaf_callers ? leaf_finder_new(&builder->locator) : NULL;
    return builder;
}

void stack_builder_free(struct stack_builder *builder)
{
    if (!builder)
        return;
    unwinder_free(builder->unwinder);
    leaf_finder_free(builder->leaf_finder);
    free(builder);
}

static struct code_address find_in_kernel(struct stack_builder *builder, struct walk *walk,
                                          uint64_t runtime_addr)
{
    struct code_address address = code_find(&walk->kernel, runtime_addr);
    if (address.module == NO_MODULE) {
        const module_id kernel = builder->modules->kernel_id;
        const struct mapping *image = &builder->modules->sources.items[kernel]->first_mapping;
        if (image->start == image->end || runtime_addr - image->start < KERNEL_IMAGE_BYTES)
            address.module = kernel;
    }
    return address;
}

static struct code_address find_code(struct stack_builder *builder, struct walk *walk, enum cpu_mode mode,
                                     uint64_t runtime_addr)
{
    switch (mode) {
    case CPU_MODE_KERNEL:
        return find_in_kernel(builder, walk, runtime_addr);
    case CPU_MODE_HYPERVISOR:
        return (struct code_address){.offset = runtime_addr, .module = builder->options->hypervisor};
    case CPU_MODE_GUEST_KERNEL:
    case CPU_MODE_GUEST_USER:
        return (struct code_address){.offset = runtime_addr, .module = builder->options->guest};
    default:
        return code_find(&walk->user, runtime_addr);
    }
}

/* False if nothing can have called it. */
static bool add_address(struct stack_builder *builder, struct walk *walk, enum cpu_mode mode,
                        uint64_t runtime_addr, bool is_caller)
{
    struct code_address address = find_code(builder, walk, mode, runtime_addr);
    const bool was_unmapped = walk->ends_unmapped;
    walk->ends_unmapped = address.module == NO_MODULE;
    /* Broken chains hold countless such numbers, so a run of them makes one frame, with no address. */
    if (walk->ends_unmapped && is_caller && was_unmapped)
        return true;
    walk->second_user_is_unmapped |=
        walk->ends_unmapped && walk->locations->count && walk->locations->count - 1 == walk->first_user;
    address.offset = walk->ends_unmapped && is_caller ? 0 : address.offset;
    /* Leaves are too many for the locator's cache. */
    location_id location =
        is_caller ? locate(&builder->locator, address)
                  : modules_locate(builder->modules, address.module, address.offset, LOCATION_CODE);
    /* Only the C library is asked, since that means reading its unwind tables. */
    const struct arch *arch = builder->options->arch;
    const bool is_bottom =
        is_caller && modules_source(builder->modules, address.module)->is_c_library && arch &&
        unwinder_finds_fiber_start(builder->unwinder, arch, &walk->user, address, location);
    if (is_bottom)
        location = modules_locate(builder->modules, address.module, address.offset + 1, LOCATION_CODE);
    vector_push(walk->locations, location);
    return !is_bottom;
}

/* The hottest loop of all: takes return addresses while they stay in the last mapping. Returns how many. */
ALWAYS_INLINE size_t add_near_callers(struct stack_builder *builder, struct walk *walk, struct cursor *chain,
                                      const struct code_map *map)
{
    const struct mapping near = map->last;
    if (chain->swap || near.end >= CHAIN_FIRST_MARKER ||
        modules_source(builder->modules, near.module)->is_c_library)
        return 0;
    const size_t most = chain->left / sizeof(uint64_t);
    vector_reserve(walk->locations, most);
    location_id *added = walk->locations->items + walk->locations->count;
    size_t count = 0;
    for (uint64_t entry; count < most; count++) {
        memcpy(&entry, chain->at + count * sizeof entry, sizeof entry);
        if (!mapping_holds(&near, entry - 1))
            break;
        added[count] = locate(&builder->locator, code_in_mapping(&near, entry - 1));
    }
    walk->locations->count += count;
    walk->ends_unmapped &= !count;
    cursor_skip(chain, count * sizeof(uint64_t));
    return count;
}

/* A broken chain often runs in a circle of one unmapped address, up to the limit. Returns how many. */
static size_t skip_repeats(struct cursor *chain, uint64_t entry)
{
    size_t count = 0;
    while (count < chain->left / sizeof entry && cursor_u64_at(*chain, count) == entry)
        count++;
    cursor_skip(chain, count * sizeof entry);
    return count;
}

/* Notes where the user frames begin, and which program they belong to. */
static void enter_user(struct walk *walk, uint64_t runtime_addr)
{
    const struct address_space *old = &walk->process->before_exec;
    walk->first_user = walk->locations->count;
    if (old->root && !address_space_find(walk->user.space, runtime_addr) &&
        address_space_find(old, runtime_addr))
        walk->user = (struct code_map){walk->user.modules, old, walk->user.time_ns};
}

/*
 * User frames come last, and where their chain is broken any small negative number may turn up. Only powerpc
 * puts a marker among them: the same one again, after a signal frame.
 */
static bool is_marker(uint64_t entry, bool among_user_frames)
{
    return entry >= CHAIN_FIRST_MARKER && (!among_user_frames || entry == CHAIN_USER);
}

static enum cpu_mode marker_mode(uint64_t marker)
{
    if (marker == CHAIN_KERNEL)
        return CPU_MODE_KERNEL;
    if (marker == CHAIN_HYPERVISOR)
        return CPU_MODE_HYPERVISOR;
    const bool is_guest = marker == CHAIN_GUEST || marker == CHAIN_GUEST_KERNEL || marker == CHAIN_GUEST_USER;
    return is_guest ? CPU_MODE_GUEST_KERNEL : CPU_MODE_USER;
}

/* Takes no more than that many user frames. */
static void add_chain(struct stack_builder *builder, struct walk *walk, enum cpu_mode mode,
                      size_t most_user_frames)
{
    size_t depth = 0, user_depth = 0;
    bool is_caller = false;
    for (struct cursor chain = walk->sample->chain; chain.left;) {
        const uint64_t entry = cursor_u64(&chain);
        const bool is_user = mode == CPU_MODE_USER;
        if (is_marker(entry, is_caller && is_user)) {
            mode = marker_mode(entry);
            is_caller = false;
            continue;
        }
        if (!is_user || user_depth < most_user_frames) {
            if (is_user && walk->first_user == SIZE_MAX)
                enter_user(walk, entry);
            const bool is_return_address = is_caller && entry && !(is_user && walk->was_unwound);
            if (!add_address(builder, walk, mode, entry - is_return_address, is_caller))
                return;
            depth++;
            user_depth += is_user;
        }
        if (mode == CPU_MODE_KERNEL || (is_user && most_user_frames == SIZE_MAX && !walk->was_unwound)) {
            const size_t known =
                is_caller && walk->ends_unmapped
                    ? skip_repeats(&chain, entry)
                    : add_near_callers(builder, walk, &chain, is_user ? &walk->user : &walk->kernel);
            depth += known;
            user_depth += is_user ? known : 0;
        }
        is_caller = true;
    }
    /* A chain that has lost its way may run in circles, and no higher limit would mend it. */
    if (!(walk->ends_unmapped && mode == CPU_MODE_USER))
        walk->result.marks |= depth_mark_of_chain(walk->event, walk->sample,
                                                  (struct chain_depth){depth, user_depth, walk->was_unwound},
                                                  &walk->result.chain_depth);
}

static void add_branch_records(struct stack_builder *builder, struct walk *walk, enum cpu_mode mode)
{
    struct cursor entries = walk->sample->lbr_calls;
    walk->result.marks |= depth_mark_of_lbr(builder->options->info, walk->sample);
    if (walk->first_user == SIZE_MAX && mode == CPU_MODE_USER && walk->sample->ip) {
        add_address(builder, walk, mode, walk->sample->ip, false);
    } else if (walk->first_user == SIZE_MAX) {
        /* Nothing tells where user code entered the kernel, but that function was called last. */
        const struct code_address callee = code_find(&walk->user, cursor_u64_at(entries, 1));
        vector_push(walk->locations,
                    modules_locate(builder->modules, callee.module, callee.offset, LOCATION_FUNCTION));
    }
    while (entries.left)
        add_address(builder, walk, CPU_MODE_USER, cursor_u64_at(cursor_take(&entries, BRANCH_BYTES), 0),
                    true);
}

static struct user_state user_state_of(const struct event *event, const struct sample_record *sample)
{
    return (struct user_state){event->regs_mask, sample->regs, sample->stack,
                               sample->stack.left >= sample->stack_capacity};
}

static void add_unwound(struct stack_builder *builder, struct walk *walk, const struct arch *arch)
{
    const struct user_state state = user_state_of(walk->event, walk->sample);
    uint64_t pc;
    if (!user_register(&state, arch->perf_pc_index, &pc))
        return;
    enter_user(walk, pc);
    const uint32_t marks = unwind(builder->unwinder, arch, &walk->user, &state, walk->locations);
    walk->result.marks = marks & MARKS_OF_TRUNCATION ? marks : marks | walk->result.marks;
    /* Where the kernel could not fill the copy, a larger one would hold no more. */
    if (marks & MARK_TRUNCATED_COPY && state.stack_is_full)
        walk->result.marks |= (uint32_t)walk->sample->stack_capacity << MARK_COPY_BYTES_SHIFT;
}

static void inject_leaf_caller(struct stack_builder *builder, struct walk *walk, const struct arch *arch)
{
    const location_id *user = walk->locations->items + walk->first_user;
    const bool has_caller = walk->first_user + 1 < walk->locations->count && !walk->second_user_is_unmapped;
    const struct user_state state = arch ? user_state_of(walk->event, walk->sample) : (struct user_state){0};
    const struct leaf_query query = {user[0], has_caller ? user[1] : NO_ID, arch ? &state : NULL};
    const struct leaf_caller leaf = leaf_caller_find(builder->leaf_finder, &walk->user, &query);
    if (leaf.verdict == LEAF_UNPROVEN) {
        const struct arch *processor = builder->options->arch;
        walk->result.marks |= processor && processor->link_register != NO_REGISTER ? MARK_CALLER_UNSAMPLED
                                                                                   : MARK_CALLER_UNPROVEN;
    } else if (leaf.verdict == LEAF_INJECTED) {
        walk->result.marks |= MARK_CALLER_INJECTED;
        vector_insert(walk->locations, walk->first_user + 1, leaf.location);
    }
}

static void add_frames(struct stack_builder *builder, struct walk *walk, enum cpu_mode mode,
                       const struct arch *arch)
{
    const struct sample_record *sample = walk->sample;
    const bool unwinds = arch && walk->event->has_user_stack &&
                         (walk->event->chain_excludes_user || !walk->event->has_chain || sample->stack.left);
    walk->was_unwound = !unwinds && walk->event->has_user_stack && builder->options->info->is_simpleperf;
    add_chain(builder, walk, mode, sample->lbr_calls.left ? 1 : unwinds ? 0 : SIZE_MAX);

    /* A chain may leave out the side that the sample fell in, but the time was spent there all the same. */
    const bool lacks_leaf = walk->locations->count == 0 || walk->first_user == 0;
    if (lacks_leaf && mode != CPU_MODE_USER && sample->ip) {
        vector_insert(walk->locations, 0,
                      locate(&builder->locator, find_code(builder, walk, mode, sample->ip)));
        walk->first_user += walk->first_user != SIZE_MAX;
    }

    if (sample->lbr_calls.left) {
        add_branch_records(builder, walk, mode);
    } else if (unwinds) {
        add_unwound(builder, walk, arch);
    } else if (walk->first_user != SIZE_MAX) {
        if (walk->ends_unmapped)
            walk->result.marks |= walk->was_unwound ? 0 : MARK_BROKEN_CHAIN;
        /* Newer kernels put the caller back themselves at a probe on a function's first instruction. */
        const bool is_uprobe = walk->event->is_tracepoint && mode == CPU_MODE_USER;
        if (builder->leaf_finder && !is_uprobe && !walk->was_unwound)
            inject_leaf_caller(builder, walk, arch);
    }
    if (walk->locations->count == 0 && sample->ip)
        add_address(builder, walk, mode, sample->ip, false);
}

struct built_stack stack_build(struct stack_builder *builder, const struct stack_request *request,
                               id_vector *locations)
{
    const struct record *record = request->record;
    struct walk walk = {
        .sample = &record->sample,
        .event = &builder->options->info->events.items[record->event],
        .process = request->process,
        .locations = locations,
        .user = {builder->modules, &request->process->space, record->time_ns},
        .kernel = {builder->modules, request->kernel, record->time_ns},
        .first_user = SIZE_MAX,
    };
    locations->count = 0;
    add_frames(builder, &walk, request->mode, request->arch);
    if (locations->count == 0)
        vector_push(locations, locate(&builder->locator, (struct code_address){0}));
    if (record->sample.lacks_user_part)
        walk.result.marks |= MARK_USER_STACK_MISSING;
    return walk.result;
}

void stack_foresee(struct stack_builder *builder, const struct record *record)
{
    const struct user_state state =
        user_state_of(&builder->options->info->events.items[record->event], &record->sample);
    if (builder->options->arch)
        unwinder_foresee(builder->unwinder, builder->options->arch, &state);
}
