/*
 * Adds one complete profile to another.
 *
 * Paths, build ids and addresses change from run to run, so a module is matched by its base name and a
 * function by its display name: give both profiles the same style of names first.
 *
 * Metrics are matched by name. It is an error, which names them, if the profiles have none in common or if
 * one name has two units; `into` is then unchanged.
 */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

MUST_CHECK bool profile_merge(struct profile *into, const struct profile *from, struct error *error);

/* Adds the totals of `base` under metrics with `is_base`, leaving out metrics that `into` lacks, and times.
 */
MUST_CHECK bool profile_merge_base(struct profile *into, const struct profile *base, struct error *error);
