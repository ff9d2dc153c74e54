#include "resolve/stacks/queue.h"

#include "resolve/machine/code_reader.h"
#include "resolve/stacks/ledger.h"

/* These do not follow -j, so that the reader holds the same parts of its input whatever that is. */
enum { SLOTS = 16, BATCH_SAMPLES = 256, BATCH_BYTES = 1 << 19 };

enum { PREFETCH_REQUESTS = 2, PREFETCH_BYTES = 1024, CACHE_LINE_BYTES = 64 };

struct slot {
    struct batch batch;
    struct stack_queue *queue;
    bool is_built;
    /* What the requests borrow. Only the reader takes and gives these back. */
    VECTOR(struct spaces) spaces; /* never moves */
    VECTOR(struct chunk *) chunks;
    size_t bytes;
};

struct stack_queue {
    struct machine *machine;
    struct workers *workers;
    struct stack_options options;
    struct ledger *ledger;
    VECTOR(struct event *) events; /* copies that stay in place, as far as they have been needed */
    const struct arch *arch;
    size_t modules_examined;

    struct slot slots[SLOTS];
    struct task tasks[2 * SLOTS];
    uint64_t started; /* the slot after those is being filled */
    uint64_t started_at_sweep;

    pthread_mutex_t lock; /* guards the rest, and `is_built` */
    pthread_cond_t has_entered;
    VECTOR(struct stack_builder *) idle_builders;
    uint64_t entered;
    bool is_entering;
};

/* ---- On any thread ---- */

static void prefetch(const struct sample_record *sample)
{
    const struct cursor *read = sample->stack.left ? &sample->stack : &sample->chain;
    __builtin_prefetch(sample->regs.at);
    for (size_t offset = 0; offset < MIN(read->left, PREFETCH_BYTES); offset += CACHE_LINE_BYTES)
        __builtin_prefetch(read->at + offset);
}

static void build_batch(struct stack_builder *builder, struct batch *batch)
{
    for (size_t i = 0; i < batch->requests.count; i++) {
        if (i + PREFETCH_REQUESTS < batch->requests.count)
            prefetch(&batch->requests.items[i + PREFETCH_REQUESTS].sample);
        const size_t start = batch->locations.count;
        const struct built_stack built = stack_build(builder, &batch->requests.items[i], &batch->locations);
        const size_t depth = batch->locations.count - start;
        vector_push(&batch->stacks, (struct batch_stack){built, (uint32_t)depth,
                                                         XXH3_128bits(batch->locations.items + start,
                                                                      depth * sizeof(location_id))});
        vector_push(&batch->locations, NO_ID);
    }
}

/* Called, and returns, with the lock held. */
static void enter_what_is_built(struct stack_queue *queue)
{
    if (queue->is_entering)
        return;
    queue->is_entering = true;
    for (struct slot *slot; (slot = &queue->slots[queue->entered % SLOTS])->is_built;) {
        pthread_mutex_unlock(&queue->lock);
        ledger_enter(queue->ledger, &slot->batch);
        pthread_mutex_lock(&queue->lock);
        slot->is_built = false;
        queue->entered++;
        pthread_cond_signal(&queue->has_entered);
    }
    queue->is_entering = false;
}

static void run_slot(void *argument)
{
    struct slot *slot = argument;
    struct stack_queue *queue = slot->queue;
    pthread_mutex_lock(&queue->lock);
    struct stack_builder *builder =
        queue->idle_builders.count ? queue->idle_builders.items[--queue->idle_builders.count] : NULL;
    pthread_mutex_unlock(&queue->lock);
    builder = builder ? builder : stack_builder_new(&queue->options);
    build_batch(builder, &slot->batch);

    pthread_mutex_lock(&queue->lock);
    vector_push(&queue->idle_builders, builder);
    slot->is_built = true;
    enter_what_is_built(queue);
    pthread_mutex_unlock(&queue->lock);
}

/* ---- On the reader's ---- */

static bool has_entered(struct stack_queue *queue, uint64_t count, bool waits)
{
    pthread_mutex_lock(&queue->lock);
    while (waits && queue->entered < count)
        pthread_cond_wait(&queue->has_entered, &queue->lock);
    const bool has = queue->entered >= count;
    pthread_mutex_unlock(&queue->lock);
    return has;
}

