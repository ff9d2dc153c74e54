/* Findings by what they are about, which the table of codes says. */
#pragma once

#include "findings/finding.h"

enum finding_topic finding_topic(enum finding_code code);

static inline bool finding_is_of_files(enum finding_code code)
{
    return finding_topic(code) == ABOUT_FILES;
}

static inline bool finding_is_of_stacks(enum finding_code code)
{
    return finding_topic(code) >= ABOUT_ODD_STACKS;
}

/* These two leave out the findings of a base profile. */
uint64_t findings_sum(const struct findings *findings, enum finding_topic topic);
bool findings_have_damage(const struct findings *findings);
