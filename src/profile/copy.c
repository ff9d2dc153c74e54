#include "profile/copy.h"

#include "base/text.h"
#include "io/file.h"
#include "profile/activity.h"
#include "profile/carried_code.h"
#include "profile/runs.h"

struct copying {
    struct copier *copier;
    struct profile *into;
    const struct profile *from;
    const struct copy_rules *rules;
    /* Each by an id of `from`: the id in `into`, or NO_ID. */
    uint32_t *metrics, *modules, *functions, *locations, *stacks, *threads, *totals, *label_sets;
    process_table strangers; /* by pid: what is added to its count of reuse */
};

static bool keeps(const bool *rule, uint32_t id)
{
    return !rule || rule[id];
}

static string_id copy_string(const struct copying *copying, string_id id)
{
    return string_intern(&copying->into->strings, profile_text(copying->from, id));
}

static string_id base_name(struct profile *profile, string_id path)
{
    return path ? profile_string(profile, path_base_name(profile_text(profile, path))) : 0;
}

static struct alias module_alias(struct profile *profile, const struct module *module, module_id id)
{
    return (struct alias){base_name(profile, module->path), module->build_id, .id = id};
}

/* With the linker's name, which alone tells overloads apart. */
static struct alias function_alias(struct profile *profile, const struct function *function, function_id id)
{
    return (struct alias){
        base_name(profile, function->file),       function->name,       function->system_name,
        base_name(profile, function->start_file), function->start_line, id};
}

static void learn_aliases(struct copier *copier)
{
    struct profile *profile = copier->importer.profile;
    for (size_t *id = &copier->modules_known; *id < profile->modules.count; ++*id) {
        const struct alias alias = module_alias(profile, &profile->modules.items[*id], (module_id)*id);
        if (profile->modules.items[*id].build_id)
            table_intern(&copier->modules, &alias, KEY_THROUGH(struct alias, start_line));
    }
    for (size_t *id = &copier->functions_known; *id < profile->functions.count; ++*id) {
        const struct alias alias = function_alias(profile, &profile->functions.items[*id], (function_id)*id);
        table_intern(&copier->functions, &alias, KEY_THROUGH(struct alias, start_line));
    }
}

static uint32_t find_alias(const alias_table *aliases, struct alias alias)
{
    const uint32_t at = table_find(aliases, &alias, KEY_THROUGH(struct alias, start_line));
    return at == NO_ID ? NO_ID : aliases->items[at].id;
}

static metric_id copy_metric(struct copying *copying, struct metric metric)
{
    const metric_id id = profile_find_metric(copying->into, profile_text(copying->from, metric.name));
    if (id != NO_ID)
        return id;
    metric.name = copy_string(copying, metric.name);
    metric.event = copy_string(copying, metric.event);
    metric.unit = copy_string(copying, metric.unit);
    vector_push(&copying->into->metrics, metric);
    return (metric_id)copying->into->metrics.count - 1;
}

static module_id copy_module(struct copying *copying, const struct module *source)
{
    struct profile *into = copying->into;
    struct module module = *source;
    module.path = copy_string(copying, source->path);
    module.build_id = copy_string(copying, source->build_id);
    module.problem = (struct finding){0};
    module_id id = table_find(&into->modules, &module, KEY_THROUGH(struct module, variant));
    id = id != NO_ID ? id : find_alias(&copying->copier->modules, module_alias(into, &module, NO_ID));
    id = id != NO_ID ? id : profile_module(into, module);
    /* Without ids, only the size of the code shows two builds. */
    struct module *kept = &into->modules.items[id];
    kept->may_mix_builds |= source->may_mix_builds || (!kept->build_id && kept->kind != MODULE_JIT &&
                                                       kept->runtime_end - kept->runtime_start !=
                                                           source->runtime_end - source->runtime_start);
    if (!kept->problem.code)
        profile_explain_module(into, id, source->problem);
    return id;
}

