/*
 * Lists of events, as perf's -e takes them.
 *
 * Tracepoints, breakpoints, faults and switches come in bursts. Sampled at a rate, a burst is miscounted and
 * laid at the wrong door, so every occurrence of these is recorded. They are *counted*, and all others
 * *timed*.
 */
#pragma once

#include "base/arena.h"
#include "base/vector.h"

struct event_kinds {
    bool has_counted, has_timed;
    bool has_switches; /* one of the counted occurs only in the kernel's scheduler */
    bool has_trace;    /* one of the timed is a hardware trace of branches */
};

/* Adds the kinds of this list's events. */
void event_list_survey(const char *list, struct event_kinds *kinds);

/* The list with a rate on each timed event, which then overrules -c. Old perfs refuse a tracepoint a period.
 */
const char *event_list_with_rate(const char *list, unsigned rate_hz, struct arena *arena);

/* Whether the metric that this records is sure to go by the same name. */
bool event_list_names_metric(const char *list);
