#include "cli/record_findings.h"

void record_findings_add(const struct record_request *request, const struct record_result *result,
                         struct outcome *outcome)
{
    if (outcome->profile && *result->perf_failure.message)
        findings_add(&outcome->profile->findings,
                     (struct finding){.code = FINDING_INCOMPLETE, .detail = result->perf_failure.message});
    if (*result->program_failure.message)
        findings_add(&outcome->notes, (struct finding){.code = FINDING_COMMAND_FAILED,
                                                       .subject = request->command.items[0],
                                                       .detail = result->program_failure.message});
}
