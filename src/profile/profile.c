#include "profile/profile.h"

#include <inttypes.h>

#include "base/text.h"
#include "io/file.h"

_Static_assert(sizeof(struct stack) == 8, "long recordings have millions of stacks");

struct profile *profile_new(void)
{
    struct profile *profile = memory_new(1, sizeof *profile);
    profile_module(profile, (struct module){0});
    vector_push(&profile->stacks, (struct stack){NO_ID, NO_ID});
    return profile;
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    string_table_free(&profile->strings);
    table_free(&profile->modules);
    table_free(&profile->functions);
    table_free(&profile->locations);
    vector_free(&profile->frames);
    table_free(&profile->stacks);
    table_free(&profile->threads);
    table_free(&profile->passages);
    table_free(&profile->carried);
    vector_free(&profile->metrics);
    table_free(&profile->totals);
    vector_free(&profile->activity.ticks);
    vector_free(&profile->activity.latest_tick);
    vector_free(&profile->samples);
    vector_free(&profile->calls);
    vector_free(&profile->losses);
    table_free(&profile->labels);
    vector_free(&profile->events);
    findings_free(&profile->findings);
    free(profile);
}

string_id profile_string(struct profile *profile, const char *text)
{
    size_t ascii = 0;
    while ((signed char)text[ascii] > 0)
        ascii++;
    if (!text[ascii])
        return string_intern_bytes(&profile->strings, text, ascii);
    AUTO_FREE char *mended = text_escape(text, TEXT_PLAIN);
    return string_intern(&profile->strings, mended);
}

module_id profile_module(struct profile *profile, struct module module)
{
    return table_intern(&profile->modules, &module, KEY_THROUGH(struct module, variant));
}

function_id profile_function(struct profile *profile, struct function function)
{
    return table_intern(&profile->functions, &function, sizeof function);
}

location_id profile_location(struct profile *profile, module_id module, uint64_t offset,
                             enum location_kind kind)
{
    const struct location location = {.offset = offset, .module = module, .kind = kind};
    return table_intern(&profile->locations, &location, LOCATION_KEY_BYTES);
}

static const struct table_shape stack_shape = {sizeof(struct stack), sizeof(struct stack)};

static void index_branch_starts(struct profile *profile)
{
    AUTO_FREE id_vector starts = {0};
    for (stack_id id = EMPTY_STACK + 1; id < profile->stacks.count; id++)
        if (profile->stacks.items[id].parent != id - 1)
            vector_push(&starts, id);
    table_index_some(&profile->stacks.index, profile->stacks.items, profile->stacks.count, stack_shape,
                     &starts);
}

stack_id profile_stack(struct profile *profile, stack_id parent, location_id location)
{
    /*
     * New stacks come as whole branches, each frame right after its caller. Such a frame is found by its
     * place, which spares it the index and the cache miss that comes with that.
     */
    const struct stack stack = {parent, location};
    const stack_id next = parent + 1;
    if (next == profile->stacks.count)
        vector_push(&profile->stacks, stack);
    if (memcmp(&profile->stacks.items[next], &stack, sizeof stack) == 0)
        return next;
    const struct table_index *index = &profile->stacks.index;
    const stack_id fresh = (stack_id)profile->stacks.count;
    if (fresh >= index->id_mask || table_index_is_full(index, profile->branch_starts))
        index_branch_starts(profile);
    const stack_id id = table_probe(index, profile->stacks.items, stack_shape, &stack, fresh);
    if (id == fresh) {
        vector_push(&profile->stacks, stack);
        profile->branch_starts++;
    }
    return id;
}

thread_id profile_thread(struct profile *profile, struct thread thread)
{
    return table_intern(&profile->threads, &thread, sizeof thread);
}

enum { TOTAL_KEY_BYTES = KEY_THROUGH(struct total, labels) };

typedef __typeof__(((struct profile *)0)->totals) total_table;

ALWAYS_INLINE total_id add_to_total(total_table *totals, uint64_t hash, const struct total *amount)
{
    const total_id id =
        table_probe_from(&totals->index, hash, totals->items, TABLE_SHAPE(totals, TOTAL_KEY_BYTES), amount,
                         (total_id)totals->count);
    struct total *total = &totals->items[id];
    if (id == totals->count) {
        *total = *amount;
        total->samples = total->weight = 0;
        totals->count++;
    }
    total->samples = weight_add(total->samples, amount->samples);
    total->weight = weight_add(total->weight, amount->weight);
    return id;
}

total_id profile_add(struct profile *profile, struct total amount)
{
    table_make_room(&profile->totals, 1, TOTAL_KEY_BYTES);
    const uint64_t hash = table_hash(&profile->totals.index, &amount, TOTAL_KEY_BYTES);
    return add_to_total(&profile->totals, hash, &amount);
}

void profile_add_passage(struct profile *profile, struct passage amount)
{
    const size_t known = profile->passages.count;
    const uint32_t id = table_intern(&profile->passages, &amount, KEY_THROUGH(struct passage, kind));
    if (id != known)
        profile->passages.items[id].count = weight_add(profile->passages.items[id].count, amount.count);
}

