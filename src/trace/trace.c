#include "trace/trace.h"

#include "profile/clip.h"
#include "trace/intel_pt/intel_pt.h"

static const struct trace_decoder *const decoders[] = {&intel_pt_decoder};

struct trace {
    struct modules *modules;
    struct chronicle chronicle;
    bool is_announced;
    uint32_t announced_type;
    const struct trace_decoder *decoder; /* NULL if there is none for it */
    void *state;
};

static void *start(struct machine *machine)
{
    struct trace *trace = memory_new(1, sizeof *trace);
    *trace = (struct trace){machine->modules, {machine}};
    return trace;
}

static void announce(struct trace *trace, const struct auxtrace_info_record *info)
{
    trace->is_announced = true;
    trace->announced_type = info->type;
    for (size_t i = 0; i < COUNT_OF(decoders) && !trace->decoder; i++) {
        if (decoders[i]->type == info->type) {
            trace->decoder = decoders[i];
            trace->state = decoders[i]->start(info->values, recording_info(trace->modules->recording));
        }
    }
}

static void note(void *state, const struct record *record)
{
    struct trace *trace = state;
    if (record->type == RECORD_AUXTRACE_INFO)
        announce(trace, &record->auxtrace_info);
    else if (trace->decoder && (record->type == RECORD_AUXTRACE || record->type == RECORD_AUX))
        trace->decoder->gather(trace->state, record);
    else if (trace->decoder)
        chronicle_note(&trace->chronicle, record);
}

static void decode(struct trace *trace, struct selection *selection)
{
    struct profile *profile = trace->modules->profile;
    AUTO(replay_sink_free) struct replay_sink sink = {.modules = trace->modules, .selection = selection};
    replay_sink_init(&sink);
    trace->decoder->decode(trace->state, &trace->chronicle, &sink);
    vector_each (entry, &trace->chronicle.threads)
        call_stack_clear(&entry->thread->stack);
    if (selection->options->has_time_range || selection->options->cpus.count)
        profile_trim_calls(profile, selection_range(selection));
    if (!tallies_publish(&sink.tallies, trace->modules, sink.has_cycles))
        profile->calls.count = 0;
}

/* Each record of Arm's statistical profiler is a sample already, whereas the others list every branch. */
static struct finding explain_other_kind(uint32_t type)
{
    const char *name = type == AUXTRACE_CORESIGHT ? "CoreSight"
                       : type == AUXTRACE_ARM_SPE ? "Arm SPE"
                                                  : "of another kind";
    return (struct finding){name, type == AUXTRACE_ARM_SPE ? "i1i" : "i10000ig",
                            .code = FINDING_TRACE_OF_OTHER_KIND};
}

static void finish(void *state, struct selection *selection, struct progress *progress)
{
    struct trace *trace = state;
    if (trace->decoder) {
        progress_stage(progress, "decoding the trace");
        decode(trace, selection);
    } else if (trace->is_announced) {
        findings_add(&trace->modules->profile->findings, explain_other_kind(trace->announced_type));
    }
    chronicle_free(&trace->chronicle);
    free(trace);
}

const struct record_follower trace_follower = {start, note, finish};
