/* What went wrong while a recording was read. */
#pragma once

#include "base/vector.h"

/* Complete once recording_next has returned NULL. */
struct recording_report {
    uint64_t samples;
    uint64_t lost;          /* records or samples that never reached the recording */
    uint64_t skipped;       /* records and header features of unknown kinds */
    uint64_t out_of_order;  /* records that came too late to be sorted into place */
    bool incomplete;        /* cut short or damaged */
    const char *refusal;    /* NULL, or why what was read must not be used: an error, as of recording_open */
    string_vector warnings; /* each a sentence with the cause and the cure */
};
