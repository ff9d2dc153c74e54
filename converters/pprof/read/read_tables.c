#include <inttypes.h>

#include "base/text.h"
#include "converters/pprof/read/reading.h"

struct mapped_module {
    module_id module;
    uint64_t memory_start, file_offset;
};

struct tables {
    struct pprof_reading *reading;
    struct profile *profile;
    const struct held_fields *held;
    const Pprof__Profile *file; /* without the fields that are held apart */
    id_map mappings;            /* to an index in `modules` */
    id_map functions;
    VECTOR(struct mapped_module) modules;
    TABLE(string_id) names; /* of the metrics so far */
    struct error *error;
};

static bool get_string(const struct tables *tables, int64_t index, string_id *id)
{
    return pprof_string(tables->reading, index, id, tables->error);
}

static bool define_id(const struct tables *tables, id_map *map, const char *what, struct id_entry entry)
{
    const size_t known = map->count;
    if (entry.in_file == 0 || table_intern(map, &entry, sizeof entry.in_file) != known)
        return DAMAGED(tables->error, "the %s id %" PRIu64 " is zero or used twice", what, entry.in_file);
    return true;
}

static bool read_strings(struct tables *tables)
{
    id_vector *strings = &tables->reading->strings;
    for (struct cursor entries = held_entries(tables->held, FIELD_STRING); entries.left;) {
        const struct bytes bytes = take_entry(&entries);
        AUTO_FREE char *text = string_copy((const char *)bytes.data, bytes.size);
        vector_push(strings, profile_string(tables->profile, text));
    }
    if (!strings->count || strings->items[0])
        return DAMAGED(tables->error, "its string table is missing, or does not begin with the empty string");
    for (enum label_key key = 0; key < LABEL_KEY_COUNT; key++)
        tables->reading->label_keys[key] = profile_string(tables->profile, label_key_text(key));
    return true;
}

/* Whether `column` counts the samples of the next: "samples" as in Go's profiles, or "NAME_samples". */
static bool counts_samples_of(const struct profile *profile, struct metric column, struct metric next)
{
    const char *name = profile_text(profile, column.name), *next_name = profile_text(profile, next.name);
    if (!text_equal(profile_text(profile, column.unit), "count"))
        return false;
    if (text_equal(name, SAMPLES_COLUMN))
        return !text_ends_with(next_name, "_" SAMPLES_COLUMN);
    return text_starts_with(name, next_name) && text_equal(name + strlen(next_name), "_" SAMPLES_COLUMN);
}

static bool read_column(const struct tables *tables, size_t index, struct metric *metric)
{
    const Pprof__ValueType *type = tables->file->sample_type[index];
    *metric = (struct metric){0};
    if (!get_string(tables, type->type, &metric->name) || !get_string(tables, type->unit, &metric->unit))
        return false;
    metric->event = metric->name;
    return true;
}

/* Metrics are chosen, merged and compared by name. */
static string_id unique_name(struct tables *tables, string_id name, uint32_t column)
{
    struct profile *profile = tables->profile;
    for (const size_t known = tables->names.count;
         table_intern(&tables->names, &name, sizeof name) != known;) {
        AUTO_FREE char *text = string_format("%s#%" PRIu32, profile_text(profile, name), column + 1);
        name = profile_string(profile, text);
    }
    return name;
}

/* Moves a metric to the front, keeping the order of the rest. */
static void make_default(struct tables *tables, metric_id id)
{
    struct metric *metrics = tables->profile->metrics.items;
    struct metric_columns *columns = tables->reading->metrics.items;
    const struct metric metric = metrics[id];
    const struct metric_columns its_columns = columns[id];
    memmove(metrics + 1, metrics, id * sizeof *metrics);
    memmove(columns + 1, columns, id * sizeof *columns);
    metrics[0] = metric;
    columns[0] = its_columns;
}

static bool read_metrics(struct tables *tables)
{
    struct profile *profile = tables->profile;
    const size_t count = tables->reading->column_count = tables->file->n_sample_type;
    if (count == 0)
        return DAMAGED(tables->error, "it has no sample types");
    if (count > MAX_COLUMNS)
        return FAIL(tables->error, "it has %zu sample types; the limit is %d", count, MAX_COLUMNS);
    string_id default_name;
    if (!get_string(tables, tables->file->default_sample_type, &default_name))
        return false;

    metric_id default_metric = NO_ID;
    for (uint32_t index = 0; index < count; index++) {
        struct metric first, next = {0};
        if (!read_column(tables, index, &first) ||
            (index + 1 < count && !read_column(tables, index + 1, &next)))
            return false;
        struct metric metric = first;
        struct metric_columns columns = {.samples = NO_ID, .weight = index, .base = NO_ID};
        if (index + 1 < count && counts_samples_of(profile, first, next)) {
            metric = next;
            metric.counts_samples = true;
            columns.samples = index;
            columns.weight = ++index;
        }
        if (default_metric == NO_ID && default_name &&
            (first.name == default_name || metric.name == default_name))
            default_metric = (metric_id)profile->metrics.count;
        metric.name = unique_name(tables, metric.name, index);
        vector_push(&profile->metrics, metric);
        vector_push(&tables->reading->metrics, columns);
    }
    if (profile->metrics.count > MAX_METRICS)
        return FAIL(tables->error, "it has %zu metrics; the limit is %d", profile->metrics.count,
                    MAX_METRICS);
    make_default(tables, MIN(default_metric, (metric_id)profile->metrics.count - 1));
    return true;
}

