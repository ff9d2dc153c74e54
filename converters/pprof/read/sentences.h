/* The warnings of perfconv 0.1.0, whose archives hold them as finished sentences. These can no longer change.
 */
#pragma once

#include "findings/finding.h"

/* Adds the findings that the sentence states, or else quotes it. */
void sentence_parse(const char *sentence, struct findings *found);
