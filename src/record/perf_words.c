#include "record/perf_words.h"

#include "base/text.h"

/* The rest of the word, or else the next word, is the value of these. */
#define LETTERS_WITH_VALUE "CDFGcejkmoprtu"
#define LETTERS_WITH_OPTIONAL_VALUE "ISz"

static const struct known_option {
    char letter;
    const char *name;
    const char *instead; /* NULL: the user may give it */
} known_options[] = {
    {'o', "--output", "its own -o"},
    {0, "--switch-output", "its own -o"},
    {0, "--threads", "its own -o"},
    {0, "--dry-run", "its own -v"},
    {0, "--control", "its own --duration"},
    {'p', "--pid", "its own --pid"},
    {'t', "--tid", "its own --pid and --tid"},
    {'u', "--uid", "its own --pid and --all-cpus"},
    {'a', "--all-cpus", "its own --all-cpus"},
    {'C', "--cpu"},
    {'D', "--delay"},
    {'e', "--event"},
    {'F', "--freq"},
    {'c', "--count"},
    {'g', "--call-graph"},
    {'m', "--mmap-pages"},
    {'k', "--clockid"},
    {0, "--no-clockid"},
    {'z', "--compression-level"},
};

static bool awaits_value(const char *word)
{
    return word[0] == '-' && word[1] && !word[2] && strchr(LETTERS_WITH_VALUE, word[1]);
}

/* Only perf knows which of its long options take one. */
static bool may_await_value(const char *word)
{
    return awaits_value(word) || (text_starts_with(word, "--") && !strchr(word, '='));
}

static const char *written_out(const char *word, struct arena *arena)
{
    const size_t length = strcspn(word, "=");
    const char *name = NULL;
    size_t matches = 0;
    for (size_t i = 0; i < COUNT_OF(known_options); i++) {
        if (strncmp(known_options[i].name, word, length) == 0) {
            name = known_options[i].name;
            matches++;
        }
    }
    return arena_format(arena, "%s%s", matches == 1 ? name : "", matches == 1 ? word + length : word);
}

void perf_words_add(string_vector *words, const char *word, struct arena *arena)
{
    if (word[0] != '-' || !word[1] || (words->count && awaits_value(*vector_last(words)))) {
        vector_push(words, arena_string(arena, word));
    } else if (word[1] == '-') {
        vector_push(words, written_out(word, arena));
    } else {
        for (const char *rest = word + 1; *rest;) {
            const size_t length =
                strchr(LETTERS_WITH_VALUE LETTERS_WITH_OPTIONAL_VALUE, *rest) ? strlen(rest) : 1;
            vector_push(words, arena_format(arena, "-%.*s", (int)length, rest));
            rest += length;
        }
    }
}

/* What follows the option in this word, or NULL if the word is another. */
static const char *after_option(const char *word, char letter, const char *name)
{
    const size_t length = strlen(name);
    if (word[0] == '-' && letter && word[1] == letter)
        return word + 2;
    return text_starts_with(word, name) && (!word[length] || word[length] == '=')
               ? word + length + (word[length] == '=')
               : NULL;
}

const char *perf_words_find(const string_vector *words, char letter, const char *name)
{
    vector_each (word, words)
        if (after_option(*word, letter, name))
            return *word;
    return NULL;
}

const char *perf_words_value_at(const string_vector *words, size_t at, char letter, const char *name)
{
    const char *before = at ? after_option(words->items[at - 1], letter, name) : NULL;
    const char *joined = after_option(words->items[at], letter, name);
    return before && !*before ? words->items[at] : joined && *joined ? joined : NULL;
}

bool perf_words_check(const struct record_request *request, struct error *error)
{
    const string_vector *words = &request->perf_words;
    for (const struct known_option *option = known_options; option->instead; option++) {
        const char *word = perf_words_find(words, option->letter, option->name);
        if (word)
            return FAIL(error, "%s is for perfconv to choose; see %s", word, option->instead);
    }
    /* perf drops it for a process, in silence. */
    if (!request->all_cpus && perf_words_find(words, 'C', "--cpu"))
        return FAIL(error, "-C needs --all-cpus; to see a program on some CPUs, use perfconv's own --cpu");
    for (size_t at = 0; at < words->count; at++) {
        const char *word = words->items[at], *delay = perf_words_value_at(words, at, 'D', "--delay");
        if (delay && *delay == '-')
            return FAIL(error, "-D %s waits for an order that nobody can give; give it milliseconds", delay);
        if (text_equal(word, "--") || (word[0] != '-' && !(at && may_await_value(words->items[at - 1]))))
            return FAIL(error, "perf would take '%s' for the command to run, as it belongs to no option",
                        word);
    }
    return true;
}
