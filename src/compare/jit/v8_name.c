#include "compare/jit/v8_name.h"

#include <ctype.h>

#include "base/text.h"

#define TIER_MARKS "~^+*'"

static string_id intern_part(struct string_table *strings, const char *start, const char *end)
{
    AUTO_FREE char *part = string_copy(start, (size_t)(end - start));
    return string_intern(strings, part);
}

/* Takes ":NUMBER" off the end. */
static uint32_t take_number(const char *start, const char **end)
{
    const char *digits = *end;
    while (digits > start && isdigit((unsigned char)digits[-1]))
        digits--;
    if (digits == *end || digits == start || digits[-1] != ':')
        return 0;
    *end = digits - 1;
    return (uint32_t)strtoul(digits, NULL, 10);
}

/* Both a function's name and a path may hold spaces. */
static const char *space_before_path(const char *text)
{
    const char *space = *text == ' ' ? text : strstr(text, " /");
    space = space ? space : strstr(text, " file:");
    return space ? space : strrchr(text, ' ');
}

bool v8_name_parse(const char *text, struct string_table *strings, struct v8_name *name)
{
    /* Up to Node 18, the word also told how the function came to be compiled. */
    static const struct {
        const char *prefix, *kind;
    } kinds[] = {{"JS:", "JS"},         {"LazyCompile:", "JS"},
                 {"Function:", "JS"},   {"InterpretedFunction:", "JS"},
                 {"Script:", "Script"}, {"Eval:", "Eval"}};
    size_t i = 0;
    while (i < COUNT_OF(kinds) && !text_starts_with(text, kinds[i].prefix))
        i++;
    if (i == COUNT_OF(kinds))
        return false;
    text += strlen(kinds[i].prefix);
    text += strspn(text, TIER_MARKS);
    const char *space = space_before_path(text), *end = strchr(text, '\0');
    if (!space)
        return false;
    *name = (struct v8_name){string_intern(strings, kinds[i].kind), intern_part(strings, text, space)};
    const uint32_t last = take_number(space, &end), before = take_number(space, &end);
    name->line = before ? before : last;
    name->column = before ? last : 0;
    name->path = intern_part(strings, space + 1, end);
    return true;
}
