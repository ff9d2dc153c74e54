#include "binary/demangle/short.h"

#include "base/text.h"

static bool is_identifier_byte(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || (byte >= '0' && byte <= '9') ||
           byte == '_' || (byte & 0x80);
}

/* The length of the identifier at `text`, with its symbol if it is an operator; 0 if there is none. */
static size_t word_length(const char *text)
{
    /* Only those that could be taken for brackets, longest first. */
    static const char *const operators[] = {"<=>", "<<=", ">>=", "->*", "<<", ">>",
                                            "<=",  ">=",  "->",  "()",  "<",  ">"};
    size_t length = 0;
    while (is_identifier_byte(text[length]))
        length++;
    if (length != strlen("operator") || !text_starts_with(text, "operator"))
        return length;
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (text_starts_with(text + length, operators[i]))
            return length + strlen(operators[i]);
    return length + strspn(text + length, "+-*/%^&|~!=,[]");
}

/* The length of an arrow, or of a comparison or shift as the demangler prints it: "(a)<(b)". */
static size_t false_bracket_length(const char *text)
{
    static const char *const spellings[] = {"->", ")<(", ")<=(", ")<<(", ")>=(", ")>>("};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (text_starts_with(text, spellings[i]))
            return strlen(spellings[i]);
    return 0;
}

/* What follows the arguments that open with '<' or '(' at `at`; NULL if they never close. */
static const char *skip_arguments(const char *at)
{
    size_t angles = 0, parentheses = 0;
    do {
        const size_t length = MAX(word_length(at), false_bracket_length(at));
        if (length) {
            at += length;
            continue;
        }
        if (*at == '\0' || (*at == ')' && parentheses == 0))
            return NULL;
        if (*at == '(' || *at == ')')
            parentheses += *at == '(' ? 1 : -1;
        else if (parentheses == 0 && (*at == '<' || *at == '>'))
            angles += *at == '<' ? 1 : -1;
        at++;
    } while (angles || parentheses);
    return at;
}

/* Where the arguments open, given the end of the word that they would belong to; NULL if it has none. */
static const char *arguments_after(const char *end, bool has_turbofish)
{
    if (*end == '<')
        return end;
    if (text_starts_with(end, "!(") || (end[-1] == '<' && text_starts_with(end, " <")))
        return end + 1; /* D's f!(T), and operator< <T> */
    return has_turbofish && text_starts_with(end, "::<") ? end + 2 : NULL;
}

/* What follows the type arguments of Go that open at `at`, as in "main.Map[go.shape.int]"; else `at`. */
static const char *skip_go_arguments(const char *name, const char *at)
{
    const size_t before = (size_t)(at - name);
    if (*at != '[' || at[1] == ']' || !memchr(name, '.', before) || strcspn(name, " :<") < before)
        return at;
    size_t depth = 0;
    for (const char *end = at; *end; end++) {
        depth += *end == '[';
        if (*end == ']' && --depth == 0)
            return end + 1;
    }
    return at;
}

char *name_without_templates(const char *name, bool has_turbofish)
{
    char *result = memory_new(strlen(name) + 1, 1), *out = result;
    for (const char *at = name; *at;) {
        const size_t length = word_length(at);
        const bool takes_arguments = length || *at == ']'; /* f[abi:cxx11]<T> */
        out = mempcpy(out, at, MAX(length, 1));
        at += MAX(length, 1);
        at = length ? skip_go_arguments(name, at) : at;
        const char *arguments = takes_arguments ? arguments_after(at, has_turbofish) : NULL;
        if (arguments && !(at = skip_arguments(arguments)))
            return memcpy(result, name, strlen(name) + 1);
    }
    return result;
}

/* What follows the qualifiers of a function that is the scope of a name, as in " const::x"; else NULL. */
static const char *scope_after_parameters(const char *at)
{
    static const char *const qualifiers[] = {" const", " volatile", " restrict", " &&", " &"};
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
        at += text_starts_with(at, qualifiers[i]) ? strlen(qualifiers[i]) : 0;
    return text_starts_with(at, "::") ? at : NULL;
}

void name_drop_outer_parameters(char *name)
{
    const char *closing = strchr(name, ')');
    while (closing && !scope_after_parameters(closing + 1))
        closing = strchr(closing + 1, ')');
    if (!closing)
        return;
    /* NULL for one that follows no name, as in "(anonymous namespace)". */
    AUTO_FREE VECTOR(char *) openings = {0};
    char *out = name;
    bool follows_name = false;
    for (const char *at = name; *at;) {
        const size_t length = word_length(at);
        char *opening = *at == ')' && openings.count ? openings.items[--openings.count] : NULL;
        const char *scope = opening ? scope_after_parameters(at + 1) : NULL;
        if (scope) {
            out = opening;
            at = scope;
            continue;
        }
        if (*at == '(')
            vector_push(&openings, follows_name ? out : NULL);
        follows_name = length || *at == '>' || *at == ']';
        memmove(out, at, MAX(length, 1));
        out += MAX(length, 1);
        at += MAX(length, 1);
    }
    *out = '\0';
}
