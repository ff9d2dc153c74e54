#include "profile/labels.h"

#include <inttypes.h>

#include "base/text.h"

int labels_compare(const struct profile *profile, const struct label *a, const struct label *b)
{
    int order = strcmp(profile_text(profile, a->key), profile_text(profile, b->key));
    order = order ? order : strcmp(profile_text(profile, a->text), profile_text(profile, b->text));
    order = order ? order : COMPARE(a->number, b->number);
    return order ? order : strcmp(profile_text(profile, a->unit), profile_text(profile, b->unit));
}

static int compare_in_profile(const void *a, const void *b, void *profile)
{
    return labels_compare(profile, a, b);
}

label_set labels_intern(struct profile *profile, label_vector *labels)
{
    vector_sort_with(labels, compare_in_profile, profile);
    label_set set = NO_LABELS;
    for (; labels->count; labels->count--) {
        struct label *label = vector_last(labels);
        label->rest = set;
        set = table_intern(&profile->labels, label, sizeof *label) + 1;
    }
    return set;
}

label_set labels_with(struct profile *profile, label_set set, struct label_pair added)
{
    AUTO_FREE label_vector labels = {0};
    vector_push(&labels, (struct label){.key = profile_string(profile, added.key),
                                        .text = profile_string(profile, added.value)});
    labels_each (label, profile, set)
        if (label->key != labels.items[0].key)
            vector_push(&labels, *label);
    return labels_intern(profile, &labels);
}

bool label_key_is_of_thread(const char *key)
{
    return text_is_any(key, TEXTS("pid", "tid", "comm", "process"));
}

void owner_values(const struct profile *profile, struct owner owner, const char *key, string_vector *values,
                  struct arena *arena)
{
    const struct thread *thread = &profile->threads.items[owner.thread];
    const int32_t id = text_equal(key, "pid") ? thread->pid : text_equal(key, "tid") ? thread->tid : -1;
    const string_id name = text_equal(key, "comm")      ? thread->comm
                           : text_equal(key, "process") ? thread->process_name
                                                        : 0;
    if (id != -1 || name)
        vector_push(values, name ? profile_text(profile, name) : arena_format(arena, "%d", id));
    labels_each (label, profile, owner.labels)
        if (text_equal(profile_text(profile, label->key), key))
            vector_push(values, label->text ? profile_text(profile, label->text)
                                            : arena_format(arena, "%" PRId64, label->number));
}
