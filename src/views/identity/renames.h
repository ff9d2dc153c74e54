/*
 * Finds the functions that were renamed between two profiles.
 *
 * One that only the base has becomes one that only the current profile has, if the same caller spends about
 * as much in both, and they cost about as much in all.
 */
#pragma once

#include "views/identity/roster.h"

/* After match_by_name. The metrics are by side. */
void match_renames(struct roster *roster, const metric_id metrics[SIDES]);
