#include "pipeline/gates.h"

#include <inttypes.h>

#include "views/compare.h"

void gates_check(const struct gates *gates, struct summary *summary)
{
    const struct quality *quality = &summary->profile->quality;
    struct quality *failures = &summary->failed_gates;
    if (gates->strict && quality->incomplete)
        quality_warn(failures, "--strict: the recording is cut short or damaged");
    if (gates->strict && quality->lost)
        quality_warn(failures, "--strict: the recording lost %" PRIu64 " samples or records", quality->lost);
    const double named_percent = coverage_percent(&summary->coverage);
    if (named_percent < gates->min_symbolized_percent)
        quality_warn(failures, "--min-symbolized: %.2f%% of the weight has a name, which is less than %g%%",
                     named_percent, gates->min_symbolized_percent);
    if (gates->fail_above_percent >= 0 &&
        compare_gate(summary->profile, &summary->view, gates->fail_above_percent, failures))
        quality_warn(&summary->notes, "no function grew by more than %g%% of the base",
                     gates->fail_above_percent);
}
