#include "terminal/flame.h"

#include "terminal/screen.h"
#include "views/tree/flame_style.h"

/* A box that a search has found is made at least this wide. */
enum { LEGIBLE_WIDTH = 8 };

static const struct branch *branch_of(const struct flame *flame, branch_id id)
{
    return &flame->outline->branches.items[id];
}

/* The sum of its children's may be larger in a comparison, where each takes its larger side. */
static void add_children(struct flame *flame, struct flame_box box)
{
    const struct branch parent = *outline_grow(flame->outline, box.branch);
    double whole = 0, before = 0;
    for (uint32_t i = 0; i < parent.child_count; i++)
        whole += (double)branch_weight(branch_of(flame, parent.first_child + i));
    whole = MAX(whole, (double)branch_weight(&parent));
    for (branch_id id = parent.first_child; id < parent.first_child + parent.child_count; id++) {
        const size_t from = (size_t)(before / whole * (double)box.width + 0.5);
        before += (double)branch_weight(branch_of(flame, id));
        const size_t to = (size_t)(before / whole * (double)box.width + 0.5);
        if (to > from)
            vector_push(&flame->boxes, (struct flame_box){id, box.column + from, to - from});
    }
}

static void lay_out(struct flame *flame, size_t last_depth)
{
    const size_t zoom_depth = branch_of(flame, flame->zoom)->depth;
    flame->boxes.count = 0;
    vector_extend(&flame->boxes, zoom_depth + 1);
    for (branch_id id = flame->zoom; id != NO_ID; id = branch_of(flame, id)->parent)
        flame->boxes.items[branch_of(flame, id)->depth] = (struct flame_box){id, 0, screen_columns()};
    for (size_t i = zoom_depth; i < flame->boxes.count; i++)
        if (branch_of(flame, flame->boxes.items[i].branch)->depth < last_depth)
            add_children(flame, flame->boxes.items[i]);
}

static const struct flame_box *cursor_box(const struct flame *flame)
{
    vector_each (box, &flame->boxes)
        if (box->branch == flame->cursor)
            return box;
    return NULL;
}

static void draw_box(const struct flame *flame, const struct flame_box *box, size_t line,
                     const struct sought *search)
{
    const struct branch *branch = branch_of(flame, box->branch);
    const struct caption *caption =
        box->branch == ROOT_BRANCH ? NULL : branch_caption(flame->outline, box->branch);
    const uint32_t colour = flame->compares
                                ? flame_change_colour(branch->total[BEFORE], branch->total[AFTER],
                                                      branch_of(flame, ROOT_BRANCH)->total[BEFORE])
                                : flame_colour(caption);
    const struct look look = {box->branch == flame->cursor, caption && sought_matches(search, caption->text),
                              colour};
    struct pen *pen = screen_pen(line, box->column, box->width, look);
    pen_text(pen, "|", TONE_PLAIN);
    if (box->width > strlen("|..."))
        pen_name(pen, caption ? caption->text : "all", SIZE_MAX, TONE_PLAIN);
    pen_move_to(pen, SIZE_MAX);
}

void flame_draw(struct flame *flame, struct area area, const struct sought *search)
{
    /* Two levels below the cursor stay in sight. */
    const uint32_t depth = branch_of(flame, flame->cursor)->depth, height = (uint32_t)area.height;
    flame->first_depth = MIN(MAX(flame->first_depth + height, depth + 3) - height, depth);
    lay_out(flame, flame->first_depth + height);
    vector_each (box, &flame->boxes) {
        const uint32_t level = branch_of(flame, box->branch)->depth;
        if (level >= flame->first_depth && level < flame->first_depth + height)
            draw_box(flame, box, area.top + level - flame->first_depth, search);
    }
}

static void reveal(struct flame *flame, branch_id id, size_t least_width)
{
    flame->cursor = id;
    lay_out(flame, branch_of(flame, id)->depth);
    if (cursor_box(flame) && cursor_box(flame)->width >= least_width)
        return;
    const double most =
        (double)branch_weight(branch_of(flame, id)) * (double)screen_columns() / LEGIBLE_WIDTH;
    flame->zoom = id;
    while (flame->zoom != ROOT_BRANCH &&
           (double)branch_weight(branch_of(flame, branch_of(flame, flame->zoom)->parent)) <= most)
        flame->zoom = branch_of(flame, flame->zoom)->parent;
}

void flame_reveal(struct flame *flame, branch_id id)
{
    reveal(flame, id, LEGIBLE_WIDTH);
}

/* To the next box on the same level, or where there is none, to a sibling that is too narrow to have one. */
static void move_across(struct flame *flame, int direction)
{
    const struct branch *branch = branch_of(flame, flame->cursor);
    if (flame->cursor == ROOT_BRANCH)
        return;
    const struct flame_box *box = cursor_box(flame), *end = flame->boxes.items + flame->boxes.count;
    const struct branch *parent = branch_of(flame, branch->parent);
    const branch_id sibling = flame->cursor + (branch_id)direction;
    if (box && box + direction != end && branch_of(flame, box[direction].branch)->depth == branch->depth)
        flame->cursor = box[direction].branch;
    else if (sibling - parent->first_child < parent->child_count)
        reveal(flame, sibling, 1);
}

bool flame_move(struct flame *flame, int key)
{
    const struct branch branch = *outline_grow(flame->outline, flame->cursor);
    switch (key) {
    case PRESS_UP:
        flame->cursor = flame->cursor == ROOT_BRANCH ? ROOT_BRANCH : branch.parent;
        return true;
    case PRESS_DOWN:
        if (branch.depth < branch_of(flame, flame->zoom)->depth)
            flame->cursor = flame->boxes.items[branch.depth + 1].branch;
        else if (branch.child_count)
            reveal(flame, branch.first_child, 1);
        return true;
    case PRESS_LEFT:
    case PRESS_RIGHT:
        move_across(flame, key == PRESS_LEFT ? -1 : 1);
        return true;
    case PRESS_ENTER:
        flame->zoom = flame->cursor;
        flame->first_depth = branch.depth - MIN(branch.depth, 2);
        return true;
    case PRESS_HOME:
        flame->zoom = flame->cursor = ROOT_BRANCH;
        return true;
    case PRESS_BACKSPACE:
    case PRESS_ESCAPE:
        if (flame->zoom == ROOT_BRANCH)
            return false;
        flame->cursor = flame->zoom;
        flame->zoom = key == PRESS_ESCAPE ? ROOT_BRANCH : branch_of(flame, flame->zoom)->parent;
        return true;
    default:
        return false;
    }
}
