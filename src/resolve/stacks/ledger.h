/*
 * Enters built samples in the profile: interns their stacks, and adds up totals and activity.
 *
 * It touches nothing else of the profile, so it may work on any thread, but on one batch at a time and in
 * their order.
 */
#pragma once

#include "resolve/stacks/batch.h"

struct ledger *ledger_new(struct modules *modules);
void ledger_enter(struct ledger *ledger, struct batch *batch);

/* Gives the profile's timed samples their totals, and frees the ledger. */
void ledger_close(struct ledger *ledger);