static function_id copy_function(struct copying *copying, function_id source)
{
    function_id *id = &copying->functions[source];
    if (*id != NO_ID)
        return *id;
    struct profile *into = copying->into;
    struct function function = copying->from->functions.items[source];
    function.name = copy_string(copying, function.name);
    function.system_name = copy_string(copying, function.system_name);
    function.file = copy_string(copying, function.file);
    function.start_file = copy_string(copying, function.start_file);
    if (copying->rules->rename)
        function = copying->rules->rename(copying->rules->context, into, function);
    *id = table_find(&into->functions, &function, sizeof function);
    *id =
        *id != NO_ID ? *id : find_alias(&copying->copier->functions, function_alias(into, &function, NO_ID));
    return *id = *id != NO_ID ? *id : profile_function(into, function);
}

static location_id copy_location(struct copying *copying, location_id source)
{
    if (copying->locations[source] != NO_ID)
        return copying->locations[source];
    struct importer *importer = &copying->copier->importer;
    struct location location = copying->from->locations.items[source];
    const struct frame *frames = location_frames(copying->from, &location);
    for (uint32_t i = copying->rules->drops_inlines ? location.frame_count - 1 : 0; i < location.frame_count;
         i++)
        if (keeps(copying->rules->keeps_frame, location.first_frame + i))
            vector_push(&importer->frames,
                        (struct frame){copy_function(copying, frames[i].function), frames[i].line});
    location.module = copying->modules[location.module];
    return copying->locations[source] = import_location(importer, location);
}

static bool keeps_any_frame(const struct copying *copying, location_id id)
{
    const struct location *location = &copying->from->locations.items[id];
    for (uint32_t i = 0; i < location->frame_count; i++)
        if (keeps(copying->rules->keeps_frame, location->first_frame + i))
            return true;
    return false;
}

static bool is_replaced(const struct copying *copying, const struct label *label)
{
    vector_each (pair, &copying->rules->labels)
        if (text_equal(pair->key, profile_text(copying->from, label->key)))
            return true;
    return false;
}

static label_set copy_labels(struct copying *copying, label_set source)
{
    if (copying->label_sets[source] != NO_ID)
        return copying->label_sets[source];
    AUTO_FREE label_vector labels = {0};
    const uint32_t first_run = copying->rules->first_run;
    int64_t run = 1;
    labels_each (label, copying->from, source) {
        const bool is_run = label_is_run(copying->from, label);
        if (is_run && first_run)
            run = copying->from->runs > 1 ? label->number : run;
        else if (is_run || !is_replaced(copying, label))
            vector_push(&labels,
                        (struct label){label->number, copy_string(copying, label->key),
                                       copy_string(copying, label->text), copy_string(copying, label->unit)});
    }
    if (first_run)
        vector_push(&labels, (struct label){first_run + run - 1, profile_string(copying->into, RUN_LABEL)});
    vector_each (pair, &copying->rules->labels)
        if (pair->value)
            vector_push(&labels, (struct label){.key = profile_string(copying->into, pair->key),
                                                .text = profile_string(copying->into, pair->value)});
    copying->label_sets[source] = labels_intern(copying->into, &labels);
    return copying->label_sets[source];
}

/* On a timeline, an input's process is an earlier input's of that pid only if they share a name. */
static uint32_t settle_pid_reuse(const struct copying *copying, struct thread thread)
{
    const uint32_t at = table_find(&copying->strangers, &thread.pid, sizeof thread.pid);
    return thread.pid_reuse + (at == NO_ID ? 0 : copying->strangers.items[at].pid_reuse);
}

static void learn_processes(struct copier *copier)
{
    const struct profile *profile = copier->importer.profile;
    for (size_t *id = &copier->threads_known; *id < profile->threads.count; ++*id) {
        const struct thread *thread = &profile->threads.items[*id];
        const struct known_process process = {thread->pid, thread->process_name, thread->pid_reuse};
        table_intern(&copier->processes_by_name, &process, KEY_THROUGH(struct known_process, name));
        const uint32_t at = table_intern(&copier->latest_processes, &process, sizeof process.pid);
        uint32_t *latest = &copier->latest_processes.items[at].pid_reuse;
        *latest = MAX(*latest, thread->pid_reuse);
    }
}

