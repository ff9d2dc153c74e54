/* The one place where findings become words: each a sentence with the cause and the cure. */
#pragma once

#include "findings/finding.h"

/* The name by which programs and archives know a code. It never changes. */
const char *finding_code_name(enum finding_code code);

/* FINDING_NONE for a name that this version does not know. */
enum finding_code finding_code_named(const char *name);

/* "" for FINDING_NONE. */
const char *finding_sentence(const struct finding *finding, struct arena *arena);

/*
 * Appends a sentence for each finding that calls for a warning. Neighbours that differ only in the place that
 * they name share one.
 */
void findings_warnings(const struct findings *findings, string_vector *sentences, struct arena *arena);
