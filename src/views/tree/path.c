#include "views/tree/path.h"

#include "base/text.h"

#define SEPARATOR " > "

enum { WIDEST_NAME = 70 };

node_id path_find_hottest(const struct call_tree *tree, const uint64_t *totals)
{
    for (node_id node = ROOT_NODE;;) {
        node_id heaviest = node;
        uint64_t self = totals[node];
        call_tree_each_child (child, tree, node) {
            self -= MIN(self, totals[child]);
            heaviest = heaviest == node || totals[child] > totals[heaviest] ? child : heaviest;
        }
        if (heaviest == node || self > totals[heaviest])
            return node;
        node = heaviest;
    }
}

struct step {
    const struct caption *caption;
    bool is_left_out;
};
typedef VECTOR(struct step) step_vector;

static size_t step_columns(const struct step *step)
{
    return MIN(text_columns(step->caption->text), WIDEST_NAME + strlen("...")) + strlen(SEPARATOR);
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

const char *path_describe(const struct call_tree *tree, node_id end, size_t columns, struct arena *arena)
{
    step_vector steps = {0};
    size_t through_own_code = 0;
    for (node_id node = end; node != ROOT_NODE; node = tree->nodes.items[node].parent) {
        const struct caption *caption = call_tree_caption(tree, node);
        if (!steps.count || vector_last(&steps)->caption != caption)
            vector_push(&steps, (struct step){caption});
        through_own_code = caption->is_own_code ? steps.count : through_own_code;
    }
    if (!steps.count)
        return "";
    steps.count = through_own_code ? through_own_code : steps.count;
    shorten(&steps, columns);
    char_vector text = {0};
    for (size_t i = steps.count; i-- > 0;) {
        const char *name = steps.items[i].is_left_out ? "" : steps.items[i].caption->text;
        const size_t length = text_fit(name, WIDEST_NAME);
        if (!steps.items[i].is_left_out || !steps.items[i + 1].is_left_out)
            text_append(&text, "%.*s%s%s", (int)length, name,
                        name[length] || steps.items[i].is_left_out ? "..." : "", i ? SEPARATOR : "");
    }
    const char *path = arena_string(arena, text.items);
    vector_free(&text);
    vector_free(&steps);
    return path;
}
