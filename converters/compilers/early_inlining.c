#include "converters/compilers/early_inlining.h"

/* The compiler inlines a smaller function of its own accord. */
enum { FEWEST_LINES = 200, MOST_GROWTH = 4 };

/* A call is worth a copy of one line if it is made once in so many bytes of executed code. */
#define BYTES_PER_CALL_AND_LINE 5e7

struct inlining {
    struct source_profile *profile;
    uint32_t originals; /* the instances from here on are copies */
};

static uint64_t scaled(uint64_t count, double share)
{
    return (uint64_t)((double)count * share + 0.5);
}

static void copy_line(struct source_profile *profile, uint32_t from, uint32_t instance, double share)
{
    const struct counted_line original = profile->lines.items[from];
    struct counted_line line = {instance, original.position, scaled(original.count, share)};
    vector_each (target, &original.targets)
        if (scaled(target->count, share))
            vector_push(&line.targets, (struct call_target){target->name, scaled(target->count, share)});
    const uint32_t id = table_intern(&profile->lines, &line, KEY_THROUGH(struct counted_line, position));
    vector_push(&profile->instances.items[instance].lines, id);
}

// NOLINTNEXTLINE(misc-no-recursion): DWARF is read only to a bounded depth
static void copy_instance(const struct inlining *inlining, uint32_t from, struct instance place, double share)
{
    struct source_profile *profile = inlining->profile;
    place.total = scaled(profile->instances.items[from].total, share);
    const uint32_t copy = source_profile_add(profile, place);
    vector_each (line, &profile->instances.items[from].lines)
        copy_line(profile, *line, copy, share);
    for (size_t i = 0; i < profile->instances.items[from].callees.count; i++) {
        const uint32_t id = profile->instances.items[from].callees.items[i];
        const struct instance *callee = &profile->instances.items[id];
        if (id < inlining->originals)
            copy_instance(inlining, id, (struct instance){copy, callee->position, callee->name}, share);
    }
}

static bool is_within(const struct source_profile *profile, uint32_t id, string_id name)
{
    while (id != ROOT_INSTANCE && profile->instances.items[id].name != name)
        id = profile->instances.items[id].caller;
    return id != ROOT_INSTANCE;
}

void describe_large_calls_as_inlined(struct source_profile *profile)
{
    const struct inlining inlining = {profile, (uint32_t)profile->instances.count};
    const size_t line_count = profile->lines.count, key_size = KEY_THROUGH(struct instance, name);
    AUTO_FREE size_t *sizes = memory_new(inlining.originals, sizeof *sizes); /* in lines, with all callees */
    double whole = 0;
    for (uint32_t id = inlining.originals - 1; id != ROOT_INSTANCE; id--) {
        const struct instance *instance = &profile->instances.items[id];
        sizes[instance->caller] += sizes[id] += instance->lines.count;
        whole += instance->caller == ROOT_INSTANCE ? (double)instance->total : 0;
    }
    for (size_t at = 0; at < line_count && profile->lines.count < MOST_GROWTH * line_count; at++) {
        const struct counted_line line = profile->lines.items[at];
        vector_each (target, &line.targets) {
            const struct instance place = {line.instance, line.position, target->name};
            const uint32_t callee =
                table_find(&profile->instances, &(struct instance){.name = target->name}, key_size);
            if (callee == NO_ID || sizes[callee] < FEWEST_LINES ||
                (double)target->count * BYTES_PER_CALL_AND_LINE < whole * (double)sizes[callee] ||
                is_within(profile, line.instance, target->name) ||
                table_find(&profile->instances, &place, key_size) != NO_ID)
                continue;
            const uint64_t entries = MAX(profile->instances.items[callee].entries, target->count);
            copy_instance(&inlining, callee, place, (double)target->count / (double)entries);
        }
    }
}
