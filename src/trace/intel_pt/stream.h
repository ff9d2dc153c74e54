/*
 * Decodes one Intel PT stream: finds whose code is running, has it followed, and recovers when it cannot be.
 *
 * A thread can change CPU only while it is out of user code. So to keep each thread's branches in order, the
 * streams of several CPUs need take turns only at such points.
 */
#pragma once

#include "trace/intel_pt/walk.h"

/* What the streams of a recording share. */
struct pt_session {
    const struct pt_setup *setup;
    struct chronicle *chronicle;
    struct blocks *blocks;
    struct replay_sink *sink;
    uint64_t walk_serial;
};

struct pt_stream;

/* Borrows the session and the pieces. */
struct pt_stream *pt_stream_new(struct pt_session *session, struct trace_owner owner,
                                const struct pt_piece *pieces, size_t count);
void pt_stream_free(struct pt_stream *stream);

bool pt_stream_has_ended(const struct pt_stream *stream);

/* The time of what it would decode next. */
uint64_t pt_stream_time(const struct pt_stream *stream);

/* Decodes at least one signal, and goes on until it is out of user code at a later time than this. */
void pt_stream_run(struct pt_stream *stream, uint64_t until_ns);