static void find_strangers(struct copying *copying)
{
    learn_processes(copying->copier);
    const process_table names = copying->copier->processes_by_name,
                        latest = copying->copier->latest_processes;
    for (int pass = 0; pass < 2; pass++) {
        vector_each (thread, &copying->from->threads) {
            struct known_process process = {thread->pid, copy_string(copying, thread->process_name)};
            const uint32_t same = table_find(&names, &process, KEY_THROUGH(struct known_process, name));
            const uint32_t other = table_find(&latest, &process, sizeof process.pid);
            if (thread->pid <= 0 || (pass == 0 ? same : other) == NO_ID)
                continue;
            process.pid_reuse =
                pass == 0 ? names.items[same].pid_reuse - MIN(names.items[same].pid_reuse, thread->pid_reuse)
                          : latest.items[other].pid_reuse + 1;
            table_intern(&copying->strangers, &process, sizeof process.pid);
        }
    }
}

static thread_id copy_thread(struct copying *copying, thread_id source)
{
    if (copying->threads[source] != NO_ID)
        return copying->threads[source];
    struct thread thread = copying->from->threads.items[source];
    thread.comm = copy_string(copying, thread.comm);
    thread.process_name = copy_string(copying, thread.process_name);
    thread.pid_reuse = settle_pid_reuse(copying, thread);
    return copying->threads[source] = profile_thread(copying->into, thread);
}

static bool keeps_owner(const struct copying *copying, thread_id thread, label_set labels)
{
    const struct copy_rules *rules = copying->rules;
    return !rules->keeps_owner || rules->keeps_owner(rules->context, (struct owner){thread, labels});
}

static bool keeps_call(const struct copying *copying, const struct call *call)
{
    return keeps(copying->rules->keeps_stack, call->stack) &&
           keeps_owner(copying, call->thread, call->labels);
}

static bool keeps_total(const struct copying *copying, const struct total *total)
{
    return keeps(copying->rules->keeps_stack, total->stack) && copying->metrics[total->metric] != NO_ID &&
           (total->samples || total->weight) && keeps_owner(copying, total->thread, total->labels);
}

static void copy_stacks(struct copying *copying)
{
    const struct profile *from = copying->from;
    AUTO_FREE bool *is_reached = memory_new(from->stacks.count, sizeof *is_reached);
    vector_each (total, &from->totals)
        is_reached[total->stack] |= keeps_total(copying, total);
    vector_each (call, &from->calls)
        is_reached[call->stack] |= keeps_call(copying, call);
    for (stack_id id = (stack_id)from->stacks.count - 1; id > EMPTY_STACK; id--)
        is_reached[from->stacks.items[id].parent] |= is_reached[id];

    copying->stacks[EMPTY_STACK] = EMPTY_STACK;
    for (stack_id id = EMPTY_STACK + 1; id < from->stacks.count; id++) {
        const struct stack stack = from->stacks.items[id];
        if (!is_reached[id])
            continue;
        const stack_id parent = copying->stacks[stack.parent];
        const bool stays = keeps_any_frame(copying, stack.location) &&
                           (parent != EMPTY_STACK || keeps(copying->rules->may_be_root, stack.location));
        copying->stacks[id] =
            stays ? profile_stack(copying->into, parent, copy_location(copying, stack.location)) : parent;
    }
}

static stack_id hidden_stack(struct copying *copying)
{
    return profile_stack(
        copying->into, EMPTY_STACK,
        import_location(&copying->copier->importer, (struct location){.kind = LOCATION_HIDDEN}));
}

static void copy_totals(struct copying *copying)
{
    for (total_id id = 0; id < copying->from->totals.count; id++) {
        struct total total = copying->from->totals.items[id];
        if (!keeps_total(copying, &total))
            continue;
        total.thread = copy_thread(copying, total.thread);
        total.labels = copy_labels(copying, total.labels);
        total.stack = copying->stacks[total.stack] == EMPTY_STACK && total.stack != EMPTY_STACK
                          ? hidden_stack(copying)
                          : copying->stacks[total.stack];
        total.metric = copying->metrics[total.metric];
        copying->totals[id] = profile_add(copying->into, total);
    }
}

