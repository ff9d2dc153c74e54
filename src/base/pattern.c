#include "base/pattern.h"

#include "base/memory.h"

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
