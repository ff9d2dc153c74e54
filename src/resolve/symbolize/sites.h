/* The locations of one module that await their names, and how a name is given. */
#pragma once

#include "resolve/machine/modules.h"

struct site {
    uint64_t offset;
    location_id location;
};

struct sites {
    module_id module;
    VECTOR(struct site) all;
};

function_id sites_add_function(struct profile *profile, const struct source_function *source);

/* Frames come innermost first, and all of one location together. */
void sites_add_frame(struct profile *profile, location_id id, function_id function, uint32_t line);
