/* A flame graph in characters, with the roots at the top. */
#pragma once

#include "terminal/list.h"
#include "views/tree/outline.h"

struct flame_box {
    branch_id branch;
    size_t column, width;
};

/* Zero but for its outline, it shows the whole. */
struct flame {
    struct outline *outline;
    bool compares;
    branch_id zoom, cursor;
    uint32_t first_depth;
    VECTOR(struct flame_box) boxes; /* as last drawn: by depth, and then from the left */
};

void flame_draw(struct flame *flame, struct area area, const struct sought *search);

/* Says whether the key is one that moves the cursor or zooms. */
bool flame_move(struct flame *flame, int key);

/* Puts the cursor there, and zooms as far as it takes to see it. */
void flame_reveal(struct flame *flame, branch_id id);