void profile_add_all(struct profile *profile, const struct total *amounts, size_t count)
{
    enum { AT_ONCE = 64 };
    /* A copy, since another thread may be writing what lies next to it. */
    total_table totals = profile->totals;
    for (size_t part; (part = MIN(count, AT_ONCE)); amounts += part, count -= part) {
        uint64_t hashes[AT_ONCE];
        table_make_room(&totals, part, TOTAL_KEY_BYTES);
        for (size_t i = 0; i < part; i++) {
            hashes[i] = table_hash(&totals.index, &amounts[i], TOTAL_KEY_BYTES);
            __builtin_prefetch(&totals.index.slots[hashes[i] & totals.index.mask]);
        }
        for (size_t i = 0; i < part; i++)
            table_fetch_item(&totals.index, hashes[i], totals.items, sizeof *totals.items);
        for (size_t i = 0; i < part; i++)
            add_to_total(&totals, hashes[i], &amounts[i]);
    }
    profile->totals = totals;
}

struct total profile_sum(const struct profile *profile, metric_id metric)
{
    struct total sum = {.metric = metric};
    vector_each (total, &profile->totals) {
        if (total->metric == metric) {
            sum.samples = weight_add(sum.samples, total->samples);
            sum.weight = weight_add(sum.weight, total->weight);
        }
    }
    return sum;
}

void profile_count_event(struct profile *profile, struct event_count count)
{
    vector_each (event, &profile->events) {
        if (event->name == count.name) {
            event->samples = weight_add(event->samples, count.samples);
            event->period = weight_add(event->period, count.period);
            return;
        }
    }
    vector_push(&profile->events, count);
}

metric_id profile_find_metric(const struct profile *profile, const char *name)
{
    const string_id wanted = string_find(&profile->strings, name);
    for (metric_id id = 0; id < profile->metrics.count && (wanted || !*name); id++)
        if (profile->metrics.items[id].name == wanted)
            return id;
    return NO_ID;
}

void profile_explain_module(struct profile *profile, module_id module, struct finding problem)
{
    problem.subject = profile_text(profile, problem.subject ? profile_string(profile, problem.subject) : 0);
    problem.detail = profile_text(profile, problem.detail ? profile_string(profile, problem.detail) : 0);
    profile->modules.items[module].problem = problem;
}

void profile_identify_modules(struct profile *profile, const string_id *build_ids)
{
    const size_t key_size = KEY_THROUGH(struct module, variant);
    AUTO_FREE bool *is_free = memory_new(profile->modules.count, sizeof *is_free);
    for (module_id id = 0; id < profile->modules.count; id++) {
        const struct module key = {profile->modules.items[id].path, build_ids[id],
                                   profile->modules.items[id].variant};
        is_free[id] = table_find(&profile->modules, &key, key_size) == NO_ID;
    }
    for (module_id id = 0; id < profile->modules.count; id++)
        if (is_free[id])
            profile->modules.items[id].build_id = build_ids[id];
    table_reindex(&profile->modules, key_size);
}

void profile_shrink(struct profile *profile)
{
    table_drop_index(&profile->locations);
    table_drop_index(&profile->stacks);
    table_drop_index(&profile->totals);
}

static const char *const marker_names[] = {[LOCATION_TRUNCATED] = "[truncated]",
                                           [LOCATION_HIDDEN] = "[hidden]",
                                           [LOCATION_PREEMPTED] = "[preempted]",
                                           [LOCATION_BLOCKED] = "[blocked]"};

enum location_kind location_kind_named(const char *name)
{
    for (enum location_kind kind = LOCATION_TRUNCATED; kind < COUNT_OF(marker_names); kind++)
        if (text_equal(name, marker_names[kind]))
            return kind;
    return LOCATION_CODE;
}

location_id profile_marker(struct profile *profile, enum location_kind kind)
{
    location_id id = 0;
    while (id < profile->locations.count && profile->locations.items[id].kind != kind)
        id++;
    if (id < profile->locations.count)
        return id;
    const struct location marker = {
        .kind = kind, .first_frame = (uint32_t)profile->frames.count, .frame_count = 1};
    vector_push(&profile->frames, (struct frame){profile_placeholder(profile, &marker)});
    /* Locations that were imported or shrunk are in no index. */
    if (profile->locations.index.slots)
        return table_intern(&profile->locations, &marker, LOCATION_KEY_BYTES);
    vector_push(&profile->locations, marker);
    return id;
}

function_id profile_placeholder(struct profile *profile, const struct location *location)
{
    const char *name =
        location_is_marker(location) ? marker_names[location->kind] : module_name(profile, location->module);
    AUTO_FREE char *text =
        name[0] == '[' ? string_format("%s", name) : string_format("[%s]", *name ? name : "unknown");
    return profile_function(profile, (struct function){.name = profile_string(profile, text)});
}

function_id profile_placeholder_at(struct profile *profile, module_id module, uint64_t address)
{
    const char *name = module_name(profile, module);
    const bool has_brackets = name[0] == '[' && text_ends_with(name, "]");
    AUTO_FREE char *text = string_format("[%.*s+0x%" PRIx64 "]", (int)strlen(name) - 2 * has_brackets,
                                         name + has_brackets, address);
    return profile_function(profile, (struct function){.name = profile_string(profile, text)});
}

bool function_is_placeholder(const struct profile *profile, const struct function *function)
{
    return !function->system_name && profile_text(profile, function->name)[0] == '[';
}

const char *module_name(const struct profile *profile, module_id module)
{
    return path_base_name(profile_text(profile, profile->modules.items[module].path));
}
