#include "profile/merge.h"

#include "base/file.h"
#include "base/text.h"
#include "profile/import.h"

/* What a module of an earlier input is known by. */
struct module_alias {
    string_id name;
    module_id module;
};

/* What a function of an earlier input is known by, whatever its linker name and the folder of its source. */
struct function_alias {
    string_id name, file_name;
    uint32_t start_line;
    function_id function;
};

struct merge {
    struct profile *into;
    const struct profile *from;
    bool as_base;
    struct importer importer;
    /* Each by an id of `from`: the id in `into`. */
    uint32_t *metrics, *modules, *functions, *locations, *stacks, *threads, *totals;
};

static string_id copy_string(struct merge *merge, string_id id)
{
    return profile_string(merge->into, profile_text(merge->from, id));
}

static metric_id find_metric(const struct profile *profile, const char *name, bool is_base)
{
    for (metric_id id = 0; id < profile->metrics.count; id++) {
        const struct metric *metric = &profile->metrics.items[id];
        if (metric->is_base == is_base && text_equal(profile_text(profile, metric->name), name))
            return id;
    }
    return NO_ID;
}

/* The caller frees it. */
static char *list_metrics(const struct profile *profile)
{
    char_vector list = {0};
    vector_each (metric, &profile->metrics)
        if (!metric->is_base)
            text_append(&list, "%s%s", list.count ? ", " : "", profile_text(profile, metric->name));
    return list.items ? list.items : string_format("nothing");
}

static bool check_metrics(const struct merge *merge, struct error *error)
{
    const char *verb = merge->as_base ? "compared with" : "added to";
    bool shares_one = false;
    vector_each (metric, &merge->from->metrics) {
        if (merge->as_base && metric->is_base)
            return FAIL(error, "it is itself a comparison, and cannot be the base of another");
        const char *name = profile_text(merge->from, metric->name);
        const metric_id match = find_metric(merge->into, name, false);
        if (match == NO_ID)
            continue;
        const char *unit = profile_text(merge->from, metric->unit);
        const char *other_unit = profile_text(merge->into, merge->into->metrics.items[match].unit);
        if (!text_equal(unit, other_unit))
            return FAIL(error, "%s in %s cannot be %s %s in %s", name, unit, verb, name, other_unit);
        shares_one = true;
    }
    if (shares_one)
        return true;
    AUTO_FREE char *theirs = list_metrics(merge->from);
    AUTO_FREE char *ours = list_metrics(merge->into);
    return FAIL(error, "%s cannot be %s %s: the profiles have no metric in common", theirs, verb, ours);
}

static metric_id merge_metric(struct merge *merge, struct metric metric)
{
    struct profile *into = merge->into;
    const char *name = profile_text(merge->from, metric.name);
    if (merge->as_base && find_metric(into, name, false) == NO_ID)
        return NO_ID;
    metric.is_base |= merge->as_base;
    const metric_id id = find_metric(into, name, metric.is_base);
    if (id != NO_ID) {
        struct metric *match = &into->metrics.items[id];
        match->counts_samples &= metric.counts_samples;
        match->group = metric.group ? match->group : 0;
        return id;
    }
    metric.name = copy_string(merge, metric.name);
    metric.event = copy_string(merge, metric.event);
    metric.unit = copy_string(merge, metric.unit);
    metric.group = metric.is_base ? metric.group : 0;
    vector_push(&into->metrics, metric);
    return (metric_id)into->metrics.count - 1;
}

static void merge_metrics(struct merge *merge)
{
    const size_t known = merge->into->metrics.count;
    for (metric_id id = 0; id < merge->from->metrics.count; id++)
        merge->metrics[id] = merge_metric(merge, merge->from->metrics.items[id]);
    for (metric_id id = 0; id < merge->into->metrics.count && !merge->as_base; id++) {
        const struct metric *metric = &merge->into->metrics.items[id];
        const char *name = profile_text(merge->into, metric->name);
        if (!metric->is_base && (id >= known || find_metric(merge->from, name, false) == NO_ID))
            quality_warn(&merge->into->quality, "%s is in only some of the inputs, and covers only those",
                         name);
    }
}

