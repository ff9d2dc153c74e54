#include "terminal/sought.h"

#include "base/pattern.h"
#include "base/text.h"

void sought_clear(struct sought *sought)
{
    if (sought->is_expression)
        regfree(&sought->expression);
    free(sought->text);
    *sought = (struct sought){0};
}

void sought_set(struct sought *sought, const char *text)
{
    sought_clear(sought);
    sought->text = string_copy(text, strlen(text));
    sought->is_expression = pattern_compile(&sought->expression, text, &sought->fault);
}

bool sought_matches(const struct sought *sought, const char *name)
{
    return sought->text && (strstr(name, sought->text) ||
                            (sought->is_expression && pattern_matches(&sought->expression, name)));
}
