#include "views/identity/lasting_names.h"

#include <ctype.h>

#include "base/text.h"

#define DIGITS "0123456789"

static void cut(char *from, const char *to)
{
    memmove(from, to, strlen(to) + 1);
}

/* py-spy writes "load (app.py:10)", and rbspy "load - app.rb:10", or formerly "load - app.rb line 10". */
static void cut_line(char *name)
{
    char *end = strchr(name, '\0');
    const bool is_bracketed = end > name && end[-1] == ')';
    char *digits = end -= is_bracketed;
    while (digits > name && isdigit((unsigned char)digits[-1]))
        digits--;
    const char *place = strstr(name, is_bracketed ? " (" : " - ");
    if (digits == end || !place || place > digits)
        return;
    const size_t word = strlen(" line ");
    if (digits[-1] == ':')
        cut(digits - 1, end);
    else if ((size_t)(digits - place) > word && text_starts_with(digits - word, " line "))
        cut(digits - word, end);
}

/* Java has "lambda$main$0" and "Main$$Lambda$14", Kotlin "main$lambda$0" or "main$lambda-0", Scala
 * "$anonfun$main$1". */
static void cut_lambda_numbers(char *name)
{
    static const char *const marks[] = {"lambda$", "$lambda", "$$Lambda", "$anonfun$"};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        char *from = strstr(name, marks[i]), *to = from;
        if (!from)
            continue;
        for (const char *end = from + strcspn(from, ".(/ :"); from < end;) {
            const size_t digits = *from == '$' || *from == '-' ? strspn(from + 1, DIGITS) : 0;
            if (digits)
                from += 1 + digits;
            else
                *to++ = *from++;
        }
        cut(to, from);
    }
}

char *name_without_numbering(const char *name)
{
    if (!strpbrk(name, "$ "))
        return NULL;
    char *lasting = string_copy(name, strlen(name));
    cut_line(lasting);
    cut_lambda_numbers(lasting);
    if (!text_equal(lasting, name))
        return lasting;
    free(lasting);
    return NULL;
}
