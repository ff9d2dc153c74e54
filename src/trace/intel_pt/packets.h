/*
 * Turns the packets of one Intel PT stream into timed signals about control flow. It needs no code.
 *
 * libipt parses the packets. Its higher decoders are not used, because they hide the cycle counts.
 */
#pragma once

#include "trace/intel_pt/setup.h"

/* What perf copied out of the trace buffer at one time. A packet may straddle two pieces. */
struct pt_piece {
    struct bytes data;
    uint64_t offset; /* in the stream */
    uint64_t reference_tsc;
    bool follows_gap;
};

enum signal_kind {
    SIGNAL_OUTCOMES,  /* of conditional branches and compressed returns */
    SIGNAL_TARGET,    /* of an indirect branch or an interrupt */
    SIGNAL_INTERRUPT, /* or an aborted transaction, before the instruction at `ip`; a target or stop follows
                       */
    SIGNAL_POSITION,  /* execution has come to `ip` */
    SIGNAL_START,
    SIGNAL_STOP,     /* `ip` is 0 if the target is hidden */
    SIGNAL_OVERFLOW, /* the processor dropped packets */
    SIGNAL_GAP,      /* perf did not get them all */
    SIGNAL_DAMAGE,   /* bytes that are no packet; all is skipped until the next synchronisation point */
    SIGNAL_END,
};

struct pt_signal {
    enum signal_kind kind;
    uint8_t outcome_count;
    bool is_32_bit;    /* the code at `ip` */
    bool is_abort;     /* of a transaction */
    uint64_t abort_ip; /* where one aborted next, if an erratum may then have falsified this target; or 0 */
    uint64_t outcomes; /* 1 for taken; the first is the highest bit */
    uint64_t ip;
    uint64_t time_ns, cycles; /* running totals; for outcomes, at the first */
};

struct pt_reader;

/* Borrows its arguments. */
struct pt_reader *pt_reader_new(const struct pt_setup *setup, const struct pt_piece *pieces, size_t count);
void pt_reader_free(struct pt_reader *reader);
void pt_reader_next(struct pt_reader *reader, struct pt_signal *signal);