/* Lends a hand with batches alone: any other task could keep the reader away for long. */
static void await_entry(struct stack_queue *queue, uint64_t count)
{
    for (uint64_t next = queue->started - MIN(queue->started, SLOTS);
         !has_entered(queue, count, next == queue->started); next++)
        task_take(queue->workers, &queue->tasks[next % COUNT_OF(queue->tasks)]);
}

static void empty_slot(struct slot *slot)
{
    vector_each (spaces, &slot->spaces) {
        address_space_clear(&spaces->user);
        address_space_clear(&spaces->before_exec);
        address_space_clear(&spaces->kernel);
    }
    vector_each (chunk, &slot->chunks)
        recording_release(*chunk);
    struct batch *batch = &slot->batch;
    batch->samples.count = batch->requests.count = batch->stacks.count = batch->locations.count = 0;
    slot->spaces.count = slot->chunks.count = slot->bytes = 0;
}

static void start_slot(struct stack_queue *queue)
{
    struct slot *slot = &queue->slots[queue->started++ % SLOTS];
    /* A task goes on to enter later batches than its own, so it may outlast its slot. */
    struct task *task = &queue->tasks[(queue->started - 1) % COUNT_OF(queue->tasks)];
    task_join(queue->workers, task);
    task_start(queue->workers, task, run_slot, slot);
    if (queue->started >= SLOTS)
        await_entry(queue, queue->started - SLOTS + 1);
    empty_slot(&queue->slots[queue->started % SLOTS]);
}

static void settle(void *context)
{
    struct stack_queue *queue = context;
    if (queue->slots[queue->started % SLOTS].batch.samples.count)
        start_slot(queue);
    await_entry(queue, queue->started);
}

static void free_builders(struct stack_queue *queue)
{
    for (size_t i = 0; i < COUNT_OF(queue->tasks); i++)
        task_join(queue->workers, &queue->tasks[i]);
    vector_each (builder, &queue->idle_builders)
        stack_builder_free(*builder);
    vector_free(&queue->idle_builders);
}

void stack_queue_rest(struct stack_queue *queue)
{
    settle(queue);
    if (modules_have_too_many_open(queue->options.modules)) {
        free_builders(queue);
        modules_close_binaries(queue->options.modules);
    }
}

void stack_queue_sweep(struct stack_queue *queue)
{
    if (queue->started - queue->started_at_sweep < SLOTS) {
        settle(queue);
        for (struct slot *slot = queue->slots; slot < queue->slots + SLOTS; slot++)
            empty_slot(slot);
    }
    queue->started_at_sweep = queue->started;
}

struct stack_queue *stack_queue_new(struct machine *machine, bool injects_leaf_callers)
{
    struct modules *modules = machine->modules;
    const struct recording_info *info = recording_info(modules->recording);
    struct stack_queue *queue = memory_new(1, sizeof *queue);
    queue->machine = machine;
    queue->workers = modules->workers;
    queue->arch = arch_by_name(info->arch);
    queue->options =
        (struct stack_options){modules, *info, queue->arch, .injects_leaf_callers = injects_leaf_callers};
    queue->options.hypervisor = modules_nameless(modules, "[hypervisor]");
    queue->options.guest = modules_nameless(modules, "[guest]");
    queue->ledger = ledger_new(modules);
    for (struct slot *slot = queue->slots; slot < queue->slots + SLOTS; slot++)
        slot->queue = queue;
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->has_entered, NULL);
    modules->settle = settle;
    modules->settle_context = queue;
    return queue;
}

void stack_queue_close(struct stack_queue *queue)
{
    settle(queue);
    free_builders(queue);
    ledger_close(queue->ledger);
    queue->options.modules->settle = NULL;
    profile_order_locations(queue->options.modules->profile);
    for (struct slot *slot = queue->slots; slot < queue->slots + SLOTS; slot++) {
        empty_slot(slot);
        vector_free(&slot->batch.samples);
        vector_free(&slot->batch.requests);
        vector_free(&slot->batch.stacks);
        vector_free(&slot->batch.locations);
        vector_free(&slot->spaces);
        vector_free(&slot->chunks);
    }
    vector_each (event, &queue->events)
        free(*event);
    vector_free(&queue->events);
    free(queue);
}

