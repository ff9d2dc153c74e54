/* The steps that the user has taken, and can undo. */
#pragma once

#include "terminal/pane.h"

struct past {
    struct step step;
    struct pane *pane; /* NULL once it is too old to be worth its memory */
};

/* Zero but for its stock, it is ready for a first step. */
struct trail {
    struct stock *stock;
    VECTOR(struct past) pasts;
};

static inline struct pane *trail_pane(const struct trail *trail)
{
    return vector_last(&trail->pasts)->pane;
}

/* A dialog that is open goes first. */
void trail_go(struct trail *trail, const struct step *step);

/* False at the first step. */
bool trail_undo(struct trail *trail);

/* The latest that is no dialog. */
const struct step *trail_step(const struct trail *trail);

void trail_free(struct trail *trail);
