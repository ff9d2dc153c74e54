#include "resolve/fields/fields.h"

#include "base/text.h"
#include "profile/field_names.h"
#include "profile/labels.h"
#include "resolve/fields/data_map.h"
#include "resolve/fields/units.h"

struct wanted_field {
    const struct event_field *field; /* NULL: there is none */
    string_id key, unit;
    uint64_t unreadable, negative; /* samples */
};

/* What is taken from the samples of one event. */
struct event_plan {
    const struct tracepoint *tracepoint;
    struct wanted_field weight;
    VECTOR(struct wanted_field) labels;
};

struct event_fields {
    struct profile *profile;
    const struct recording_info *info;
    const struct read_options *options;
    VECTOR(struct event_plan) plans; /* by event */
    struct data_map *data;           /* NULL unless it is wanted */
    string_id data_key;
    label_vector labels; /* of the sample in hand */
    char_vector text;
};

struct event_fields *event_fields_new(struct machine *machine, const struct read_options *options)
{
    if (!options->field_keys.count && !options->weight_field)
        return NULL;
    struct event_fields *fields = memory_new(1, sizeof *fields);
    *fields = (struct event_fields){machine->modules->profile, recording_info(machine->modules->recording),
                                    options};
    vector_each (key, &options->field_keys)
        if (text_equal(*key, DATA_LABEL))
            fields->data = data_map_new(machine);
    fields->data_key = profile_string(fields->profile, DATA_LABEL);
    return fields;
}

void event_fields_note(struct event_fields *fields, const struct record *record)
{
    if (fields->data)
        data_map_apply(fields->data, record);
}

static struct wanted_field want(struct profile *profile, const struct event *event, const char *key,
                                const char *usual_unit)
{
    const struct event_field *field = tracepoint_field(event->tracepoint, field_name_of_key(key));
    if (!field)
        return (struct wanted_field){0};
    const char *unit = field_unit(event->name, field);
    return (struct wanted_field){field, profile_string(profile, key),
                                 profile_string(profile, unit ? unit : usual_unit)};
}

/* In a pipe, both an event and its format may come at any time. */
static struct event_plan *plan_for(struct event_fields *fields, uint32_t index)
{
    const struct event *event = &fields->info->events.items[index];
    vector_extend(&fields->plans, fields->info->events.count);
    struct event_plan *plan = &fields->plans.items[index];
    if (plan->tracepoint || !event->tracepoint)
        return plan;
    plan->tracepoint = event->tracepoint;
    vector_each (key, &fields->options->field_keys) {
        /* pprof drops a zero that has no unit, and takes a missing unit to be the key. */
        const struct wanted_field label = want(fields->profile, event, *key, *key);
        if (label.field && !text_equal(*key, DATA_LABEL))
            vector_push(&plan->labels, label);
    }
    if (fields->options->weight_field)
        plan->weight = want(fields->profile, event, fields->options->weight_field, "count");
    if (plan->weight.field && plan->weight.field->kind != FIELD_NUMBER)
        plan->weight.field = NULL;
    return plan;
}

static void add_label(struct event_fields *fields, struct wanted_field *wanted, struct cursor raw_data)
{
    const struct event_field *field = wanted->field;
    int64_t number;
    if (field->kind == FIELD_NUMBER && field_number(field, raw_data, &number) &&
        (number >= 0 || field->is_signed)) {
        vector_push(&fields->labels, (struct label){number, wanted->key, .unit = wanted->unit});
    } else if (field_text(field, raw_data, &fields->text)) {
        /* A label without a text is a number. */
        const string_id text =
            profile_string(fields->profile, fields->text.count ? fields->text.items : "[empty]");
        vector_push(&fields->labels, (struct label){.key = wanted->key, .text = text});
    } else {
        wanted->unreadable++;
    }
}

