#include "profile/field_names.h"

#include "base/text.h"
#include "profile/labels.h"

bool field_name_is_taken(const char *name)
{
    static const char *const taken[] = {"function", "symbol", "line",   "srcline", "file",   "srcfile",
                                        "module",   "dso",    "thread", "cpu",     "cgroup", DATA_LABEL};
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        if (text_equal(name, taken[i]))
            return true;
    return label_key_is_of_thread(name);
}

const char *field_name_of_key(const char *key)
{
    return text_starts_with(key, FIELD_PREFIX) ? key + strlen(FIELD_PREFIX) : key;
}
