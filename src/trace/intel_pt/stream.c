#include "trace/intel_pt/stream.h"

enum stream_state {
    UNTRACED,  /* tracing is off, and cycles are nobody's */
    FOLLOWING, /* user code */
    PAUSING,   /* the walk has just paused, and the next signal says where to */
    IN_KERNEL,
    LOST, /* until a signal gives an address whose code we have */
};

struct pt_stream {
    struct pt_session *session;
    struct trace_owner owner;
    struct pt_reader *reader;
    struct pt_signal signal; /* the next to be decoded */
    enum stream_state state;
    bool was_ever_lost;
    module_id missing_module; /* whose code was last found missing */
    uint64_t space_until_ns;  /* when the walk's address space next changes */
    struct replay replay;
    struct walk walk;
};

struct pt_stream *pt_stream_new(struct pt_session *session, struct trace_owner owner,
                                const struct pt_piece *pieces, size_t count)
{
    struct pt_stream *stream = memory_new(1, sizeof *stream);
    *stream = (struct pt_stream){
        .session = session,
        .owner = owner,
        .missing_module = NO_ID,
        .reader = pt_reader_new(session->setup, pieces, count),
        .replay = {session->sink, owner.cpu},
        .walk = {session->blocks, &stream->replay, &session->walk_serial},
    };
    pt_reader_next(stream->reader, &stream->signal);
    return stream;
}

void pt_stream_free(struct pt_stream *stream)
{
    if (!stream)
        return;
    pt_reader_free(stream->reader);
    vector_free(&stream->replay.waiting);
    free(stream);
}

bool pt_stream_has_ended(const struct pt_stream *stream)
{
    return stream->signal.kind == SIGNAL_END && stream->state == UNTRACED;
}

uint64_t pt_stream_time(const struct pt_stream *stream)
{
    return stream->signal.time_ns;
}

static struct moment now(const struct pt_stream *stream)
{
    return (struct moment){stream->signal.time_ns, stream->signal.cycles};
}

static bool is_kernel_addr(uint64_t ip)
{
    return ip >> 63;
}

/* Notes a stretch that cannot be decoded: of the running thread, unless it may hide any that the CPU ran. */
static void note_fault(struct pt_stream *stream, struct finding fault, bool hides_threads)
{
    const struct replay_sink *sink = stream->session->sink;
    struct profile *profile = sink->modules->profile;
    if (!selection_holds(sink->selection, stream->owner.cpu, stream->signal.time_ns))
        return;
    if (stream->replay.stack && !hides_threads) {
        fault.pid = profile->threads.items[stream->replay.stack->thread].pid;
        fault.tid = profile->threads.items[stream->replay.stack->thread].tid;
    }
    findings_add(&profile->findings, fault);
}

static void count_fault(struct pt_stream *stream, enum finding_code code)
{
    note_fault(stream, (struct finding){.code = code, .count = 1}, false);
}

/* ---- Out of user code ---- */

static void find_running_thread(struct pt_stream *stream)
{
    const struct trace_context context =
        chronicle_context(stream->session->chronicle, stream->owner, stream->signal.time_ns);
    replay_switch(&stream->replay, &context);
    stream->walk.space = context.space;
    stream->space_until_ns = context.space_until_ns;
}

/* Accounts for the time up to the current signal. */
static void pass_time(struct pt_stream *stream)
{
    struct replay *replay = &stream->replay;
    const struct moment moment = now(stream);
    if (stream->state == PAUSING)
        replay_settle(replay, moment);
    if (moment.time_ns == replay->settled.time_ns && moment.cycles == replay->settled.cycles)
        return;
    /* The kernel switches threads, and a thread that is lost may have been switched out. */
    if (stream->state == IN_KERNEL || stream->state == LOST)
        find_running_thread(stream);
    if (stream->state == IN_KERNEL)
        replay_kernel(replay, moment);
    else if (stream->state == LOST)
        replay_unknown(replay, moment);
    replay->settled = moment;
}

/* Plays what is known to have run. It gets no share of the time, which passed up to an unknown point. */
static void lose_track(struct pt_stream *stream, enum stream_state next)
{
    struct replay *replay = &stream->replay;
    replay_settle(replay, replay->settled);
    if (replay->stack)
        call_stack_lose_track(replay->stack);
    walk_forget(&stream->walk);
    stream->was_ever_lost = true;
    stream->state = next;
}

static void lose_for_missing_code(struct pt_stream *stream)
{
    const struct profile *profile = stream->session->sink->modules->profile;
    const module_id module = stream->walk.block->start.module;
    /* A stream that is lost tries every address that it is given. */
    if (stream->state != LOST || module != stream->missing_module) {
        const char *name = module == NO_MODULE                                 ? "unmapped addresses"
                           : profile->modules.items[module].kind == MODULE_JIT ? "a JIT compiler"
                                                                               : module_name(profile, module);
        note_fault(stream,
                   (struct finding){.code = FINDING_TRACE_CODE_MISSING,
                                    .subject = name,
                                    .module = module,
                                    .count = stream->state != LOST},
                   false);
    }
    stream->missing_module = module;
    lose_track(stream, LOST);
}