static string_id copy_base_name(struct merge *merge, string_id path)
{
    return profile_string(merge->into, path_base_name(profile_text(merge->into, path)));
}

static void merge_modules(struct merge *merge)
{
    struct profile *into = merge->into;
    TABLE(struct module_alias) aliases = {0};
    for (module_id id = 1; id < into->modules.count; id++) {
        const struct module_alias alias = {copy_base_name(merge, into->modules.items[id].path), id};
        table_intern(&aliases, &alias, sizeof alias.name);
    }
    vector_each (source, &merge->from->modules) {
        struct module module = *source;
        module.path = copy_string(merge, source->path);
        module.build_id = copy_string(merge, source->build_id);
        module.problem = copy_string(merge, source->problem);
        const string_id name = copy_base_name(merge, module.path);
        const uint32_t alias = table_find(&aliases, &name, sizeof name);
        const bool is_known =
            table_find(&into->modules, &module, KEY_THROUGH(struct module, build_id)) != NO_ID;
        const module_id id =
            is_known || alias >= aliases.count ? profile_module(into, module) : aliases.items[alias].module;
        if (!into->modules.items[id].problem)
            into->modules.items[id].problem = module.problem;
        merge->modules[source - merge->from->modules.items] = id;
    }
    table_free(&aliases);
}

static struct function_alias function_alias(struct merge *merge, struct function function, function_id id)
{
    return (struct function_alias){function.name, copy_base_name(merge, function.file), function.start_line,
                                   id};
}

static void merge_functions(struct merge *merge)
{
    struct profile *into = merge->into;
    const size_t key_size = KEY_THROUGH(struct function_alias, start_line);
    TABLE(struct function_alias) aliases = {0};
    for (function_id id = 0; id < into->functions.count; id++) {
        const struct function_alias alias = function_alias(merge, into->functions.items[id], id);
        table_intern(&aliases, &alias, key_size);
    }
    vector_each (source, &merge->from->functions) {
        struct function function = *source;
        function.name = copy_string(merge, source->name);
        function.system_name = copy_string(merge, source->system_name);
        function.file = copy_string(merge, source->file);
        const struct function_alias key = function_alias(merge, function, NO_ID);
        const uint32_t alias = table_find(&aliases, &key, key_size);
        const bool is_known = table_find(&into->functions, &function, sizeof function) != NO_ID;
        const function_id id = is_known || alias >= aliases.count ? profile_function(into, function)
                                                                  : aliases.items[alias].function;
        merge->functions[source - merge->from->functions.items] = id;
    }
    table_free(&aliases);
}

static void merge_stacks(struct merge *merge)
{
    const struct profile *from = merge->from;
    vector_each (source, &from->locations) {
        const struct frame *frames = location_frames(from, source);
        for (uint32_t i = 0; i < source->frame_count; i++)
            vector_push(&merge->importer.frames,
                        (struct frame){merge->functions[frames[i].function], frames[i].line});
        struct location key = *source;
        key.module = merge->modules[source->module];
        merge->locations[source - merge->from->locations.items] = import_location(&merge->importer, key);
    }
    merge->stacks[EMPTY_STACK] = EMPTY_STACK;
    for (stack_id id = 1; id < from->stacks.count; id++) {
        const struct stack source = from->stacks.items[id];
        merge->stacks[id] =
            profile_stack(merge->into, merge->stacks[source.parent], merge->locations[source.location]);
    }
}

static void merge_totals(struct merge *merge)
{
    vector_each (source, &merge->from->threads) {
        struct thread thread = *source;
        thread.comm = copy_string(merge, source->comm);
        thread.process_name = copy_string(merge, source->process_name);
        merge->threads[source - merge->from->threads.items] = profile_thread(merge->into, thread);
    }
    vector_each (source, &merge->from->totals) {
        struct total total = *source;
        total.thread = merge->threads[source->thread];
        total.stack = merge->stacks[source->stack];
        total.metric = merge->metrics[source->metric];
        merge->totals[source - merge->from->totals.items] =
            total.metric == NO_ID ? NO_ID : profile_add(merge->into, total);
    }
}