static const struct event *lasting_event(struct stack_queue *queue, uint32_t index)
{
    vector_extend(&queue->events, (size_t)index + 1);
    struct event **copy = &queue->events.items[index];
    if (!*copy) {
        *copy = memory_new(1, sizeof **copy);
        **copy = recording_info(queue->options.modules->recording)->events.items[index];
    }
    return *copy;
}

/* A recording that was killed never got to name its processor, but the programs that it mapped do. */
static const struct arch *arch_of_sample(struct stack_queue *queue, const struct sample_record *sample)
{
    struct modules *modules = queue->options.modules;
    const struct arch *arch = NULL;
    while (sample->regs_abi != REGS_ABSENT && !(arch = arch_for_abi(queue->arch, sample->regs_abi)) &&
           queue->modules_examined < modules->sources.count && !modules_have_too_many_open(modules)) {
        const struct arch *found =
            arch_of_binary(modules_binary(modules, (module_id)queue->modules_examined++));
        queue->arch = found ? found : queue->arch;
    }
    return arch;
}

static const struct spaces *copy_spaces(struct stack_queue *queue, struct slot *slot, struct process *process)
{
    const struct address_space *kernel = &queue->machine->kernel;
    const module_id kernel_module = queue->options.modules->kernel_id;
    const struct spaces *copy =
        process->copied_in == queue->started + 1 ? &slot->spaces.items[process->copy] : NULL;
    if (copy && copy->user.version == process->space.version &&
        copy->before_exec.root == process->before_exec.root && copy->kernel.version == kernel->version &&
        copy->kernel_module == kernel_module)
        return copy;
    if (!slot->spaces.items)
        vector_reserve(&slot->spaces, BATCH_SAMPLES);
    process->copied_in = queue->started + 1;
    process->copy = (uint32_t)slot->spaces.count++;
    slot->spaces.items[process->copy] =
        (struct spaces){address_space_copy(&process->space), address_space_copy(&process->before_exec),
                        address_space_copy(kernel), kernel_module};
    return &slot->spaces.items[process->copy];
}

static void add_request(struct stack_queue *queue, const struct record *record, struct process *process)
{
    struct modules *modules = queue->options.modules;
    const enum cpu_mode mode = record->mode == CPU_MODE_UNKNOWN ? CPU_MODE_USER : record->mode;
    /* Kernel code is the kernel's even where no record has mapped it. User frames come last in a chain. */
    if (!modules->kernel &&
        (mode == CPU_MODE_KERNEL || cursor_u64_at(record->sample.chain, 0) == CHAIN_KERNEL ||
         cursor_u64_at(record->sample.chain, 0) == CHAIN_HYPERVISOR))
        modules_kernel(modules);
    if (mode == CPU_MODE_USER && process->before_exec.root)
        address_space_clear(&process->before_exec);

    struct slot *slot = &queue->slots[queue->started % SLOTS];
    vector_reserve(&slot->batch.requests, 1);
    struct stack_request *request = &slot->batch.requests.items[slot->batch.requests.count++];
    request->sample = record->sample;
    request->event = lasting_event(queue, record->event);
    request->spaces = copy_spaces(queue, slot, process);
    request->arch = arch_of_sample(queue, &record->sample);
    request->time_ns = record->time_ns;
    request->mode = mode;
    vector_push(&slot->chunks, recording_keep(modules->recording, &request->sample));
    slot->bytes += record->sample.chain.left + record->sample.stack_capacity;
}

void stack_queue_add(struct stack_queue *queue, const struct queued_sample *sample,
                     const struct record *record, struct process *process)
{
    if (sample->stack == STACK_TO_BUILD)
        add_request(queue, record, process);
    struct slot *slot = &queue->slots[queue->started % SLOTS];
    vector_push(&slot->batch.samples, *sample);
    if (slot->batch.samples.count == BATCH_SAMPLES || slot->bytes >= BATCH_BYTES)
        start_slot(queue);
}
