#include "terminal/history.h"

enum { PANES_KEPT = 8 };

void history_go(struct history *history, const struct step *step)
{
    struct pane *pane = pane_new(history->stock, step);
    if (history->pasts.count && step_is_dialog(&vector_last(&history->pasts)->step))
        history_undo(history);
    vector_push(&history->pasts, (struct past){pane->step, pane});
    if (history->pasts.count > PANES_KEPT) {
        struct past *old = vector_last(&history->pasts) - PANES_KEPT;
        pane_free(old->pane);
        old->pane = NULL;
    }
}

bool history_undo(struct history *history)
{
    if (history->pasts.count == 1)
        return false;
    pane_free(history->pasts.items[--history->pasts.count].pane);
    struct past *now = vector_last(&history->pasts);
    if (!now->pane)
        now->pane = pane_new(history->stock, &now->step);
    return true;
}

const struct step *history_step(const struct history *history)
{
    const struct past *last = vector_last(&history->pasts);
    return step_is_dialog(&last->step) ? &last[-1].step : &last->step;
}

void history_free(struct history *history)
{
    vector_each (past, &history->pasts)
        pane_free(past->pane);
    vector_free(&history->pasts);
}
