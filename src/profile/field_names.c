#include "profile/field_names.h"

#include "base/text.h"
#include "profile/labels.h"

bool field_name_is_taken(const char *name)
{
    return label_key_is_of_thread(name) ||
           text_is_any(name, TEXTS("function", "symbol", "line", "srcline", "file", "srcfile", "module",
                                   "dso", "thread", "cpu", "cgroup", DATA_LABEL));
}

const char *field_name_of_key(const char *key)
{
    return text_starts_with(key, FIELD_PREFIX) ? key + strlen(FIELD_PREFIX) : key;
}
