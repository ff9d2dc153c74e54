/* Names from the symbols that a recording carries, for the sites that no file has named. */
#pragma once

#include "resolve/symbolize/sites.h"

/* A zeroed one is ready. */
struct recorded_names {
    struct kallsyms *kallsyms;
};

void name_from_recording(struct recorded_names *names, struct modules *modules, const struct sites *sites);
void recorded_names_free(struct recorded_names *names);
