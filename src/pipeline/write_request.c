#include "pipeline/write_request.h"

#include <sys/stat.h>

#include "findings/wording.h"
#include "io/file.h"

/* Since 1970, the earliest; 0 if none is a file. */
static int64_t inputs_written_ns(const struct job *job)
{
    int64_t earliest_ns = INT64_MAX;
    struct stat status;
    vector_each (input, &job->inputs)
        if (stat(*input, &status) == 0 && !S_ISFIFO(status.st_mode))
            earliest_ns = MIN(earliest_ns, file_time_ns(status.st_mtim));
    return earliest_ns == INT64_MAX ? 0 : earliest_ns;
}

void request_init(struct full_request *full, const struct job *job, const struct workshop *workshop,
                  struct outcome *outcome, struct terminal terminal)
{
    *full = (struct full_request){.code = module_code_of(job, workshop->workers, outcome->has_archive),
                                  .sources = {job->source_dirs, inputs_written_ns(job)}};
    full->request = (struct write_request){
        .profile = outcome->profile,
        .view = outcome->view,
        .base = series_in(outcome->base, outcome_series(outcome)),
        .cautions = &full->cautions,
        .runs = outcome->runs[AFTER],
        .report = job->report,
        .resolution_ns = job->resolution_ns,
        .timestamps = job->timestamps,
        .comparison = &outcome->comparison,
        .sources = &full->sources,
        .embeds_source = job->embeds_source,
        .embeds_code = job->embeds_code,
        .code = &full->code.source,
        .program = {job->program, program_build_id(job)},
        .terminal = terminal,
        .workers = workshop->workers,
        .notes = &outcome->notes,
    };
}

/* Whoever is sent an output does not see what the conversion printed. */
void request_add_findings(struct full_request *full, struct outcome *outcome, size_t early_notes)
{
    full->request.findings = &outcome->findings;
    full->request.coverage = &outcome->coverage;
    AUTO(findings_free) struct findings digest = outcome_digest(outcome, early_notes, &outcome->arena);
    findings_warnings(&digest, &full->cautions, &outcome->arena);
}

void request_free(struct full_request *full)
{
    vector_free(&full->cautions);
}
