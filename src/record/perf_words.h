/* The user's own options for perf record, read as perf reads them. */
#pragma once

#include "base/arena.h"
#include "record/request.h"

/* Appends a word so that options can be found: -ga as -g and -a, and an abbreviation written out. */
void perf_words_add(string_vector *words, const char *word, struct arena *arena);

/* The word that gives an option, or NULL. `letter` is 0 for an option that has none. */
const char *perf_words_find(const string_vector *words, char letter, const char *name);

/* The value that the word at this place gives to the option, be it joined to it or after it; or NULL. */
const char *perf_words_value_at(const string_vector *words, size_t at, char letter, const char *name);

/* Fails on one that would keep perf from recording what was asked, as one stream to us. */
MUST_CHECK bool perf_words_check(const struct record_request *request, struct error *error);
