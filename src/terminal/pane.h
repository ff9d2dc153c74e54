/* What one step shows between the heading and the status line, and where the user is in it. */
#pragma once

#include "terminal/flame.h"
#include "terminal/scene.h"
#include "views/costs/owners.h"

struct pane {
    struct step step;
    struct scene scene;
    struct sheet heading, sheet;
    struct list list;
    struct outline *outline; /* of a tree or the flame graph */
    struct flame flame;
    struct owner_shares owners;
};

struct pane *pane_new(struct stock *stock, const struct step *step);
void pane_free(struct pane *pane);

void pane_draw(struct pane *pane, struct area area, const struct sought *search);

/* Says whether the key is one that moves about in the pane. */
bool pane_move(struct pane *pane, int key);

/* The function at the cursor, or NULL. */
const struct caption *pane_function(const struct pane *pane);

/* Moves the cursor to that function's row, if the table has one. */
void pane_point_at(struct pane *pane, const struct caption *function);

struct match_place {
    size_t number, count; /* from 1 */
    bool has_more;
};

/* To the next match (1), the previous (-1) or the first (0): in a tree by weight, else down the screen. */
struct match_place pane_find(struct pane *pane, const struct sought *search, int direction);
