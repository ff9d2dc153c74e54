#include "converters/pprof/read/old_merges.h"

#include "profile/kernel_addresses.h"

enum { PAGE_BYTES = 4096 };

/* Which processes have run somewhere: none, one, or several. */
#define NOBODY 0
#define SEVERAL UINT64_MAX

static void join(uint64_t *processes, uint64_t more)
{
    *processes = *processes == NOBODY ? more : more == NOBODY || more == *processes ? *processes : SEVERAL;
}

/* Another boot's or another build's kernel lay elsewhere, and its samples stretched the first one's range. */
static bool is_stretched(const struct module *kernel, uint64_t last_addr)
{
    return kernel->file_offset % PAGE_BYTES || last_addr + 1 == kernel->runtime_end;
}

void old_merges_suspect(struct profile *profile)
{
    AUTO_FREE uint64_t *in_stacks = memory_new(profile->stacks.count, sizeof *in_stacks);
    AUTO_FREE uint64_t *in_modules = memory_new(profile->modules.count, sizeof *in_modules);
    AUTO_FREE uint64_t *last_offsets = memory_new(profile->modules.count, sizeof *last_offsets);
    vector_each (total, &profile->totals) {
        const struct thread *thread = &profile->threads.items[total->thread];
        join(&in_stacks[total->stack],
             1 + ((uint64_t)(thread->pid_reuse & INT32_MAX) << 32 | (uint32_t)thread->pid));
    }
    for (stack_id id = (stack_id)profile->stacks.count - 1; id > EMPTY_STACK; id--) {
        const struct stack stack = profile->stacks.items[id];
        join(&in_stacks[stack.parent], in_stacks[id]);
        join(&in_modules[profile->locations.items[stack.location].module], in_stacks[id]);
    }
    vector_each (location, &profile->locations)
        last_offsets[location->module] = MAX(last_offsets[location->module], location->offset);
    for (module_id id = NO_MODULE + 1; id < profile->modules.count; id++) {
        struct module *module = &profile->modules.items[id];
        module->may_mix_builds =
            in_modules[id] == SEVERAL && module->kind != MODULE_JIT &&
            (!module_is_kernel_proper(profile, id) || is_stretched(module, last_offsets[id]));
    }
}