static uint64_t weigh(struct wanted_field *wanted, struct cursor raw_data, uint64_t occurrences)
{
    int64_t number;
    if (!field_number(wanted->field, raw_data, &number)) {
        wanted->unreadable++;
        return 0;
    }
    wanted->negative += number < 0;
    uint64_t weight;
    return __builtin_mul_overflow((uint64_t)MAX(number, 0), occurrences, &weight) ? INT64_MAX
                                                                                  : MIN(weight, INT64_MAX);
}

void event_fields_apply(struct event_fields *fields, struct taken_sample *sample)
{
    const struct record *record = sample->record;
    struct event_plan *plan = plan_for(fields, record->event);
    struct cursor raw_data = record->sample.raw_data;
    if (!plan->tracepoint || !tracepoint_wrote(plan->tracepoint, raw_data))
        cursor_fail(&raw_data);
    if (plan->weight.field)
        sample->weight =
            weigh(&plan->weight, raw_data,
                  fields->info->events.items[record->event].samples_every_hit ? 1 : sample->weight);
    vector_each (wanted, &plan->labels)
        add_label(fields, wanted, raw_data);
    if (fields->data && record->sample.data_addr)
        vector_push(&fields->labels,
                    (struct label){.key = fields->data_key, .text = data_map_name(fields->data, record)});
    if (!fields->labels.count)
        return;
    labels_each (label, fields->profile, sample->labels)
        vector_push(&fields->labels, *label);
    sample->labels = labels_intern(fields->profile, &fields->labels);
}

static void report(struct profile *profile, const char *event, const struct wanted_field *wanted)
{
    struct finding finding = {event, profile_text(profile, wanted->key), .code = FINDING_FIELD_UNREADABLE,
                              .count = wanted->unreadable};
    if (finding.count)
        findings_add(&profile->findings, finding);
    finding.code = FINDING_NEGATIVE_WEIGHTS;
    finding.count = wanted->negative;
    if (finding.count)
        findings_add(&profile->findings, finding);
}

/* Under a name of its own, it is never added to or compared with a count of the event. */
static void rename_metric(struct profile *profile, struct metric *metric, const struct wanted_field *weight)
{
    AUTO_FREE char_vector name = {0};
    text_append(&name, "%s", profile_text(profile, metric->name));
    do
        text_append(&name, WEIGHED_METRIC_SEPARATOR "%s", weight->field->name);
    while (profile_find_metric(profile, name.items) != NO_ID);
    metric->name = profile_string(profile, name.items);
    metric->unit = weight->unit;
}

static string_id list_fields(struct event_fields *fields, const struct tracepoint *tracepoint)
{
    fields->text.count = 0;
    vector_each (field, &tracepoint->fields)
        text_append(&fields->text, "%s%s%s", fields->text.count ? ", " : "",
                    field_name_is_taken(field->name) ? FIELD_PREFIX : "", field->name);
    return fields->text.count ? profile_string(fields->profile, fields->text.items) : 0;
}

void event_fields_finish(struct event_fields *fields, const struct metrics *metrics)
{
    struct profile *profile = fields->profile;
    for (uint32_t index = 0; index < metrics->events.count; index++) {
        struct event_plan *plan = plan_for(fields, index);
        const char *event = fields->info->events.items[index].name;
        const metric_id metric = metrics->events.items[index].metric;
        if (plan->tracepoint)
            profile->events.items[index].fields = list_fields(fields, plan->tracepoint);
        if (plan->weight.field && metric != NO_ID)
            rename_metric(profile, &profile->metrics.items[metric], &plan->weight);
        report(profile, event, &plan->weight);
        vector_each (wanted, &plan->labels)
            if (!plan->weight.field || wanted->key != plan->weight.key)
                report(profile, event, wanted);
        vector_free(&plan->labels);
    }
    data_map_free(fields->data);
    vector_free(&fields->plans);
    vector_free(&fields->labels);
    vector_free(&fields->text);
    free(fields);
}
