/* What went wrong while a recording was read. */
#pragma once

#include "findings/finding.h"

struct recording_report {
    const char *refusal; /* NULL, or why what was read must not be used: an error, as of recording_open */
    struct findings findings;
};
