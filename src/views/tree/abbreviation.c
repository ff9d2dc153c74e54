#include "views/tree/abbreviation.h"

#include <ctype.h>

#include "base/text.h"

/* In bytes. Short parameters tell overloads apart at little cost. */
enum { LONGEST_KEPT_LIST = 12 };

static const char OPENING[] = "<([{", CLOSING[] = ">)]}";

static bool is_in_word(char character)
{
    return isalnum((unsigned char)character) || character == '_' || (unsigned char)character > 127;
}

/* The bracket that closes the one at `at`, or the end of the text. Anything else closes itself. */
static const char *closing_of(const char *at)
{
    const char *kind = *at ? strchr(OPENING, *at) : NULL;
    for (size_t depth = 0; kind && *at; at++) {
        depth += *at == *kind;
        if (*at == CLOSING[kind - OPENING] && !(*at == '>' && at[-1] == '-') && --depth == 0)
            break;
    }
    return at;
}

/* Brackets also make names of their own: "(anonymous namespace)", Java's "<init>", Python's "<module>". */
static bool holds_arguments(const char *name, const char *open, const char *close)
{
    const bool follows_name = open > name && (is_in_word(open[-1]) || strchr(">)", open[-1]));
    if (*open == '<')
        return follows_name || open + 1 + strspn(open + 1, "abcdefghijklmnopqrstuvwxyz") != close;
    return *open != '{' && follows_name && close - open > LONGEST_KEPT_LIST + 1;
}

static char *without_arguments(const char *name)
{
    char_vector text = {0};
    const char *at = name;
    for (; *at && !text_starts_with(at, "operator<"); at++) {
        const char *close = closing_of(at);
        if (!*close)
            break;
        if (close > at && holds_arguments(name, at, close))
            text_append(&text, "%c…%c", *at, *close);
        else
            vector_append(&text, at, (size_t)(close + 1 - at));
        at = close;
    }
    text_append(&text, "%s", at);
    return text.items;
}

/* The next character that is outside brackets. */
static const char *step(const char *at)
{
    const char *close = closing_of(at);
    return *close ? close + 1 : close;
}

/* A return type may come before the name, and a file after it. The name has the parameters, or else scopes.
 */
static const char *find_name(const char *text)
{
    const char *word = text, *with_scope = NULL;
    for (const char *at = text; *at; at = step(at)) {
        if ((*at == '(' && at > word) || text_starts_with(at, "::operator") ||
            text_starts_with(word, "operator "))
            return word;
        if (!with_scope && text_starts_with(at, "::"))
            with_scope = word;
        if (*at == ' ')
            word = at + 1;
    }
    return with_scope ? with_scope : text;
}

/* A closure, or a part that the compiler split off, says nothing without the function that it is in. */
static bool stands_alone(const char *part)
{
    static const char *const dependent[] = {"operator()", "func", "gowrap", "deferwrap",
                                            "cold",       "part", "isra",   "constprop",
                                            "lto_priv",   "llvm", "so"};
    for (size_t i = 0; i < COUNT_OF(dependent); i++)
        if (text_starts_with(part, dependent[i])) {
            const char *rest = part + strlen(dependent[i]);
            if (!is_in_word(rest[strspn(rest, "0123456789")]))
                return false;
        }
    return *part == '~' || (is_in_word(*part) && !isdigit((unsigned char)*part));
}

static const char *find_method(const char *text)
{
    const char *name = find_name(text), *method = name;
    for (const char *at = name; *at && *at != ' '; at = step(at)) {
        const bool is_scope = text_starts_with(at, "::");
        /* Python's "py::method:file". */
        if (*at == ':' && !is_scope && method > name)
            break;
        at += is_scope;
        if ((is_scope || *at == '.') && stands_alone(at + 1))
            method = at + 1;
    }
    return method;
}

struct abbreviation abbreviate(const char *name)
{
    char *scoped = without_arguments(name);
    return (struct abbreviation){scoped, find_method(scoped)};
}

char *abbreviate_to_fit(const char *name, size_t columns)
{
    if (text_columns(name) <= columns)
        return string_format("%s", name);
    const struct abbreviation forms = abbreviate(name);
    const size_t method = (size_t)(forms.unscoped - forms.scoped), dots = MIN(columns, strlen("..."));
    AUTO_FREE char *text = forms.scoped;
    /* Three dots take the same bytes, and every terminal has them. */
    for (char *at = text; (at = strstr(at, "…"));)
        memset(at, '.', strlen("…"));
    const size_t width = text_columns(text), of_method = text_columns(text + method);
    if (width <= columns)
        return string_format("%s", text);
    if (of_method + dots < columns) {
        const char *kept = text + text_fit(text, width + dots - columns);
        /* A wide character may straddle the cut. */
        kept += text_columns(kept) + dots > columns ? text_fit(kept, 2) : 0;
        return string_format("...%s", kept);
    }
    if (of_method <= columns)
        return string_format("%s", text + method);
    return string_format("%.*s%.*s", (int)text_fit(text + method, columns - dots), text + method, (int)dots,
                         "...");
}
