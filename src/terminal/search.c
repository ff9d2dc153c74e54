#include "terminal/search.h"

#include "base/pattern.h"
#include "base/text.h"

void search_clear(struct search *search)
{
    if (search->is_expression)
        regfree(&search->expression);
    free(search->text);
    *search = (struct search){0};
}

void search_set(struct search *search, const char *text)
{
    search_clear(search);
    search->text = string_copy(text, strlen(text));
    search->is_expression = pattern_compile(&search->expression, text, &search->fault);
}

bool search_matches(const struct search *search, const char *name)
{
    return search->text && (strstr(name, search->text) ||
                            (search->is_expression && pattern_matches(&search->expression, name)));
}
