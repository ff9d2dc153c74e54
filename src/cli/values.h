/* The arguments of options. Each error says what was expected, and leaves it to the caller to name the
 * option. */
#pragma once

#include "base/error.h"
#include "profile/labels.h"

MUST_CHECK bool parse_count(const char *text, uint64_t most, uint64_t *count, struct error *error);
MUST_CHECK bool parse_percent(const char *text, double most, double *percent, struct error *error);
MUST_CHECK bool parse_duration(const char *text, uint64_t *duration_ns, struct error *error);
MUST_CHECK bool parse_time_range(const char *text, struct read_options *options, struct error *error);
MUST_CHECK bool check_regex(const char *text, struct error *error);

/* Appends numbers and ranges such as "1,4-6". */
MUST_CHECK bool parse_ids(const char *text, id_vector *ids, struct error *error);

/* Appends the items between commas, copied into the arena. */
void parse_names(const char *text, string_vector *names, struct arena *arena);

/* Appends KEY=VALUE, with the key copied into the arena. */
MUST_CHECK bool parse_label(const char *text, label_pairs *labels, struct arena *arena, struct error *error);

/* The position of `text` in a list such as "a|b|c". */
MUST_CHECK bool parse_choice(const char *text, const char *choices, unsigned *position, struct error *error);
