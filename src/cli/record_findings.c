#include "cli/record_findings.h"

#include "base/text.h"

/* Recording a switch takes some microseconds of the thread itself, and more of perf's and ours. */
enum { HARMLESS_SWITCHES = 1000, HARMLESS_SWITCH_HZ = 1000, HARMLESS_TURN_NS = 100000 };

static void judge_distortion(struct profile *profile)
{
    uint64_t switches = 0, running_ns = 0;
    for (metric_id id = 0; id < profile->metrics.count; id++) {
        const struct metric *metric = &profile->metrics.items[id];
        if (metric->kind == METRIC_OFF_CPU)
            switches = profile_sum(profile, id).samples;
        else if (metric->kind == METRIC_SAMPLED &&
                 text_equal(profile_text(profile, metric->unit), "nanoseconds"))
            running_ns = profile_sum(profile, id).weight;
    }
    const double rate_hz = (double)switches * 1e9 / (double)MAX(profile->duration_ns, 1);
    if (switches > HARMLESS_SWITCHES && rate_hz > HARMLESS_SWITCH_HZ && running_ns &&
        running_ns / switches < HARMLESS_TURN_NS)
        findings_add(&profile->findings,
                     (struct finding){.code = FINDING_DISTORTED,
                                      .size = (uint64_t)rate_hz,
                                      .detail = text_duration((double)running_ns / (double)switches).text});
}

static void add_to(struct profile *profile, const struct record_request *request,
                   const struct record_result *result)
{
    struct findings *findings = &profile->findings;
    const char *program = request->command.count ? request->command.items[0] : NULL;
    if (*result->perf_failure.message)
        findings_add(findings,
                     (struct finding){.code = FINDING_INCOMPLETE, .detail = result->perf_failure.message});
    if (*result->program_failure.message)
        findings_add(findings, (struct finding){.code = FINDING_COMMAND_FAILED,
                                                .subject = program,
                                                .detail = result->program_failure.message});
    if (result->is_interrupted)
        findings_add(findings, (struct finding){.code = FINDING_INTERRUPTED, .subject = program});
    if (*result->left_running.message)
        findings_add(findings,
                     (struct finding){.code = FINDING_LEFT_RUNNING,
                                      .subject = result->left_running.message,
                                      .detail = request->duration_ns
                                                    ? NULL
                                                    : "; add --duration SECONDS to record that too"});
    if (*result->unrecorded.message)
        findings_add(findings, (struct finding){.code = FINDING_DESCENDANTS_FORBIDDEN,
                                                .subject = result->unrecorded.message});
}

void record_findings_add(const struct record_request *request, const struct record_result *result,
                         struct outcome *outcome)
{
    struct profile *profiles[] = {outcome->profile, outcome->unfiltered};
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        if (profiles[i]) {
            add_to(profiles[i], request, result);
            judge_distortion(profiles[i]);
        }
    }
}
