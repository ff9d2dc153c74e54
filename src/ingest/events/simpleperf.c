#include "ingest/events/simpleperf.h"

#include <simpleperf.pb-c.h>

#include "base/text.h"

enum file_kind { KERNEL, KERNEL_MODULE, ELF_FILE, DEX_FILE };

/* Before 2019, the offset of a file's lowest address was not recorded. */
#define NO_OFFSET UINT64_MAX

struct file {
    const char *path;
    uint32_t kind;
    uint64_t lowest_address, offset_of_lowest;
    struct recorded_symbols symbols;
};

static void add_symbol(struct catalog *catalog, struct file *file, uint64_t address, uint32_t size,
                       const char *name)
{
    vector_push(&file->symbols.all,
                (struct recorded_symbol){address, size, arena_string(&catalog->arena, name)});
}

/* Takes over its symbols. */
static void add_file(struct catalog *catalog, struct file file)
{
    struct recorded_symbols *symbols = &file.symbols;
    const bool is_placed = file.offset_of_lowest != NO_OFFSET;
    if (file.kind == ELF_FILE || (file.kind == KERNEL_MODULE && is_placed)) {
        symbols->addresses = is_placed ? ADDRESSES_FROM_OFFSET : ADDRESSES_FROM_MAPPING;
        symbols->bias = file.lowest_address - (is_placed ? file.offset_of_lowest : 0);
    } else if (file.kind == DEX_FILE) {
        symbols->addresses = ADDRESSES_FROM_OFFSET;
    }
    vector_sort_by_key(&symbols->all);
    if (symbols->all.count && string_intern(&catalog->symbol_paths, file.path) > catalog->symbols.count)
        vector_push(&catalog->symbols, *symbols);
    else
        vector_free(&symbols->all);
}

static bool read_plain_file(struct catalog *catalog, struct cursor entry)
{
    struct file file = {.path = cursor_string(&entry)};
    file.kind = cursor_u32(&entry);
    file.lowest_address = cursor_u64(&entry);
    for (uint32_t left = cursor_u32(&entry); left && !entry.failed; left--) {
        const uint64_t address = cursor_u64(&entry);
        const uint32_t size = cursor_u32(&entry);
        add_symbol(catalog, &file, address, size, cursor_string(&entry));
    }
    file.offset_of_lowest = file.kind != DEX_FILE && entry.left ? cursor_u64(&entry) : NO_OFFSET;
    /* Without the end of the entry, nothing says where its symbols lie. */
    file.symbols.all.count = entry.failed ? 0 : file.symbols.all.count;
    add_file(catalog, file);
    return !entry.failed;
}

static bool read_packed_file(struct catalog *catalog, struct cursor entry)
{
    Simpleperf__File *packed = entry.failed ? NULL : simpleperf__file__unpack(NULL, entry.left, entry.at);
    if (!packed)
        return false;
    const Simpleperf__Placement *placement = packed->elf ? packed->elf : packed->kernel_module;
    struct file file = {packed->path, packed->kind, packed->lowest_address,
                        placement ? placement->offset : NO_OFFSET};
    for (size_t i = 0; i < packed->n_symbols; i++)
        add_symbol(catalog, &file, packed->symbols[i]->address, packed->symbols[i]->size,
                   packed->symbols[i]->name);
    add_file(catalog, file);
    simpleperf__file__free_unpacked(packed, NULL);
    return true;
}

bool simpleperf_read_files(struct catalog *catalog, struct cursor content, bool is_protobuf)
{
    catalog->info.is_simpleperf = true;
    bool is_whole = true;
    while (content.left) {
        const struct cursor entry = cursor_take(&content, cursor_u32(&content));
        is_whole &= is_protobuf ? read_packed_file(catalog, entry) : read_plain_file(catalog, entry);
    }
    return is_whole;
}

struct event_type {
    uint64_t type, config; /* the key */
    const char *name;
};

/* Lines of "NAME,TYPE,CONFIG". An event keeps the modifiers that its attr implies. */
static void name_events(struct catalog *catalog, const char *lines)
{
    AUTO(table_cleanup) TABLE(struct event_type) types = {0};
    AUTO_FREE char *copy = string_copy(lines, strlen(lines));
    for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
        const char *name = strsep(&line, ","), *type = strsep(&line, ",");
        const struct event_type entry = {line ? strtoull(type, NULL, 10) : UINT64_MAX,
                                         line ? strtoull(line, NULL, 10) : 0, name};
        table_intern(&types, &entry, KEY_THROUGH(struct event_type, config));
    }
    for (uint32_t i = 0; i < catalog->attrs.count; i++) {
        const struct attr *attr = &catalog->attrs.items[i];
        const struct event_type key = {attr->type, attr->config};
        const uint32_t id = table_find(&types, &key, KEY_THROUGH(struct event_type, config));
        AUTO_FREE char *name = id == NO_ID ? NULL
                                           : string_format("%.200s%s", types.items[id].name,
                                                           attr->excludes_kernel ? ":u"
                                                           : attr->excludes_user ? ":k"
                                                                                 : "");
        catalog_name_event(catalog, i, name ? name : "");
    }
}

bool simpleperf_read_facts(struct catalog *catalog, struct cursor content)
{
    struct recording_info *info = &catalog->info;
    const char *event_types = "";
    info->is_simpleperf = true;
    while (content.left) {
        const char *key = cursor_string(&content), *value = cursor_string(&content);
        if (text_equal(key, "event_type_info"))
            event_types = value;
        else if (text_equal(key, "product_props"))
            info->host = arena_string(&catalog->arena, value);
        else if (text_equal(key, "simpleperf_version"))
            info->perf_version = arena_format(&catalog->arena, "%s (simpleperf)", value);
        else if (text_equal(key, "trace_offcpu"))
            info->sleeps_until_sampled = text_equal(value, "true") && !info->has_switches;
    }
    name_events(catalog, event_types);
    return !content.failed;
}

/* A CPU that comes online during the recording brings new ids. */
static bool read_event_ids(struct catalog *catalog, struct cursor body, struct error *refusal)
{
    for (struct cursor pairs = cursor_array(&body, cursor_u64(&body), 2 * sizeof(uint64_t)); pairs.left;) {
        const uint64_t event = cursor_u64(&pairs), id = cursor_u64(&pairs);
        if (event >= catalog->attrs.count || !catalog_add_id(catalog, id, (uint32_t)event, refusal))
            return false;
    }
    return !body.failed;
}

bool simpleperf_read_record(struct catalog *catalog, struct bytes record, struct error *refusal)
{
    struct cursor body = cursor_over(record, catalog->swap);
    const uint32_t type = cursor_u32(&body);
    cursor_skip(&body, sizeof(uint32_t)); /* the size */
    if (type == TYPE_EVENT_IDS)
        return read_event_ids(catalog, body, refusal);
    if (type == TYPE_TRACING_DATA || type == TYPE_SIMPLEPERF_TRACING_DATA)
        catalog_read_tracing_data(catalog, cursor_bytes(&body, cursor_u32(&body)));
    const struct bytes text =
        type == TYPE_KERNEL_SYMBOLS ? cursor_bytes(&body, cursor_u32(&body)) : (struct bytes){0};
    if (text.size && !catalog->kallsyms.count)
        vector_append(&catalog->kallsyms, text.data, text.size);
    return !body.failed;
}
