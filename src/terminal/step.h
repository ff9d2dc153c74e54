/* What the user has chosen to see. Each key that changes it adds a step, and undoing takes one away. */
#pragma once

#include "profile/labels.h"

enum pane_kind {
    PANE_FUNCTIONS,
    PANE_ROOTS,
    PANE_LEAVES,
    PANE_FLAME,
    /* Of the subject. */
    PANE_CALLERS,
    PANE_CALLEES,
    PANE_SOURCE,
    PANE_INSTRUCTIONS,
    /* These are shown over another, and go when they have been read or answered. */
    PANE_OWNERS,
    PANE_METRICS,
    PANE_NOTES,
    PANE_HELP,
};

enum { MOST_HIDDEN = 64 };

/* Some functions. Both are NULL for none. */
struct subject {
    const char *name, *pattern;
};

struct step {
    enum pane_kind kind;
    struct subject subject;
    bool by_self;
    metric_id metric;
    struct subject focus;
    struct label_pair owner; /* a thread or a label; its key is NULL for all */
    struct subject hidden[MOST_HIDDEN];
    size_t hidden_count;
};

static inline bool step_is_dialog(const struct step *step)
{
    return step->kind >= PANE_OWNERS;
}

static inline bool step_narrows(const struct step *step)
{
    return step->focus.name || step->owner.key || step->hidden_count;
}
