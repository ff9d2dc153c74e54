/* Counts the stacks that are not whole, and tells the user why and what would cure it. */
#pragma once

#include "resolve/stacks/builder.h"

/* A zeroed one is empty. */
struct stack_faults {
    uint64_t samples;
    uint64_t short_chains, short_copies;
    uint64_t copy_bytes;  /* the size of the copies that were too short */
    u64_vector broken_in; /* by module */
    bool any_unwound;
    uint64_t injected, unproven;
};

void stack_faults_count(struct stack_faults *faults, const struct built_stack *built,
                        const struct sample_record *sample);

/* Fills in the profile's quality. `arch` is the recording's name for its processor. */
void stack_faults_report(const struct stack_faults *faults, const char *arch, struct profile *profile);
void stack_faults_free(struct stack_faults *faults);
