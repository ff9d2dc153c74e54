/* Takes frames out of a complete profile's stacks. Every sample keeps its weight. */
#pragma once

#include "profile/profile.h"

/*
 * The expressions are valid POSIX extended ones, or NULL. As in pprof, a frame matches by its function's
 * name, its source file or its module's path, and `show_from` goes by what the others have left.
 */
struct hiding {
    const char *hide, *show, *show_from;
    bool no_kernel;
};

static inline bool hiding_keeps_all(const struct hiding *hiding)
{
    return !hiding->hide && !hiding->show && !hiding->show_from && !hiding->no_kernel;
}

/* A new profile. `notes`, unless it is NULL, learns of each expression that matches nothing. */
struct profile *profile_hide(const struct profile *profile, const struct hiding *hiding,
                             struct findings *notes);