static bool read_mapping(struct tables *tables, const void *message)
{
    const Pprof__Mapping *mapping = message;
    const uint32_t index = (uint32_t)tables->modules.count;
    struct module module = {
        .runtime_start = mapping->memory_start,
        .runtime_end = mapping->memory_limit,
        .file_offset = mapping->file_offset,
    };
    if (!get_string(tables, mapping->filename, &module.path) ||
        !get_string(tables, mapping->build_id, &module.build_id))
        return false;
    if (text_starts_with(profile_text(tables->profile, module.path), "[kernel."))
        module.kind = MODULE_KERNEL;
    vector_push(&tables->modules, (struct mapped_module){profile_module(tables->profile, module),
                                                         mapping->memory_start, mapping->file_offset});
    return define_id(tables, &tables->mappings, "mapping", (struct id_entry){mapping->id, index});
}

static uint32_t line_number(int64_t line)
{
    return line > 0 && line <= UINT32_MAX ? (uint32_t)line : 0;
}

static bool read_function(struct tables *tables, const void *message)
{
    const Pprof__Function *source = message;
    struct function function = {.start_line = line_number(source->start_line)};
    if (!get_string(tables, source->name, &function.name) ||
        !get_string(tables, source->system_name, &function.system_name) ||
        !get_string(tables, source->filename, &function.file) ||
        !get_string(tables, source->perfconv_start_file, &function.start_file))
        return false;
    function.name = function.name ? function.name : function.system_name;
    if (!function.system_name && pprof_would_strip(profile_text(tables->profile, function.name)))
        function.system_name = function.name;
    const function_id id = profile_function(tables->profile, function);
    return define_id(tables, &tables->functions, "function", (struct id_entry){source->id, id});
}

static bool read_location(struct tables *tables, const void *message)
{
    const Pprof__Location *source = message;
    struct profile *profile = tables->profile;
    struct importer *importer = &tables->reading->importer;
    struct location key = {source->address,
                           .kind = source->perfconv_is_function ? LOCATION_FUNCTION : LOCATION_CODE};
    /* pprof too takes an unknown mapping for none. */
    const uint32_t index = id_map_find(&tables->mappings, source->mapping_id);
    if (index != NO_ID && tables->modules.items[index].module != NO_MODULE) {
        const struct mapped_module *mapping = &tables->modules.items[index];
        key.module = mapping->module;
        key.offset = (source->address ? source->address - mapping->memory_start : 0) + mapping->file_offset;
    }
    for (size_t i = 0; i < source->n_line; i++) {
        const Pprof__Line *line = source->line[i];
        function_id function = id_map_find(&tables->functions, line->function_id);
        if (function == NO_ID && line->function_id)
            return DAMAGED(tables->error, "it refers to function %" PRIu64 ", which it lacks",
                           line->function_id);
        if (function == NO_ID || !profile->functions.items[function].name)
            function = profile_placeholder(profile, &key);
        if (key.module == NO_MODULE && source->n_line == 1)
            key.kind = location_kind_named(profile_text(profile, profile->functions.items[function].name));
        vector_push(&importer->frames, (struct frame){function, line_number(line->line)});
    }
    if (source->n_line == 0 && key.module != NO_MODULE)
        profile_explain_module(profile, key.module, (struct finding){.code = FINDING_NEVER_SYMBOLIZED});
    const struct id_entry entry = {source->id, import_location(importer, key)};
    return define_id(tables, &tables->reading->locations, "location", entry);
}

static bool read_comments(struct tables *tables)
{
    /* A comment that is repeated counts once, as it does when pprof merges files. */
    AUTO_FREE bool *seen = memory_new(string_count(&tables->profile->strings), sizeof *seen);
    for (size_t i = 0; i < tables->file->n_comment; i++) {
        string_id comment;
        if (!get_string(tables, tables->file->comment[i], &comment))
            return false;
        if (!seen[comment] && !comment_read(profile_text(tables->profile, comment), tables->profile,
                                            &tables->reading->facts, tables->error))
            return false;
        seen[comment] = true;
    }
    tables->reading->own_metrics = tables->profile->metrics.count;
    comments_finish(tables->profile, &tables->reading->facts);
    return true;
}

/* One at a time, since unpacked they are many times as large. */
static bool read_each(struct tables *tables, unsigned field, const ProtobufCMessageDescriptor *type,
                      bool (*read_one)(struct tables *, const void *))
{
    bool ok = true;
    for (struct cursor entries = held_entries(tables->held, field); ok && entries.left;) {
        ProtobufCMessage *message = pprof_unpack(type, take_entry(&entries), tables->error);
        ok = message && read_one(tables, message);
        protobuf_c_message_free_unpacked(message, NULL);
    }
    return ok;
}

static bool read_all(struct tables *tables)
{
    const Pprof__Profile *file = tables->file;
    tables->profile->wall_start_ns = (uint64_t)MAX(file->time_nanos, 0);
    tables->profile->duration_ns = (uint64_t)MAX(file->duration_nanos, 0);
    return read_strings(tables) && read_metrics(tables) &&
           read_each(tables, FIELD_MAPPING, &pprof__mapping__descriptor, read_mapping) &&
           read_each(tables, FIELD_FUNCTION, &pprof__function__descriptor, read_function) &&
           read_each(tables, FIELD_LOCATION, &pprof__location__descriptor, read_location) &&
           read_comments(tables);
}

bool pprof_read_tables(struct pprof_reading *reading, const struct held_fields *held, struct error *error)
{
    const struct bytes packed = {held->of[0].items, held->of[0].count};
    ProtobufCMessage *message = pprof_unpack(&pprof__profile__descriptor, packed, error);
    if (!message)
        return false;
    struct tables tables = {reading, reading->profile, held, (const Pprof__Profile *)message, .error = error};
    const bool ok = read_all(&tables);
    table_free(&tables.mappings);
    table_free(&tables.functions);
    vector_free(&tables.modules);
    table_free(&tables.names);
    protobuf_c_message_free_unpacked(message, NULL);
    return ok;
}
