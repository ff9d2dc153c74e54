/* Reading a timeline at some resolution, and finding the resolution at which it fits in a file. */
#pragma once

#include "views/timeline/timeline.h"

/*
 * Replaces `coarse` by the spans with at most about one for each `resolution_ns`; 0 keeps them all.
 *
 * Spans that start in one interval become one, with all of their time and weight and the stack of one of
 * them, drawn by weight. Taking the commonest stack instead would starve every function that runs briefly.
 */
void spans_coarsen(const span_vector *spans, uint64_t resolution_ns, span_vector *coarse);

/* Returns false to end the walk. */
typedef bool slice_visitor(void *context, const struct slice *slice);

/*
 * Visits the slices by their start, parents first. A frame that neighbouring spans share is one slice. Each
 * call is a slice, but one shorter than the resolution is left to its caller. False if the visitor ended it.
 */
bool track_each_slice(const struct timeline *timeline, const struct track *track, uint64_t resolution_ns,
                      slice_visitor *visit, void *context);

/* A timeline takes the finest resolution that keeps its file loadable. */
#define RESOLUTION_AUTOMATIC UINT64_MAX

/* Viewers hold a file in one string, and give up at about 256 MB. */
enum { TIMELINE_MAX_BYTES = 200 * 1000 * 1000 };

/* Whether the output would be small enough. It should give up as soon as it knows better. */
typedef bool resolution_test(void *context, uint64_t resolution_ns);

/* 0 if that fits, else the finest round resolution that does, else the coarsest. None beyond `length_ns`
 * would gain anything. */
uint64_t finest_resolution_ns(uint64_t length_ns, resolution_test *fits, void *context, bool *can_fit);

struct fitting {
    resolution_test *fits;
    void *context;
    const char *format; /* as a sentence calls it */
    enum finding_code coarsened;
    struct findings *notes;
};

/*
 * The resolution that was asked for, or else the finest that fits, with a note if detail is lost. If none
 * fits it is the coarsest, and the note says that instead. Without times, only 0 can be asked for.
 */
uint64_t timeline_resolution_ns(const struct timeline *timeline, uint64_t asked_ns, struct fitting fitting);
