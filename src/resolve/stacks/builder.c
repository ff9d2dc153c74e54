#include "resolve/stacks/builder.h"

#include "resolve/leaf/caller.h"
#include "resolve/stacks/depth_limits.h"
#include "resolve/stacks/locator.h"
#include "resolve/unwind/unwind.h"

/* The kernel's map ends with its permanent code. What runs at boot, and stays on idle stacks, follows it. */
#define KERNEL_IMAGE_BYTES ((uint64_t)128 << 20)

enum { LEAF_BITS = 13 };

/* Without registers, the first two frames settle what belongs between them. */
struct recent_leaf {
    uint64_t frames; /* their locations, each plus one */
    enum leaf_verdict verdict;
    location_id caller;
};

struct stack_builder {
    const struct stack_options *options;
    struct modules *modules;
    struct unwinder *unwinder;
    struct leaf_finder *leaf_finder; /* NULL: leaf callers are not wanted */
    id_vector locations;             /* of the sample in hand, leaf first */
    code_address_vector unwound;
    struct locator locator;
    struct recent_leaf recent_leaves[1 << LEAF_BITS];
};

/* One sample being worked on. */
struct walk {
    const struct sample_record *sample;
    const struct event *event;
    const struct spaces *spaces;
    struct code_map user, kernel;
    size_t first_user; /* an index into `locations`, or SIZE_MAX */
    bool ends_unmapped;
    bool was_unwound; /* by simpleperf, which leaves the addresses of the calls in the chain */
    struct built_stack result;
};

struct stack_builder *stack_builder_new(const struct stack_options *options)
{
    struct stack_builder *builder = memory_new(1, sizeof *builder);
    builder->options = options;
    builder->modules = builder->locator.modules = options->modules;
    builder->unwinder = unwinder_new();
    builder->leaf_finder = options->injects_leaf_callers ? leaf_finder_new() : NULL;
    return builder;
}

void stack_builder_free(struct stack_builder *builder)
{
    if (!builder)
        return;
    unwinder_free(builder->unwinder);
    leaf_finder_free(builder->leaf_finder);
    vector_free(&builder->locations);
    vector_free(&builder->unwound);
    vector_free(&builder->locator.addresses);
    free(builder);
}

