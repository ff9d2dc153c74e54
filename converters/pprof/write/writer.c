/*
 * pprof's protobuf. The tables come before the samples, which lets our reader take the samples as a stream.
 * The period, which is never zero, comes last and shows that the file is whole.
 */
#include "base/text.h"
#include "converters/pprof/comments.h"
#include "converters/pprof/pprof_limits.h"
#include "converters/pprof/wire.h"
#include "converters/pprof/write/write_code.h"
#include "converters/pprof/write/write_samples.h"
#include "profile/copy.h"

struct pprof_file {
    const struct write_request *request;
    const struct profile *profile; /* of the tables and samples: the request's, joined with any base */
    struct output *output;
    uint64_t table_bytes;
    struct pprof_plan plan;
    struct findings_to_archive findings;
    struct task gathering;
    struct string_table strings; /* only those that the file uses */
    byte_vector packed, location, line;
};

static string_id file_string(struct pprof_file *file, string_id id)
{
    return string_intern_bytes(&file->strings, profile_text(file->profile, id),
                               string_length(&file->profile->strings, id));
}

static void write_packed(struct pprof_file *file)
{
    output_write(file->output, file->packed.items, file->packed.count);
    file->table_bytes += file->packed.count;
}

/* Profiles that are written end to end read as one, with all of their fields. */
static void write_part(struct pprof_file *file, Pprof__Profile part)
{
    part.base = (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(&pprof__profile__descriptor);
    file->packed.count = 0;
    message_append(&file->packed, &part.base);
    write_packed(file);
}

static Pprof__ValueType column_type(struct pprof_file *file, struct column column)
{
    const struct metric *metric = &file->profile->metrics.items[column.metric];
    const char *type_name = file->plan.type_names.items[column.metric];
    Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
    if (column.weight == WEIGHT_PERIOD) {
        type.type = string_intern(&file->strings, type_name);
        type.unit = file_string(file, metric->unit);
        return type;
    }
    AUTO_FREE char *name = string_format("%s_" SAMPLES_COLUMN, type_name);
    type.type =
        string_intern(&file->strings, column.metric == file->request->view.metric ? SAMPLES_COLUMN : name);
    type.unit = string_intern(&file->strings, "count");
    return type;
}

static int64_t mean_period(const struct profile *profile, metric_id metric)
{
    const struct total sum = profile_sum(profile, metric);
    return sum.samples && sum.weight > sum.samples ? (int64_t)(sum.weight / sum.samples) : 1;
}

static void write_header(struct pprof_file *file)
{
    const struct view *view = &file->request->view;
    vector_each (column, &file->plan.columns) {
        Pprof__ValueType type = column_type(file, *column), *types[] = {&type};
        write_part(file, (Pprof__Profile){.n_sample_type = 1, .sample_type = types});
    }
    Pprof__ValueType period_type = column_type(file, (struct column){view->metric, WEIGHT_PERIOD});
    const bool by_samples =
        view->weight == WEIGHT_SAMPLES && file->profile->metrics.items[view->metric].counts_samples;
    write_part(file, (Pprof__Profile){
                         .time_nanos = (int64_t)file->request->profile->wall_start_ns,
                         .duration_nanos = (int64_t)file->request->profile->duration_ns,
                         .period_type = &period_type,
                         .default_sample_type =
                             by_samples ? string_intern(&file->strings, SAMPLES_COLUMN) : period_type.type,
                     });
}

static void write_mapping(struct pprof_file *file, module_id id)
{
    const struct module *module = &file->profile->modules.items[id];
    Pprof__Mapping mapping = PPROF__MAPPING__INIT, *mappings[] = {&mapping};
    mapping.id = file->plan.modules.ids.items[id];
    mapping.memory_start = module->runtime_start;
    mapping.memory_limit = module->runtime_end;
    mapping.file_offset = module->file_offset;
    mapping.filename = file_string(file, module->path);
    mapping.build_id = file_string(file, module->build_id);
    /* Set even where we found no names, lest pprof take them from whatever file has that path by then. */
    mapping.has_functions = mapping.has_filenames = mapping.has_line_numbers = mapping.has_inline_frames =
        true;
    write_part(file, (Pprof__Profile){.n_mapping = 1, .mapping = mappings});
}

static void write_location(struct pprof_file *file, location_id id)
{
    const struct location *source = &file->profile->locations.items[id];
    const struct module *module = &file->profile->modules.items[source->module];
    const struct frame *frames = location_frames(file->profile, source);
    byte_vector *location = &file->location, *line = &file->line;
    location->count = file->packed.count = 0;
    number_append(location, LOCATION_FIELD_ID, file->plan.locations.ids.items[id]);
    number_append(location, LOCATION_FIELD_MAPPING, file->plan.modules.ids.items[source->module]);
    number_append(location, LOCATION_FIELD_ADDRESS,
                  source->offset - module->file_offset + module->runtime_start);
    for (uint32_t i = 0; i < source->frame_count; i++) {
        line->count = 0;
        number_append(line, LINE_FIELD_FUNCTION, file->plan.functions.ids.items[frames[i].function]);
        number_append(line, LINE_FIELD_NUMBER, frames[i].line);
        nested_append(location, LOCATION_FIELD_LINE, line);
    }
    number_append(location, LOCATION_FIELD_IS_FUNCTION, source->kind == LOCATION_FUNCTION);
    nested_append(&file->packed, FIELD_LOCATION, location);
    write_packed(file);
}

static void write_function(struct pprof_file *file, function_id id)
{
    const struct function *source = &file->profile->functions.items[id];
    Pprof__Function function = PPROF__FUNCTION__INIT, *functions[] = {&function};
    function.id = file->plan.functions.ids.items[id];
    function.name = file_string(file, source->name);
    if (source->system_name != source->name || !pprof_would_strip(profile_text(file->profile, source->name)))
        function.system_name = file_string(file, source->system_name);
    function.filename = file_string(file, source->file);
    function.start_line = source->start_line;
    function.perfconv_start_file = file_string(file, source->start_file);
    write_part(file, (Pprof__Profile){.n_function = 1, .function = functions});
}

static void write_comments(struct pprof_file *file)
{
    const struct profile *profile = file->request->profile;
    const bool has_times = file->request->timestamps && (profile->samples.count || profile->calls.count);
    struct comment_list list = {&file->strings};
    comments_write(&list, profile, has_times, file->profile, &file->plan);
    comments_write_runs(&list, profile, file->request->base.profile);
    if (file->request->embeds_code)
        write_code_comments(&list, file->request);
    task_wait(file->request->workers, &file->gathering);
    archived_findings_write(&list, &file->findings);
    write_part(file, (Pprof__Profile){.n_comment = list.ids.count, .comment = (int64_t *)list.ids.items});
    vector_free(&list.ids);
    arena_free(&list.arena);
}

static void write_strings(struct pprof_file *file)
{
    for (string_id id = 0; id < string_count(&file->strings); id++) {
        ProtobufCBinaryData text = {string_length(&file->strings, id),
                                    (uint8_t *)string_text(&file->strings, id)};
        write_part(file, (Pprof__Profile){.n_string_table = 1, .string_table = &text});
    }
}

/* A comparison is one profile to pprof, which knows the base's samples by a label. */
static struct profile *join_with_base(const struct profile *profile, const struct profile *base)
{
    AUTO_FREE bool *is_shared = memory_new(base->metrics.count, sizeof *is_shared);
    for (metric_id id = 0; id < base->metrics.count; id++)
        is_shared[id] = series_exists(series_in(profile, (struct series){base, id}));
    struct copier copier = {.importer.profile = profile_new()};
    copier_add(&copier, profile, &(struct copy_rules){0});
    copier_add(&copier, base,
               &(struct copy_rules){.keeps_metric = is_shared,
                                    .labels = {&(struct label_pair){BASE_LABEL, "true"}, 1}});
    return copier_finish(&copier);
}

static bool write_pprof(const struct write_request *request, struct output *output, struct error *error)
{
    if (request->view.metric >= request->profile->metrics.count)
        return FAIL(error, "a pprof file needs an event, and this profile has none");
    if (MAX(request->profile->metrics.count, request->profile->events.count) > MAX_METRICS)
        return FAIL(error, "the inputs' events exceed the limit of %d for a pprof file; merge fewer",
                    MAX_METRICS);
    struct profile *joined =
        request->base.profile ? join_with_base(request->profile, request->base.profile) : NULL;
    struct pprof_file file = {
        .request = request, .profile = joined ? joined : request->profile, .output = output};
    file.findings = (struct findings_to_archive){request->profile, request->base.profile};
    task_start(request->workers, &file.gathering, archived_findings_gather, &file.findings);
    const struct write_request content = {file.profile, request->view, .timestamps = request->timestamps};
    pprof_plan_init(&file.plan, &content);
    struct sample_writer *samples = sample_writer_new(&content, &file.plan, &file.strings);

    write_header(&file);
    vector_each (module, &file.plan.modules.order)
        write_mapping(&file, *module);
    vector_each (location, &file.plan.locations.order)
        write_location(&file, *location);
    vector_each (function, &file.plan.functions.order)
        write_function(&file, *function);
    write_comments(&file);
    write_strings(&file);
    sample_writer_run(samples, output);
    write_part(&file, (Pprof__Profile){.period = mean_period(request->profile, request->view.metric)});

    sample_writer_free(samples);
    pprof_plan_deinit(&file.plan);
    string_table_free(&file.strings);
    vector_free(&file.packed);
    vector_free(&file.location);
    vector_free(&file.line);
    profile_free(joined);
    return file.table_bytes >> 20 < MAX_HELD_MIB || FAIL(error,
                                                         "the locations and names exceed the limit of %d MiB "
                                                         "for a pprof file; keep fewer with --no-inline, "
                                                         "--pid or --comm, or merge fewer inputs",
                                                         MAX_HELD_MIB);
}

const struct writer pprof_writer = {
    .name = "pprof",
    .suffixes = {{".pb.gz", true}, {".pprof", true}, {".pb", false}, {".pgo", true}},
    .binary = true,
    .compares = true,
    .write = write_pprof,
};
