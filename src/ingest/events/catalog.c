#include "ingest/events/catalog.h"

#include "base/text.h"
#include "ingest/events/event_name.h"
#include "ingest/format.h"
#include "ingest/limits.h"

void catalog_init(struct catalog *catalog, bool is_big_endian)
{
    *catalog =
        (struct catalog){.info.is_big_endian = is_big_endian, .swap = is_big_endian != HOST_IS_BIG_ENDIAN};
    struct recording_info *info = &catalog->info;
    info->arch = info->host = info->kernel_release = info->perf_version = "";
    info->command_line = info->cpu_id = info->directory = "";
}

void catalog_free(struct catalog *catalog)
{
    vector_free(&catalog->info.events);
    vector_free(&catalog->attrs);
    table_free(&catalog->ids);
    string_table_free(&catalog->paths);
    vector_free(&catalog->binaries);
    string_table_free(&catalog->symbol_paths);
    vector_each (symbols, &catalog->symbols)
        vector_free(&symbols->all);
    vector_free(&catalog->symbols);
    vector_free(&catalog->kallsyms);
    tracing_data_free(&catalog->tracing_data);
    arena_free(&catalog->arena);
}

static bool is_software(const struct attr *attr, uint64_t config)
{
    return attr->type == PERF_TYPE_SOFTWARE && attr->config == config;
}

static struct event describe(const struct attr *attr, const struct attr *sampler)
{
    const uint64_t fields = sampler->sample_type;
    return (struct event){
        .type = attr->type,
        .config = attr->config,
        .is_clock = is_software(attr, PERF_COUNT_SW_CPU_CLOCK) || is_software(attr, PERF_COUNT_SW_TASK_CLOCK),
        .is_tracepoint = attr->type == PERF_TYPE_TRACEPOINT,
        .is_dummy = is_software(attr, PERF_COUNT_SW_DUMMY),
        .samples_every_hit = (fields & PERF_SAMPLE_PERIOD) && !attr->uses_frequency,
        .has_chain = fields & PERF_SAMPLE_CALLCHAIN,
        .has_lbr_calls = (fields & PERF_SAMPLE_BRANCH_STACK) &&
                         (sampler->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK),
        .has_user_stack = fields & PERF_SAMPLE_STACK_USER,
        .excludes_user = attr->excludes_user,
        .excludes_kernel = attr->excludes_kernel,
        .chain_excludes_user = sampler->chain_excludes_user,
        .max_stack = sampler->max_stack,
        .regs_mask = fields & PERF_SAMPLE_REGS_USER ? sampler->regs_mask : 0,
    };
}

static bool reads_group(const struct attr *attr)
{
    return (attr->sample_type & PERF_SAMPLE_READ) && (attr->read_format & PERF_FORMAT_GROUP);
}

/* The event whose samples stand for the newest one. The members of a group read follow it and have no period.
 */
static uint32_t find_sampler(struct catalog *catalog)
{
    const uint32_t newest = (uint32_t)catalog->attrs.count - 1;
    if (newest == 0 || catalog->attrs.items[newest].period || !reads_group(&catalog->attrs.items[newest - 1]))
        return newest;
    struct event *previous = &catalog->info.events.items[newest - 1];
    if (!previous->group)
        previous->group = newest;
    return previous->group - 1;
}

static void note_settings(struct catalog *catalog, const struct attr *attr)
{
    const struct attr *first = &catalog->attrs.items[0];
    catalog->layouts_differ |=
        attr->sample_type != first->sample_type || attr->has_trailer != first->has_trailer;
    const size_t time_at =
        attr->sample_type & PERF_SAMPLE_TIME && attr->has_trailer && !catalog->swap
            ? RECORD_HEADER_BYTES +
                  attr_field_bytes(attr, PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID)
            : 0;
    catalog->sample_time_at = catalog->attrs.count == 1 || catalog->sample_time_at == time_at ? time_at : 0;
    catalog->writes_backward |= attr->writes_backward;
    catalog->info.has_switches |= attr->reports_switches;
    if (attr->uses_clock_id) {
        catalog->info.has_clock_id = true;
        catalog->info.clock_id = attr->clock_id;
    }
}

