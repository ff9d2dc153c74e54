/* The warnings that share a screen with the report, which they must not push off it. */
#pragma once

#include "findings/finding.h"

/* Loss, damage and a failed command are told whatever room there is. */
bool finding_is_alarm(enum finding_code code);

/*
 * Appends a sentence for each alarm. Of the warnings that touch a tenth of the profile, it appends the first,
 * and any that a runtime's functions lack names. One more sentence counts the rest.
 */
void findings_fold(const struct findings *findings, string_vector *sentences, struct arena *arena);
