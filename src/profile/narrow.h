/* Keeps what a profile says of itself true, once some of its samples have been left out. */
#pragma once

#include "profile/profile.h"

/* Drops the findings about tasks that are gone, and those of which nothing tells whether they still hold. */
void narrow_findings(struct profile *profile);

/* Drops the command line if it names a process of `whole` of which no thread was kept. */
void narrow_command_line(struct profile *profile, const struct profile *whole, const bool *keeps_thread);