static void enter(struct pt_stream *stream)
{
    const struct pt_signal *signal = &stream->signal;
    if (is_kernel_addr(signal->ip)) {
        if (stream->state != IN_KERNEL)
            count_fault(stream, FINDING_TRACE_IN_KERNEL);
        stream->state = IN_KERNEL;
        return;
    }
    struct walk *walk = &stream->walk;
    find_running_thread(stream);
    walk->is_32_bit = signal->is_32_bit;
    walk->outcome_count = 0;
    walk_move_to(walk, signal->ip);
    if (!walk->block->instruction_count) {
        lose_for_missing_code(stream);
        return;
    }
    replay_resume(&stream->replay, walk->block, walk->ip);
    stream->state = FOLLOWING;
}

static void seek(struct pt_stream *stream)
{
    const enum signal_kind kind = stream->signal.kind;
    pass_time(stream);
    if (kind == SIGNAL_STOP)
        stream->state = UNTRACED;
    else if (kind != SIGNAL_OUTCOMES && kind != SIGNAL_INTERRUPT && stream->signal.ip)
        enter(stream);
}

/* ---- In user code ---- */

static void follow(struct pt_stream *stream)
{
    const enum walk_result result = walk_follow(&stream->walk, &stream->signal);
    if (result == WALK_GOES_ON)
        return;
    if (result == WALK_PAUSED) {
        stream->state = PAUSING;
    } else if (result == WALK_LEFT) {
        replay_settle(&stream->replay, now(stream));
        lose_track(stream, UNTRACED);
    } else if (result == WALK_MISSING_CODE) {
        lose_for_missing_code(stream);
    } else {
        /* An unseen return follows from a fault that has been counted, if there is one. */
        if (result == WALK_MISMATCH || !stream->was_ever_lost)
            count_fault(stream, FINDING_TRACE_MISMATCH);
        lose_track(stream, LOST);
    }
    /* An interrupt is timed by the signal after it. */
    if (stream->signal.kind != SIGNAL_INTERRUPT)
        seek(stream);
}

/* Another thread may have mapped code since this one last came out of the kernel. */
static void refresh_space(struct pt_stream *stream)
{
    struct walk *walk = &stream->walk;
    if (stream->signal.kind == SIGNAL_TARGET && stream->signal.time_ns >= stream->space_until_ns) {
        const struct trace_context context =
            chronicle_context(stream->session->chronicle, stream->owner, stream->signal.time_ns);
        if (&context.thread->stack == stream->replay.stack)
            walk->space = context.space;
        stream->space_until_ns = context.space_until_ns;
    }
}

/* ---- Holes ---- */

static void cross_hole(struct pt_stream *stream)
{
    const enum signal_kind kind = stream->signal.kind;
    const uint64_t from_ns = stream->replay.settled.time_ns;
    const enum finding_code code = kind == SIGNAL_OVERFLOW ? FINDING_TRACE_OVERFLOW
                                   : kind == SIGNAL_GAP    ? FINDING_TRACE_GAP
                                                           : FINDING_TRACE_DAMAGE;
    note_fault(stream, (struct finding){.code = code, .count = 1}, stream->session->setup->is_per_cpu);
    /* The cycle counter runs on through an overflow; across other holes the cycles are not known. */
    lose_track(stream, kind == SIGNAL_OVERFLOW && stream->state != UNTRACED ? LOST : UNTRACED);
    pass_time(stream);
    pt_reader_next(stream->reader, &stream->signal);
    const uint64_t until_ns = stream->signal.kind == SIGNAL_END ? UINT64_MAX : stream->signal.time_ns;
    chronicle_mark_blind(stream->session->chronicle, stream->owner, from_ns, until_ns);
}

void pt_stream_run(struct pt_stream *stream, uint64_t until_ns)
{
    do {
        const enum signal_kind kind = stream->signal.kind;
        if (kind == SIGNAL_END) {
            replay_settle(&stream->replay, now(stream));
            stream->state = UNTRACED;
            return;
        }
        if (kind == SIGNAL_OVERFLOW || kind == SIGNAL_GAP || kind == SIGNAL_DAMAGE) {
            cross_hole(stream);
            continue;
        }
        if (stream->state == FOLLOWING && kind == SIGNAL_START) {
            count_fault(stream, FINDING_TRACE_MISMATCH);
            lose_track(stream, UNTRACED);
        }
        if (stream->state == FOLLOWING) {
            refresh_space(stream);
            follow(stream);
        } else {
            seek(stream);
        }
        pt_reader_next(stream->reader, &stream->signal);
    } while (stream->state == FOLLOWING || stream->state == PAUSING || stream->signal.time_ns <= until_ns);
}
