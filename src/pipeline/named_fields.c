#include "pipeline/named_fields.h"

#include "base/text.h"
#include "profile/field_names.h"
#include "profile/labels.h"
#include "views/metric_choice.h"

enum { EVENTS_LISTED = 4 };

static bool lists(const string_vector *keys, const char *key)
{
    vector_each (listed, keys)
        if (text_equal(*listed, key))
            return true;
    return false;
}

static void add_key(string_vector *keys, const char *key)
{
    if ((text_equal(key, DATA_LABEL) || !field_name_is_taken(key)) && !lists(keys, key))
        vector_push(keys, key);
}

void job_keep_field(struct job *job, const char *name, struct arena *arena)
{
    const bool is_label = text_equal(name, DATA_LABEL) || text_equal(name, "cgroup");
    const char *key =
        !is_label && field_name_is_taken(name) ? arena_format(arena, FIELD_PREFIX "%s", name) : name;
    if (!lists(&job->view.field_keys, key))
        vector_push(&job->view.field_keys, key);
}

static string_vector named_keys(const struct job *job)
{
    string_vector keys = {0};
    vector_each (key, &job->view.field_keys)
        add_key(&keys, *key);
    vector_each (key, &job->report.breakdown.thread_keys)
        add_key(&keys, *key);
    vector_each (pair, &job->filter.labels)
        add_key(&keys, pair->key);
    return keys;
}

void job_settle_fields(struct job *job)
{
    job->read.field_keys = named_keys(job);
    job->read.weight_field = job->view.weight_field;
}

bool job_wants_data(const struct job *job)
{
    return lists(&job->read.field_keys, DATA_LABEL);
}

/* NULL if no event has any. The caller frees it. */
static char *list_fields(const struct profile *profile, string_id only_event)
{
    char_vector list = {0};
    size_t count = 0;
    vector_each (event, &profile->events)
        if (event->fields && event->samples && (!only_event || event->name == only_event) &&
            count++ < EVENTS_LISTED)
            text_append(&list, "%s%s has %s", list.count ? "; " : "", profile_text(profile, event->name),
                        profile_text(profile, event->fields));
    if (count > EVENTS_LISTED)
        text_append(&list, "; and %zu more events have fields", count - EVENTS_LISTED);
    return list.items;
}

static bool has_label(const struct profile *profile, const char *key)
{
    const string_id wanted = string_find(&profile->strings, key);
    vector_each (label, &profile->labels)
        if (wanted && label->key == wanted)
            return true;
    return false;
}

static bool check_key(const struct job *job, const struct profile *profile, const char *key,
                      struct error *error)
{
    if (has_label(profile, key))
        return true;
    if (text_equal(key, DATA_LABEL))
        return FAIL(error,
                    "no sample says what data it touched; that takes the perf.data of perf record -d -e "
                    "page-faults or of perf mem record, or an archive written from it with --field data");
    AUTO_FREE char *fields = list_fields(profile, 0);
    if (fields)
        return FAIL(error, "no sample has the field or label %s; %s", key, fields);
    /* Where there are no fields, --by and --where list the labels. */
    return !lists(&job->view.field_keys, key) ||
           FAIL(error, "--field %s: no sample has it; fields are read from the perf.data of a tracepoint",
                key);
}

bool fields_check(const struct job *job, const struct profile *profile, struct error *error)
{
    AUTO_FREE string_vector keys = named_keys(job);
    bool ok = true;
    vector_each (key, &keys)
        ok = ok && check_key(job, profile, *key, error);
    return ok;
}

static bool is_weighed_by(const struct profile *profile, metric_id metric, const char *field)
{
    AUTO_FREE char *ending = string_format(WEIGHED_METRIC_SEPARATOR "%s", field_name_of_key(field));
    return text_ends_with(profile_text(profile, profile->metrics.items[metric].name), ending);
}

/* The first with one of the job's fields, for the others would show no value. NO_ID if there is none. */
static metric_id first_labelled_metric(const struct job *job, const struct profile *profile)
{
    AUTO_FREE string_vector keys = named_keys(job);
    metric_id first = NO_ID;
    vector_each (key, &keys) {
        const string_id wanted = text_equal(*key, STATE_LABEL) ? 0 : string_find(&profile->strings, *key);
        vector_each (total, &profile->totals)
            labels_each (label, profile, total->metric < first ? total->labels : NO_LABELS)
                first = wanted && label->key == wanted ? total->metric : first;
    }
    return first;
}

bool fields_choose_metric(const struct job *job, const struct profile *profile, metric_id *metric,
                          struct error *error)
{
    const char *field = job->view.weight_field;
    if (!metric_choose(profile, job->event, metric, error))
        return false;
    const metric_id labelled = field || job->event ? NO_ID : first_labelled_metric(job, profile);
    *metric = labelled == NO_ID ? *metric : labelled;
    if (!field || is_weighed_by(profile, *metric, field))
        return true;
    for (metric_id id = 0; id < profile->metrics.count && !job->event; id++) {
        if (is_weighed_by(profile, id, field) && profile_sum(profile, id).samples) {
            *metric = id;
            return true;
        }
    }
    const string_id event = profile->metrics.items[*metric].event;
    AUTO_FREE char *fields = list_fields(profile, job->event ? event : 0);
    if (fields)
        return FAIL(error, "--weight %s: expected period, samples or a field that is a number; %s", field,
                    fields);
    return FAIL(error,
                "--weight %s: expected period or samples, for %s has no fields; they are read from the "
                "perf.data of a tracepoint",
                field, profile_text(profile, event ? event : profile->metrics.items[*metric].name));
}