static void copy_times(struct copying *copying)
{
    struct profile *into = copying->into;
    activity_add_all(&into->activity, &copying->from->activity, copying->totals);
    vector_each (sample, &copying->from->samples) {
        if (copying->totals[sample->total] != NO_ID) {
            vector_push(&into->samples, *sample);
            vector_last(&into->samples)->total = copying->totals[sample->total];
        }
    }
    vector_each (call, &copying->from->calls) {
        if (keeps_call(copying, call) &&
            copying->stacks[call->stack] !=
                copying->stacks[copying->from->stacks.items[call->stack].parent]) {
            vector_push(&into->calls, *call);
            vector_last(&into->calls)->thread = copy_thread(copying, call->thread);
            vector_last(&into->calls)->labels = copy_labels(copying, call->labels);
            vector_last(&into->calls)->stack = copying->stacks[call->stack];
        }
    }
    vector_each (loss, &copying->from->losses) {
        if (keeps_owner(copying, loss->thread, loss->labels)) {
            vector_push(&into->losses, *loss);
            vector_last(&into->losses)->thread = copy_thread(copying, loss->thread);
            vector_last(&into->losses)->labels = copy_labels(copying, loss->labels);
        }
    }
}

/* They belong to no stack, so they cannot follow a choice among stacks. */
static void copy_passages(struct copying *copying)
{
    const struct profile *from = copying->from;
    for (size_t i = 0; from->passages.count && i < from->totals.count; i++)
        if (!keeps(copying->rules->keeps_stack, from->totals.items[i].stack))
            return;
    vector_each (source, &from->passages) {
        struct passage passage = *source;
        passage.metric = copying->metrics[source->metric];
        if (passage.metric == NO_ID || !keeps_owner(copying, source->thread, source->labels))
            continue;
        passage.module = copying->modules[source->module];
        passage.thread = copy_thread(copying, source->thread);
        passage.labels = copy_labels(copying, source->labels);
        profile_add_passage(copying->into, passage);
    }
}

void copier_add(struct copier *copier, const struct profile *from, const struct copy_rules *rules)
{
    AUTO_FREE uint32_t *metrics = no_ids(from->metrics.count), *modules = no_ids(from->modules.count);
    AUTO_FREE uint32_t *functions = no_ids(from->functions.count), *locations = no_ids(from->locations.count);
    AUTO_FREE uint32_t *stacks = no_ids(from->stacks.count), *threads = no_ids(from->threads.count);
    AUTO_FREE uint32_t *totals = no_ids(from->totals.count), *label_sets = no_ids(from->labels.count + 1);
    struct copying copying = {copier,
                              copier->importer.profile,
                              from,
                              rules,
                              .metrics = metrics,
                              .modules = modules,
                              .functions = functions,
                              .locations = locations,
                              .stacks = stacks,
                              .threads = threads,
                              .totals = totals,
                              .label_sets = label_sets};
    learn_aliases(copier);
    if (from->samples.count || from->calls.count)
        find_strangers(&copying);
    for (metric_id id = 0; id < from->metrics.count; id++)
        if (keeps(rules->keeps_metric, id))
            metrics[id] = copy_metric(&copying, from->metrics.items[id]);
    for (module_id id = 0; id < from->modules.count; id++)
        modules[id] = copy_module(&copying, &from->modules.items[id]);
    copy_stacks(&copying);
    copy_totals(&copying);
    copy_times(&copying);
    copy_passages(&copying);
    vector_each (routine, &from->carried)
        carried_code_add(copying.into,
                         (struct carried_routine){routine->offset, modules[routine->module],
                                                  copy_string(&copying, routine->text), routine->size});
    table_free(&copying.strangers);
    vector_each (source, &from->findings) {
        struct finding finding = *source;
        finding.module = modules[source->module];
        findings_add(&copying.into->findings, finding);
    }
}

struct profile *copier_finish(struct copier *copier)
{
    import_finish(&copier->importer);
    table_free(&copier->modules);
    table_free(&copier->functions);
    table_free(&copier->processes_by_name);
    table_free(&copier->latest_processes);
    profile_shrink(copier->importer.profile);
    return copier->importer.profile;
}