static bool has_times(const struct profile *profile)
{
    return profile->samples.count || profile->calls.count;
}

static void merge_times(struct merge *merge)
{
    struct profile *into = merge->into;
    if (has_times(into) != has_times(merge->from) && merge->from->totals.count)
        quality_warn(&into->quality, "only some of the inputs have times, and a timeline shows only those; "
                                     "write archives with --timestamps");
    vector_each (sample, &merge->from->samples) {
        vector_push(&into->samples, *sample);
        vector_last(&into->samples)->total = merge->totals[sample->total];
    }
    vector_each (call, &merge->from->calls) {
        vector_push(&into->calls, *call);
        vector_last(&into->calls)->thread = merge->threads[call->thread];
        vector_last(&into->calls)->stack = merge->stacks[call->stack];
    }
    vector_each (loss, &merge->from->losses) {
        vector_push(&into->losses, *loss);
        vector_last(&into->losses)->thread = merge->threads[loss->thread];
    }
}

/* As in pprof, durations add up. The first input that names a host, and so on, speaks for all. */
static void merge_description(struct merge *merge)
{
    struct profile *into = merge->into;
    const struct profile *from = merge->from;
    into->host = into->host ? into->host : copy_string(merge, from->host);
    into->command_line = into->command_line ? into->command_line : copy_string(merge, from->command_line);
    into->perf_version = into->perf_version ? into->perf_version : copy_string(merge, from->perf_version);
    if (from->wall_start_ns && (!into->wall_start_ns || from->wall_start_ns < into->wall_start_ns))
        into->wall_start_ns = from->wall_start_ns;
    into->duration_ns = weight_add(into->duration_ns, from->duration_ns);
    quality_merge(&into->quality, &from->quality);
}

static void merge_init(struct merge *merge)
{
    merge->importer.profile = merge->into;
    merge->metrics = memory_new(merge->from->metrics.count, sizeof(uint32_t));
    merge->modules = memory_new(merge->from->modules.count, sizeof(uint32_t));
    merge->functions = memory_new(merge->from->functions.count, sizeof(uint32_t));
    merge->locations = memory_new(merge->from->locations.count, sizeof(uint32_t));
    merge->stacks = memory_new(merge->from->stacks.count, sizeof(uint32_t));
    merge->threads = memory_new(merge->from->threads.count, sizeof(uint32_t));
    merge->totals = memory_new(merge->from->totals.count, sizeof(uint32_t));
}

static void merge_deinit(struct merge *merge)
{
    import_finish(&merge->importer);
    free(merge->metrics);
    free(merge->modules);
    free(merge->functions);
    free(merge->locations);
    free(merge->stacks);
    free(merge->threads);
    free(merge->totals);
}

static bool merge_run(struct merge *merge, struct error *error)
{
    if (!check_metrics(merge, error))
        return false;
    merge_init(merge);
    merge_metrics(merge);
    merge_modules(merge);
    merge_functions(merge);
    merge_stacks(merge);
    merge_totals(merge);
    if (merge->as_base) {
        vector_each (warning, &merge->from->quality.warnings)
            quality_warn(&merge->into->quality, "in the base: %s", *warning);
    } else {
        merge_times(merge);
        merge_description(merge);
    }
    merge_deinit(merge);
    return true;
}

bool profile_merge(struct profile *into, const struct profile *from, struct error *error)
{
    return merge_run(&(struct merge){.into = into, .from = from}, error);
}

bool profile_merge_base(struct profile *into, const struct profile *base, struct error *error)
{
    return merge_run(&(struct merge){.into = into, .from = base, .as_base = true}, error);
}
