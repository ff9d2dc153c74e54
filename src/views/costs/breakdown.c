#include "views/costs/breakdown.h"

#include "base/text.h"
#include "profile/labels.h"

enum { LABELS_LISTED = 12 };

bool breakdown_add_key(struct breakdown *breakdown, const char *key, struct error *error)
{
    const struct {
        const char *key, *in_perf;
        bool *field;
    } of_frames[] = {{"function", "symbol", &breakdown->by_function},
                     {"line", "srcline", &breakdown->by_line},
                     {"file", "srcfile", &breakdown->by_file},
                     {"module", "dso", &breakdown->by_module}};
    for (size_t i = 0; i < COUNT_OF(of_frames); i++)
        if (text_equal(key, of_frames[i].key) || text_equal(key, of_frames[i].in_perf))
            return *of_frames[i].field = true;
    vector_each (known, &breakdown->thread_keys)
        if (text_equal(*known, key))
            return true;
    if (!*key || breakdown->thread_keys.count == BREAKDOWN_MOST_THREAD_KEYS)
        return FAIL(error,
                    "expected function, line, file, module, or up to %d of comm, process, thread and labels",
                    BREAKDOWN_MOST_THREAD_KEYS);
    vector_push(&breakdown->thread_keys, key);
    return true;
}

bool breakdown_check(const struct breakdown *breakdown, const struct profile *profile, struct error *error)
{
    AUTO(string_table_free) struct string_table labels = {0};
    vector_each (label, &profile->labels)
        string_intern(&labels, profile_text(profile, label->key));
    AUTO_FREE char_vector list = {0};
    text_append(&list, "function, line, file, module, comm, process, thread");
    for (string_id id = 1; id < MIN(string_count(&labels), LABELS_LISTED + 1); id++)
        text_append(&list, ", %s", string_text(&labels, id));
    bool ok = true;
    vector_each (key, &breakdown->thread_keys)
        if (ok && !label_key_is_of_thread(*key) && !text_equal(*key, "thread") && !string_find(&labels, *key))
            ok = FAIL(error, "--by %s: no sample has that label; the keys are %s", *key, list.items);
    return ok;
}
