/*
 * Folded stacks: "root;...;leaf weight", sorted by stack. A comparison has two weights, base then current.
 *
 * The text is never held: a walk of the call tree meets the lines in order. A node's own line and the lines
 * below it are sorted apart, because "f" < "f.g" < "f;g".
 */
#include "converters/writer.h"
#include "base/text.h"
#include "converters/folded/line.h"
#include "views/tree/call_tree.h"

/* The line that ends at a node, or all the lines that go on from it. */
struct step {
    const struct caption *caption;
    node_id node;
    bool descends;
    size_t prefix_length; /* of the path before this frame */
};

struct folding {
    const struct call_tree *tree;
    uint64_t *weights, *base_weights; /* the latter may be NULL */
    VECTOR(struct step) steps;        /* the next is the last */
    char_vector path;
};

/* Readers of folded stacks would take the number in "stage 2" for a count, so it becomes "stage_2". */
static void defuse_trailing_number(char *text)
{
    size_t end = strlen(text);
    while (end > 0 && text[end - 1] == ' ')
        end--;
    size_t start = end;
    while (start > 0 && strchr("0123456789.", text[start - 1]))
        start--;
    if (start > 0 && text[start - 1] == ' ' && strspn(text + start, ".") < end - start)
        text[start - 1] = '_';
}

/* A reader trims the blanks around a stack, and takes "# " for the start of a comment. */
static void defuse_edges(char *text)
{
    char *first = text + strspn(text, "#"), *last = text + strlen(text) - (text[0] != '\0');
    *first = *first == ' ' ? '_' : *first;
    *last = *last == ' ' ? '_' : *last;
}

static char *spell_for_a_line(const char *text, enum frame_kind kind)
{
    char *folded = text_escape(text, TEXT_VISIBLE);
    for (char *at = folded; *at; at++) {
        if (*at == ';')
            *at = ':';
        else if (*at == ' ' && kind == FRAME_GROUP)
            *at = '_';
    }
    defuse_trailing_number(folded);
    defuse_edges(folded);
    return folded;
}

static int compare_steps_descending(const void *left, const void *right)
{
    const struct step *a = left, *b = right;
    if (a->caption == b->caption)
        return COMPARE(b->descends, a->descends);
    const unsigned char *a_text = (const void *)a->caption->text, *b_text = (const void *)b->caption->text;
    for (; *a_text && *a_text == *b_text; a_text++)
        b_text++;
    const int a_next = *a_text ? *a_text : a->descends * ';';
    const int b_next = *b_text ? *b_text : b->descends * ';';
    return COMPARE(b_next, a_next);
}

static void plan_children(struct folding *folding, node_id parent)
{
    const struct call_tree *tree = folding->tree;
    const size_t first = folding->steps.count;
    call_tree_each_child (node, tree, parent) {
        const struct caption *caption = call_tree_caption(tree, node);
        if (tree->nodes.items[node].end > node + 1)
            vector_push(&folding->steps, (struct step){caption, node, true, folding->path.count});
        if (folding->weights[node] || (folding->base_weights && folding->base_weights[node]))
            vector_push(&folding->steps, (struct step){caption, node, false, folding->path.count});
    }
    if (folding->steps.count - first > 1)
        qsort(folding->steps.items + first, folding->steps.count - first, sizeof(struct step),
              compare_steps_descending);
}

static void write_line(const struct folding *folding, node_id node, struct output *output)
{
    output_write(output, folding->path.items, folding->path.count);
    if (folding->base_weights) {
        output_text(output, " ");
        output_u64(output, folding->base_weights[node]);
    }
    output_text(output, " ");
    output_u64(output, folding->weights[node]);
    output_text(output, "\n");
}

static bool write_folded(const struct write_request *request, struct output *output, struct error *error)
{
    (void)error;
    /* The marks that folded stacks came with are theirs to keep. */
    const struct metric *metric = &request->profile->metrics.items[request->view.metric];
    struct view marked = request->view;
    marked.annotate |= text_equal(profile_text(request->profile, metric->event), FOLDED_EVENT);
    const struct view *view = &marked;
    struct call_tree *tree =
        call_tree_new(request->profile, view,
                      (struct call_tree_options){CAPTION_BY_TEXT, &view->metric, 1,
                                                 .base = request_base(request), .respell = spell_for_a_line});
    struct folding folding = {
        .tree = tree,
        .weights = call_tree_self_weights(tree, request_series(request), view->weight),
        .base_weights = tree->base ? call_tree_self_weights(tree, request->base, view->weight) : NULL,
    };
    plan_children(&folding, ROOT_NODE);
    while (folding.steps.count > 0) {
        const struct step step = folding.steps.items[--folding.steps.count];
        const size_t length = strlen(step.caption->text);
        folding.path.count = step.prefix_length;
        vector_append(&folding.path, step.caption->text, length);
        if (step.descends) {
            vector_push(&folding.path, ';');
            plan_children(&folding, step.node);
        } else {
            write_line(&folding, step.node, output);
        }
    }
    vector_free(&folding.steps);
    vector_free(&folding.path);
    free(folding.weights);
    free(folding.base_weights);
    call_tree_free(tree);
    return true;
}

const struct writer folded_writer = {
    .name = "folded",
    .suffixes = {{".folded"}},
    .one_metric = true,
    .compares = true,
    .write = write_folded,
};
