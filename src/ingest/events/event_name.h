/* The names of events. Results live in the arena. */
#pragma once

#include "base/arena.h"
#include "ingest/events/attr.h"

#define EVENT_MODIFIER_LETTERS "ukhIGHpPSDWebRX"

/* For a recording that does not name its events: the name by which perf would ask for this one. */
const char *event_name_from_attr(struct arena *arena, const struct attr *attr);

/* Whether the event counts on only one of a processor's kinds of core. */
bool event_is_hybrid(const struct attr *attr, const char *name);

/* Without precision modifiers and without a hybrid PMU: "cpu_core/cycles/ppu" is "cycles:u". */
const char *event_name_comparable(struct arena *arena, const struct attr *attr, const char *name);
