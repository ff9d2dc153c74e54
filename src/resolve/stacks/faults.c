#include "resolve/stacks/faults.h"

#include <inttypes.h>

#include "base/text.h"

enum { MODULES_LISTED = 3, LARGEST_STACK_COPY = 65528 };

void stack_faults_count(struct stack_faults *faults, const struct built_stack *built,
                        const struct sample_record *sample)
{
    faults->samples++;
    faults->any_unwound |= built->was_unwound;
    faults->injected += built->leaf == LEAF_INJECTED;
    faults->unproven += built->leaf == LEAF_UNPROVEN;
    faults->short_chains += built->truncation == TRUNCATED_CHAIN;
    if (built->truncation == TRUNCATED_COPY) {
        faults->short_copies++;
        faults->copy_bytes = MAX(faults->copy_bytes, sample->stack_capacity);
    }
    if (built->is_broken) {
        vector_extend(&faults->broken_in, (size_t)built->broken_in + 1);
        faults->broken_in.items[built->broken_in]++;
    }
}

/* Such as "12 stacks (0.3%)"; the caller frees it. */
static char *some_stacks(const struct stack_faults *faults, uint64_t count)
{
    return string_format("%" PRIu64 " stack%s (%.1f%%)", count, count == 1 ? "" : "s",
                         100.0 * (double)count / (double)faults->samples);
}

static void report_truncated(const struct stack_faults *faults, struct quality *quality)
{
    quality->truncated_stacks = faults->short_chains + faults->short_copies;
    if (faults->short_chains) {
        AUTO_FREE char *stacks = some_stacks(faults, faults->short_chains);
        quality_warn(quality,
                     "%s truncated at the kernel's depth limit; raise it with sysctl "
                     "kernel.perf_event_max_stack=1024, and record with --call-graph fp,1024",
                     stacks);
    }
    if (faults->short_copies) {
        AUTO_FREE char *stacks = some_stacks(faults, faults->short_copies);
        /* The kernel trims the largest copies a little, so that the sample fits a record. */
        const bool can_grow = faults->copy_bytes < LARGEST_STACK_COPY - 2048;
        AUTO_FREE char *cure =
            can_grow
                ? string_format("record with --call-graph dwarf,%" PRIu64,
                                MIN(4 * faults->copy_bytes, LARGEST_STACK_COPY))
                : string_format(
                      "it can be no larger, so build with frame pointers and record with --call-graph fp");
        quality_warn(quality, "%s truncated where the %" PRIu64 "-byte copy of the stack ends; %s", stacks,
                     faults->copy_bytes, cure);
    }
}

static int compare_breaks(const void *a, const void *b, void *counts)
{
    const module_id left = *(const module_id *)a, right = *(const module_id *)b;
    const uint64_t *broken_in = counts;
    return broken_in[left] != broken_in[right] ? COMPARE(broken_in[right], broken_in[left])
                                               : COMPARE(left, right);
}

static void report_broken(const struct stack_faults *faults, struct profile *profile)
{
    id_vector culprits = {0};
    for (module_id module = 0; module < faults->broken_in.count; module++) {
        profile->quality.broken_stacks += faults->broken_in.items[module];
        if (faults->broken_in.items[module])
            vector_push(&culprits, module);
    }
    if (!culprits.count)
        return;
    vector_sort_with(&culprits, compare_breaks, faults->broken_in.items);
    char_vector list = {0};
    for (size_t i = 0; i < MIN(culprits.count, MODULES_LISTED); i++) {
        const module_id module = culprits.items[i];
        text_append(&list, "%s%s (%" PRIu64 ")", i ? ", " : "",
                    module == NO_MODULE ? "unmapped code" : module_name(profile, module),
                    faults->broken_in.items[module]);
    }
    AUTO_FREE char *stacks = some_stacks(faults, profile->quality.broken_stacks);
    quality_warn(&profile->quality, "%s broken off in %s%s; %s", stacks, list.items,
                 culprits.count > MODULES_LISTED ? " and others" : "",
                 faults->any_unwound
                     ? "unwinding needs the files that ran, with their unwind tables: see --binary-dir"
                     : "build that code with -fno-omit-frame-pointer, or record with --call-graph dwarf");
    vector_free(&list);
    vector_free(&culprits);
}

void stack_faults_report(const struct stack_faults *faults, const char *arch, struct profile *profile)
{
    report_truncated(faults, &profile->quality);
    report_broken(faults, profile);
    profile->quality.leaf_callers_injected = faults->injected;
    profile->quality.leaf_callers_unproven = faults->unproven;
    if (faults->unproven) {
        const struct arch *known = arch_by_name(arch);
        AUTO_FREE char *stacks = some_stacks(faults, faults->unproven);
        quality_warn(&profile->quality,
                     "%s may lack the caller of a frameless leaf, which could not be proved; record with "
                     "%s--call-graph dwarf",
                     stacks, known && known->link_register != NO_REGISTER ? "--user-regs=lr or " : "");
    }
}

void stack_faults_free(struct stack_faults *faults)
{
    vector_free(&faults->broken_in);
}
