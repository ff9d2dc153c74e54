#include "views/tree/path.h"

#include "base/text.h"
#include "views/tree/abbreviation.h"
#include "views/tree/outline.h"

#define SEPARATOR " > "

enum { WIDEST_NAME = 70 };

struct step {
    const struct caption *caption;
    const char *name; /* no wider than WIDEST_NAME */
    bool is_left_out;
};
typedef VECTOR(struct step) step_vector;

static size_t step_columns(const struct step *step)
{
    return text_columns(step->name) + strlen(SEPARATOR);
}

/* Leaf first. The root and the leaf stay, and so does the call by which the user's code enters the system. */
static void shorten(step_vector *steps, size_t columns)
{
    size_t used = 0, innermost_own = steps->count;
    for (size_t i = steps->count; i-- > 0;) {
        used += step_columns(&steps->items[i]);
        innermost_own = steps->items[i].caption->is_own_code ? i : innermost_own;
    }
    for (int pass = 0; pass < 3; pass++) {
        for (size_t i = steps->count - 1; i-- > 1;) {
            struct step *step = &steps->items[i];
            const bool goes = pass == 0 ? i > innermost_own && !step->caption->is_own_code
                                        : used > columns && (pass == 2 || i + 1 < innermost_own);
            if (step->is_left_out || !goes)
                continue;
            step->is_left_out = true;
            const size_t gaps_joined = step[-1].is_left_out + step[1].is_left_out;
            used =
                used + strlen("..." SEPARATOR) - gaps_joined * strlen("..." SEPARATOR) - step_columns(step);
        }
    }
}

/* Steps are added from the leaf on. */
static void add_step(step_vector *steps, const struct caption *caption, struct arena *arena)
{
    AUTO_FREE char *name = abbreviate_to_fit(caption->text, WIDEST_NAME);
    if (!steps->count || vector_last(steps)->caption != caption)
        vector_push(steps, (struct step){caption, arena_string(arena, name)});
}

/* Frees the steps. */
static const char *describe(step_vector *steps, size_t columns, struct arena *arena)
{
    if (!steps->count)
        return "";
    size_t through_own_code = steps->count;
    while (through_own_code && !steps->items[through_own_code - 1].caption->is_own_code)
        through_own_code--;
    steps->count = through_own_code ? through_own_code : steps->count;
    shorten(steps, columns);
    AUTO_FREE char_vector text = {0};
    for (size_t i = steps->count; i-- > 0;) {
        const struct step *step = &steps->items[i];
        if (!step->is_left_out || !step[1].is_left_out)
            text_append(&text, "%s%s", step->is_left_out ? "..." : step->name, i ? SEPARATOR : "");
    }
    const char *path = arena_string(arena, text.items);
    vector_free(steps);
    return path;
}

const char *path_describe(const struct call_tree *tree, node_id end, size_t columns, struct arena *arena)
{
    step_vector steps = {0};
    for (node_id node = end; node != ROOT_NODE; node = tree->nodes.items[node].parent)
        add_step(&steps, call_tree_caption(tree, node), arena);
    return describe(&steps, columns, arena);
}

/* Where the cost fans out into slivers, the heaviest of them says nothing. */
static bool leads_on(struct outline *outline, branch_id id)
{
    const struct branch *branch = outline_grow(outline, id), *branches = outline->branches.items;
    if (!branch->child_count)
        return false;
    const uint64_t next = branches[branch->first_child].total[AFTER];
    const bool is_sliver = next < branches[ROOT_BRANCH].total[AFTER] / 10 && next < branch->total[AFTER] / 2;
    return id == ROOT_BRANCH || (next >= branch->self[AFTER] && !is_sliver);
}

struct hot_path path_hottest(const struct call_tree *tree, struct series series, enum weight_kind weight,
                             size_t columns, struct arena *arena)
{
    struct outline *outline = outline_new(tree, series, (struct series){0}, weight,
                                          (struct outline_options){.folds_recursion = true});
    branch_id end = ROOT_BRANCH;
    while (leads_on(outline, end))
        end = outline->branches.items[end].first_child;
    step_vector steps = {0};
    for (branch_id id = end; id != ROOT_BRANCH; id = outline->branches.items[id].parent)
        add_step(&steps, branch_caption(outline, id), arena);
    const struct hot_path path = {describe(&steps, columns, arena),
                                  outline->branches.items[end].total[AFTER]};
    outline_free(outline);
    return path;
}
