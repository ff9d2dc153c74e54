#include "trace/intel_pt/faults.h"

#include <inttypes.h>

#include "base/text.h"

enum { MOST_MODULES_NAMED = 4 };

void pt_faults_count_missing(struct pt_faults *faults, module_id module)
{
    vector_extend(&faults->missing_in, (size_t)module + 1);
    faults->missing_in.items[module]++;
}

static int compare_most_missed_first(const void *a, const void *b, void *counts)
{
    const module_id left = *(const module_id *)a, right = *(const module_id *)b;
    const int by_count = COMPARE(((uint64_t *)counts)[right], ((uint64_t *)counts)[left]);
    return by_count ? by_count : COMPARE(left, right);
}

static void describe_missing(const struct pt_faults *faults, struct modules *modules, char_vector *text)
{
    id_vector missed = {0};
    for (module_id module = 0; module < faults->missing_in.count; module++)
        if (faults->missing_in.items[module])
            vector_push(&missed, module);
    vector_sort_with(&missed, compare_most_missed_first, faults->missing_in.items);
    text_append(text, "for lack of the code of");
    for (size_t i = 0; i < MIN(missed.count, MOST_MODULES_NAMED); i++) {
        const module_id module = missed.items[i];
        text_append(text, "%s %s", i ? "," : "",
                    module == NO_MODULE ? "unmapped addresses"
                    : modules->profile->modules.items[module].kind == MODULE_JIT
                        ? "a JIT compiler"
                        : module_name(modules->profile, module));
    }
    if (missed.count > MOST_MODULES_NAMED)
        text_append(text, " and %zu more", missed.count - MOST_MODULES_NAMED);
    text_append(text, "; pass the binaries that ran with --symfs or --binary-dir");
    vector_free(&missed);
}

void pt_faults_report(const struct pt_faults *faults, struct modules *modules)
{
    static const char *const causes[FAULT_KINDS] = {
        [FAULT_OVERFLOW] =
            "because the processor's buffer overflowed; trace less, as with cyc_thresh or mtc_period",
        [FAULT_GAP] = "because perf did not collect all of it; record with a larger -m,SIZE",
        [FAULT_DAMAGE] = "because of packets that are damaged, or too new for libipt",
        [FAULT_MISMATCH] = "because it does not fit the code; check that the binaries are those that ran",
        [FAULT_KERNEL] = "in the kernel, which rewrites its own code; record with -e intel_pt//u",
    };
    for (enum pt_fault fault = 0; fault < FAULT_KINDS; fault++) {
        const uint64_t count = faults->counts[fault];
        if (!count)
            continue;
        char_vector missing = {0};
        if (fault == FAULT_MISSING_CODE)
            describe_missing(faults, modules, &missing);
        quality_warn(&modules->profile->quality,
                     "%" PRIu64 " %s of the Intel PT trace could not be decoded %s", count,
                     count == 1 ? "stretch" : "stretches", missing.count ? missing.items : causes[fault]);
        vector_free(&missing);
    }
}

void pt_faults_free(struct pt_faults *faults)
{
    vector_free(&faults->missing_in);
}
