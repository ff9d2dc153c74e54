#include "terminal/trail.h"

enum { PANES_KEPT = 8 };

void trail_go(struct trail *trail, const struct step *step)
{
    struct pane *pane = pane_new(trail->stock, step);
    if (trail->pasts.count && step_is_dialog(&vector_last(&trail->pasts)->step))
        trail_undo(trail);
    vector_push(&trail->pasts, (struct past){pane->step, pane});
    if (trail->pasts.count > PANES_KEPT) {
        struct past *old = vector_last(&trail->pasts) - PANES_KEPT;
        pane_free(old->pane);
        old->pane = NULL;
    }
}

bool trail_undo(struct trail *trail)
{
    if (trail->pasts.count == 1)
        return false;
    pane_free(trail->pasts.items[--trail->pasts.count].pane);
    struct past *now = vector_last(&trail->pasts);
    if (!now->pane)
        now->pane = pane_new(trail->stock, &now->step);
    return true;
}

const struct step *trail_step(const struct trail *trail)
{
    const struct past *last = vector_last(&trail->pasts);
    return step_is_dialog(&last->step) ? &last[-1].step : &last->step;
}

void trail_free(struct trail *trail)
{
    vector_each (past, &trail->pasts)
        pane_free(past->pane);
    vector_free(&trail->pasts);
}