bool catalog_add_id(struct catalog *catalog, uint64_t id, uint32_t event, struct error *error)
{
    if (catalog->ids.count == LIMIT_EVENT_IDS)
        return FAIL(error, "it has more than the limit of %d event ids", LIMIT_EVENT_IDS);
    const struct event_id entry = {id, event};
    table_intern(&catalog->ids, &entry, sizeof id);
    return true;
}

static void find_format(const struct catalog *catalog, struct event *event)
{
    event->tracepoint =
        event->is_tracepoint ? tracing_data_find(&catalog->tracing_data, event->config) : NULL;
}

void catalog_read_tracing_data(struct catalog *catalog, struct bytes content)
{
    const size_t known = catalog->tracing_data.known.count;
    tracing_data_read(&catalog->tracing_data, cursor_over(content, catalog->swap));
    if (catalog->tracing_data.known.count > known)
        vector_each (event, &catalog->info.events)
            find_format(catalog, event);
}

bool catalog_add_event(struct catalog *catalog, const struct attr *attr, struct cursor ids,
                       struct error *error)
{
    const uint32_t index = (uint32_t)catalog->attrs.count;
    if (index == LIMIT_EVENTS)
        return FAIL(error, "it has more than the limit of %d events", LIMIT_EVENTS);
    while (ids.left >= sizeof(uint64_t))
        if (!catalog_add_id(catalog, cursor_u64(&ids), index, error))
            return false;
    vector_push(&catalog->attrs, *attr);
    note_settings(catalog, attr);

    const uint32_t sampler = find_sampler(catalog);
    struct event event = describe(attr, &catalog->attrs.items[sampler]);
    event.group = sampler == index ? 0 : sampler + 1;
    find_format(catalog, &event);
    vector_push(&catalog->info.events, event);
    catalog_name_event(catalog, index, event_name_from_attr(&catalog->arena, attr));
    return true;
}

void catalog_name_event(struct catalog *catalog, uint32_t index, const char *name)
{
    if (index >= catalog->attrs.count || !*name)
        return;
    const struct attr *attr = &catalog->attrs.items[index];
    struct event *event = &catalog->info.events.items[index];
    event->name = arena_string(&catalog->arena, name);
    event->comparable_name = event_name_comparable(&catalog->arena, attr, name);
    event->is_hybrid = event_is_hybrid(attr, name);
    event->is_off_cpu = text_starts_with(name, "offcpu-time");
    event->has_chain |= event->is_off_cpu;
    event->is_asleep_at_start = text_equal(name, EVENT_ASLEEP_AT_START);
    event->is_context_switch =
        is_software(attr, PERF_COUNT_SW_CONTEXT_SWITCHES) || text_starts_with(name, "sched:sched_switch");
}

void catalog_group_events(struct catalog *catalog, uint32_t leader, uint32_t count)
{
    if (leader >= catalog->attrs.count || count > catalog->attrs.count - leader)
        return;
    /* If one member logs branch counters, the branch stacks of all have them. */
    uint64_t counters = 0;
    for (uint32_t i = leader; i < leader + count; i++)
        counters |= catalog->attrs.items[i].branch_sample_type & BRANCH_HAS_COUNTERS;
    for (uint32_t i = leader; i < leader + count; i++) {
        catalog->attrs.items[i].branch_sample_type |= counters;
        catalog->info.events.items[i].group = leader + 1;
    }
}

struct event_id *catalog_find_id(const struct catalog *catalog, uint64_t id)
{
    const uint32_t at = table_find(&catalog->ids, &id, sizeof id);
    return at == NO_ID ? NULL : &catalog->ids.items[at];
}

uint32_t catalog_event_of_id(const struct catalog *catalog, uint64_t id)
{
    const struct event_id *entry = catalog_find_id(catalog, id);
    return entry ? entry->event : NO_ID;
}

void catalog_add_binary(struct catalog *catalog, struct recorded_binary binary)
{
    const string_id path = string_intern(&catalog->paths, binary.path);
    binary.path = string_text(&catalog->paths, path);
    if (path > catalog->binaries.count)
        vector_push(&catalog->binaries, binary);
    else if (path && !build_id_equal(&catalog->binaries.items[path - 1].build_id, &binary.build_id))
        catalog->binaries.items[path - 1].is_ambiguous = true;
}

const struct recorded_binary *catalog_find_binary(const struct catalog *catalog, const char *path)
{
    const string_id id = string_find(&catalog->paths, path);
    return id ? &catalog->binaries.items[id - 1] : NULL;
}
