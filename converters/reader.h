/* The interface of an input format. A new format is one file with a `struct reader`, and a row in readers.c.
 */
#pragma once

#include "io/input.h"
#include "profile/profile.h"

struct read_request {
    const char *path; /* where the input came from */
    const struct read_options *options;
    const struct resolve_options *resolve; /* for a format that has addresses and no names */
};

struct reading {
    struct profile *profile;
    struct profile *base; /* NULL unless the input is a comparison */
    enum {
        NAMED_AS_ASKED,  /* by the request's `resolve` */
        NAMED_EARLIER,   /* by perfconv, with all inlines; or only as text, which is to stay as it is */
        NAMED_ELSEWHERE, /* as another tool left them: perhaps mangled, or with parameters */
    } names;
};

static inline void reading_free(struct reading *reading)
{
    profile_free(reading->profile);
    profile_free(reading->base);
    *reading = (struct reading){0};
}

#define UNKNOWN_INPUT "neither perf.data nor pprof nor folded stacks nor the text of perf script"

struct reader {
    /* By input_peek. NULL for the reader of last resort, whose error says that the input is of no known kind.
     */
    bool (*recognises)(struct bytes start);
    /* `reading` comes with a new profile. Messages leave out the input's name. */
    bool (*read)(const struct read_request *request, struct input *input, struct reading *reading,
                 struct error *error);
};

/* The reader for content that starts with these bytes. */
const struct reader *reader_for(struct bytes start);
