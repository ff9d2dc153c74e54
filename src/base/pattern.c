#include "base/pattern.h"

#include "base/text.h"

bool pattern_compile(regex_t *pattern, const char *text, struct error *error)
{
    const int status = regcomp(pattern, text, REG_EXTENDED | REG_NOSUB);
    shortage_check();
    if (status && error)
        regerror(status, pattern, error->message, sizeof error->message);
    return status == 0;
}

bool pattern_matches(const regex_t *pattern, const char *text)
{
    const int status = regexec(pattern, text, 0, NULL, 0);
    shortage_check();
    return status == 0;
}

const char *pattern_of_name(const char *name, struct arena *arena)
{
    AUTO_FREE char_vector text = {0};
    text_append(&text, "^");
    for (; *name; name++)
        text_append(&text, "%s%c", strchr(".[\\()*+?{|^$", *name) ? "\\" : "", *name);
    return arena_format(arena, "%s$", text.items);
}
