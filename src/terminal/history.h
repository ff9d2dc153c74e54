/* The steps that the user has taken, and can undo. */
#pragma once

#include "terminal/pane.h"

struct past {
    struct step step;
    struct pane *pane; /* NULL once it is too old to be worth its memory */
};

/* Zero but for its stock, it is ready for a first step. */
struct history {
    struct stock *stock;
    VECTOR(struct past) pasts;
};

static inline struct pane *history_pane(const struct history *history)
{
    return vector_last(&history->pasts)->pane;
}

/* A dialog that is open goes first. */
void history_go(struct history *history, const struct step *step);

/* False at the first step. */
bool history_undo(struct history *history);

/* The latest that is no dialog. */
const struct step *history_step(const struct history *history);

void history_free(struct history *history);