static struct code_address find_in_kernel(struct stack_builder *builder, struct walk *walk,
                                          uint64_t runtime_addr)
{
    struct code_address address = code_find(&walk->kernel, runtime_addr);
    if (address.module == NO_MODULE) {
        const module_id kernel = walk->spaces->kernel_module;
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

ALWAYS_INLINE location_id locate(struct stack_builder *builder, struct code_address address,
                                 enum location_kind kind)
{
    return locator_find(&builder->locator, address, kind);
}

/* Only the C library is asked, since that means reading its unwind tables. */
static bool starts_fiber(struct stack_builder *builder, struct walk *walk, struct code_address address)
{
    return builder->modules->sources.items[address.module]->is_c_library && builder->options->arch &&
           unwinder_finds_fiber_start(builder->unwinder, builder->options->arch, &walk->user, address);
}

__attribute__((noinline)) static struct located_address look_up(struct stack_builder *builder,
                                                                struct walk *walk, enum cpu_mode mode,
                                                                uint64_t runtime_addr, uint32_t version)
{
    const struct code_address address = find_code(builder, walk, mode, runtime_addr);
    if (address.module == NO_MODULE)
        return (struct located_address){runtime_addr, version, .is_unmapped = true};
    return (struct located_address){runtime_addr, version, locate(builder, address, LOCATION_CODE),
                                    .starts_fiber = starts_fiber(builder, walk, address)};
}

static struct code_address address_of(const struct stack_builder *builder, location_id id)
{
    return builder->locator.addresses.items[id];
}

__attribute__((noinline)) static bool add_unusual(struct stack_builder *builder, struct walk *walk,
                                                  const struct located_address *cached, bool is_caller)
{
    const bool goes_on_unmapped = cached->is_unmapped && is_caller && walk->ends_unmapped;
    const bool is_bottom = cached->starts_fiber && is_caller;
    walk->ends_unmapped = cached->is_unmapped;
    location_id location = cached->location;
    if (goes_on_unmapped)
        return true;
    if (cached->is_unmapped) {
        location = locate(builder, (struct code_address){.offset = is_caller ? 0 : cached->runtime_addr},
                          LOCATION_CODE);
    } else if (is_bottom) {
        struct code_address entry = address_of(builder, location);
        entry.offset++;
        location = locate(builder, entry, LOCATION_CODE);
    }
    vector_push(&builder->locations, location);
    return !is_bottom;
}

static uint32_t cache_version(const struct walk *walk, enum cpu_mode mode)
{
    return mode == CPU_MODE_KERNEL ? code_map_version(&walk->kernel)
           : mode == CPU_MODE_USER ? code_map_version(&walk->user)
                                   : 0;
}

ALWAYS_INLINE struct located_address *cache_slot(struct stack_builder *builder, uint64_t runtime_addr,
                                                 uint32_t version)
{
    return &builder->locator.by_runtime_addr[locator_slot(runtime_addr + version, RUNTIME_ADDR_BITS)];
}

/* The hottest loop of all: takes return addresses for as long as they are cached and ordinary. Returns how
 * many. */
ALWAYS_INLINE size_t add_known_callers(struct stack_builder *builder, struct cursor *chain, uint32_t version)
{
    const size_t most = version && !chain->swap ? chain->left / sizeof(uint64_t) : 0;
    vector_reserve(&builder->locations, most);
    location_id *added = builder->locations.items + builder->locations.count;
    size_t count = 0;
    for (uint64_t entry; count < most; count++) {
        memcpy(&entry, chain->at + count * sizeof entry, sizeof entry);
        const struct located_address cached = *cache_slot(builder, entry - 1, version);
        if (cached.runtime_addr != entry - 1 || cached.space_version != version || cached.is_unmapped ||
            cached.starts_fiber || entry >= CHAIN_FIRST_MARKER || !entry)
            break;
        added[count] = cached.location;
    }
    builder->locations.count += count;
    cursor_skip(chain, count * sizeof(uint64_t));
    return count;
}

/* False if nothing can have called it. */
ALWAYS_INLINE bool add_address(struct stack_builder *builder, struct walk *walk, enum cpu_mode mode,
                               uint64_t runtime_addr, bool is_caller)
{
    const uint32_t version = cache_version(walk, mode);
    struct located_address *cached = cache_slot(builder, runtime_addr, version);
    if (!version || cached->runtime_addr != runtime_addr || cached->space_version != version)
        *cached = look_up(builder, walk, mode, runtime_addr, version);
    if (cached->is_unmapped | cached->starts_fiber)
        return add_unusual(builder, walk, cached, is_caller);
    walk->ends_unmapped = false;
    vector_push(&builder->locations, cached->location);
    return true;
}

/* Notes where the user frames begin, and which program they belong to. */
static void enter_user(struct stack_builder *builder, struct walk *walk, uint64_t runtime_addr)
{
    const struct address_space *old = &walk->spaces->before_exec;
    walk->first_user = builder->locations.count;
    if (old->root && !address_space_find(walk->user.space, runtime_addr) &&
        address_space_find(old, runtime_addr))
        walk->user.space = old;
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
                enter_user(builder, walk, entry);
            const bool is_return_address = is_caller && entry && !(is_user && walk->was_unwound);
            if (!add_address(builder, walk, mode, entry - is_return_address, is_caller))
                return;
            depth++;
            user_depth += is_user;
        }
        is_caller = true;
        if (!is_user || (most_user_frames == SIZE_MAX && !walk->was_unwound)) {
            const size_t known = add_known_callers(builder, &chain, cache_version(walk, mode));
            walk->ends_unmapped &= !known;
            depth += known;
            user_depth += is_user ? known : 0;
        }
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
    walk->result.marks |= depth_mark_of_lbr(&builder->options->info, walk->sample);
    if (walk->first_user == SIZE_MAX && mode == CPU_MODE_USER && walk->sample->ip) {
        add_address(builder, walk, mode, walk->sample->ip, false);
    } else if (walk->first_user == SIZE_MAX) {
        /* Nothing tells where user code entered the kernel, but that function was called last. */
        const location_id callee =
            locate(builder, code_find(&walk->user, cursor_u64_at(entries, 1)), LOCATION_FUNCTION);
        vector_push(&builder->locations, callee);
    }
    while (entries.left)
        add_address(builder, walk, CPU_MODE_USER, cursor_u64_at(cursor_take(&entries, BRANCH_BYTES), 0),
                    true);
}

static struct user_state user_state_of(const struct walk *walk)
{
    const struct sample_record *sample = walk->sample;
    return (struct user_state){walk->event->regs_mask, sample->regs, sample->stack,
                               sample->stack.left >= sample->stack_capacity};
}

static void add_unwound(struct stack_builder *builder, struct walk *walk, const struct arch *arch)
{
    const struct user_state state = user_state_of(walk);
    uint64_t pc;
    if (!user_register(&state, arch->perf_pc_index, &pc))
        return;
    enter_user(builder, walk, pc);
    builder->unwound.count = 0;
    const uint32_t marks = unwind(builder->unwinder, arch, &walk->user, &state, &builder->unwound);
    vector_each (address, &builder->unwound) {
        const location_id location = locate(builder, *address, LOCATION_CODE);
        vector_push(&builder->locations, location);
    }
    walk->result.marks = marks & MARKS_OF_TRUNCATION ? marks : marks | walk->result.marks;
    if (marks & MARK_TRUNCATED_COPY)
        walk->result.marks |= (uint32_t)walk->sample->stack_capacity << MARK_COPY_BYTES_SHIFT;
}

static struct code_address address_at(const struct stack_builder *builder, size_t index)
{
    return index < builder->locations.count ? address_of(builder, builder->locations.items[index])
                                            : (struct code_address){0};
}

static struct recent_leaf find_leaf_caller(struct stack_builder *builder, struct walk *walk,
                                           bool has_registers)
{
    uint64_t frames = 0;
    for (size_t i = walk->first_user; i < walk->first_user + 2; i++)
        frames = frames << 32 | (i < builder->locations.count ? builder->locations.items[i] + 1 : 0);
    struct recent_leaf *recent = &builder->recent_leaves[locator_slot(frames, LEAF_BITS)];
    if (recent->frames == frames && !has_registers)
        return *recent;
    const struct user_state state = user_state_of(walk);
    const struct leaf_query query = {address_at(builder, walk->first_user),
                                     address_at(builder, walk->first_user + 1),
                                     has_registers ? &state : NULL};
    const struct leaf_caller caller = leaf_caller_find(builder->leaf_finder, &walk->user, &query);
    const struct recent_leaf found = {
        frames, caller.verdict,
        caller.verdict == LEAF_INJECTED ? locate(builder, caller.address, caller.kind) : NO_ID};
    if (!has_registers)
        *recent = found;
    return found;
}

static void inject_leaf_caller(struct stack_builder *builder, struct walk *walk, const struct arch *arch)
{
    const struct recent_leaf leaf = find_leaf_caller(builder, walk, arch);
    if (leaf.verdict == LEAF_UNPROVEN) {
        const struct arch *processor = builder->options->arch;
        walk->result.marks |= processor && processor->link_register != NO_REGISTER ? MARK_CALLER_UNSAMPLED
                                                                                   : MARK_CALLER_UNPROVEN;
    } else if (leaf.verdict == LEAF_INJECTED) {
        walk->result.marks |= MARK_CALLER_INJECTED;
        vector_insert(&builder->locations, walk->first_user + 1, leaf.caller);
    }
}

static void add_frames(struct stack_builder *builder, struct walk *walk, enum cpu_mode mode,
                       const struct arch *arch)
{
    const struct sample_record *sample = walk->sample;
    const bool unwinds = arch && walk->event->has_user_stack &&
                         (walk->event->chain_excludes_user || !walk->event->has_chain || sample->stack.left);
    walk->was_unwound = !unwinds && walk->event->has_user_stack && builder->options->info.is_simpleperf;
    add_chain(builder, walk, mode, sample->lbr_calls.left ? 1 : unwinds ? 0 : SIZE_MAX);

    /* A chain may leave out the side that the sample fell in, but the time was spent there all the same. */
    const bool lacks_leaf = builder->locations.count == 0 || walk->first_user == 0;
    if (lacks_leaf && mode != CPU_MODE_USER && sample->ip) {
        vector_insert(&builder->locations, 0,
                      locate(builder, find_code(builder, walk, mode, sample->ip), LOCATION_CODE));
        walk->first_user += walk->first_user != SIZE_MAX;
    }

    if (sample->lbr_calls.left) {
        add_branch_records(builder, walk, mode);
    } else if (unwinds) {
        add_unwound(builder, walk, arch);
    } else if (walk->first_user != SIZE_MAX) {
        if (address_at(builder, builder->locations.count - 1).module == NO_MODULE)
            walk->result.marks |= walk->was_unwound ? 0 : MARK_BROKEN_CHAIN;
        /* Newer kernels put the caller back themselves at a probe on a function's first instruction. */
        const bool is_uprobe = walk->event->is_tracepoint && mode == CPU_MODE_USER;
        if (builder->leaf_finder && !is_uprobe && !walk->was_unwound)
            inject_leaf_caller(builder, walk, arch);
    }
    if (builder->locations.count == 0 && sample->ip)
        add_address(builder, walk, mode, sample->ip, false);
}

struct built_stack stack_build(struct stack_builder *builder, const struct stack_request *request,
                               id_vector *locations)
{
    struct walk walk = {
        .sample = &request->sample,
        .event = request->event,
        .spaces = request->spaces,
        .user = {builder->modules, &request->spaces->user, request->time_ns},
        .kernel = {builder->modules, &request->spaces->kernel, request->time_ns},
        .first_user = SIZE_MAX,
    };
    builder->locations.count = 0;
    add_frames(builder, &walk, request->mode, request->arch);
    if (builder->locations.count == 0)
        vector_push(&builder->locations, locate(builder, (struct code_address){0}, LOCATION_CODE));
    vector_append(locations, builder->locations.items, builder->locations.count);
    if (request->sample.lacks_user_part)
        walk.result.marks |= MARK_USER_STACK_MISSING;
    return walk.result;
}
