#include "converters/report/callers.h"

enum { CHAINS_PER_ROW = 10, CHAIN_BYTES = 2000 };

/* A node at which a row of the sheet has some of its cost. */
struct site {
    uint32_t row;
    node_id node;
    uint64_t weight;
};

static int compare_sites(const void *left, const void *right)
{
    const struct site *a = left, *b = right;
    int order = COMPARE(a->row, b->row);
    order = order ? order : COMPARE(b->weight, a->weight);
    return order ? order : COMPARE(a->node, b->node);
}

static bool is_frame(const struct call_tree *tree, node_id node)
{
    return node != ROOT_NODE && call_tree_caption(tree, node)->kind != FRAME_GROUP;
}

/* Nearest first; direct recursion is counted rather than spelled out. */
static const char *describe_callers(struct sheet *sheet, const struct call_tree *tree, node_id callee)
{
    const struct call_node *nodes = tree->nodes.items;
    AUTO_FREE char_vector text = {0};
    node_id node = nodes[callee].parent;
    while (is_frame(tree, node) && text.count < CHAIN_BYTES) {
        const caption_id caption = nodes[node].caption;
        size_t repeats = 0;
        for (; nodes[node].caption == caption; node = nodes[node].parent)
            repeats++;
        text_append(&text, "%s<- %s", text.count ? " " : "", tree->captions.items[caption].text);
        if (repeats > 1)
            text_append(&text, " (x%zu)", repeats);
    }
    if (is_frame(tree, node))
        text_append(&text, " <- ...");
    return text.count ? arena_string(&sheet->arena, text.items) : "(no caller)";
}

static void add_chains(struct sheet *sheet, const struct call_tree *tree, const struct site *sites,
                       size_t count, size_t most, uint64_t whole)
{
    struct sheet_row *row = &vector_last(&sheet->tables)->rows.items[sites->row];
    row->first_chain = sheet->chains.count;
    const size_t listed = count == most + 1 ? count : MIN(count, most);
    for (size_t i = 0; i < listed; i++)
        vector_push(&sheet->chains, (struct chain){sheet_share(sheet, sites[i].weight, whole),
                                                   describe_callers(sheet, tree, sites[i].node)});
    uint64_t rest = 0;
    for (size_t i = listed; i < count; i++)
        rest = weight_add(rest, sites[i].weight);
    if (rest)
        vector_push(&sheet->chains,
                    (struct chain){sheet_share(sheet, rest, whole),
                                   arena_format(&sheet->arena, "(%zu more chains)", count - listed)});
    row->chain_count = sheet->chains.count - row->first_chain;
}

void sheet_add_callers(struct sheet *sheet, const struct write_request *request, const struct costs *costs,
                       const id_vector *shown, bool of_self)
{
    const struct view *view = &request->view;
    AUTO_FREE uint32_t *places = memory_new(costs->rows.count, sizeof *places); /* in the sheet, plus one */
    for (uint32_t place = 0; place < shown->count; place++)
        places[shown->items[place]] = place + 1;

    AUTO_FREE struct cost *nodes = costs_by_node(costs, request_series(request), view->weight);
    AUTO_FREE VECTOR(struct site) sites = {0};
    for (node_id node = ROOT_NODE + 1; node < costs->tree->nodes.count; node++) {
        const uint32_t place = places[costs->row_of_node[node]];
        const uint64_t weight = of_self ? nodes[node].self : nodes[node].total;
        if (place && weight)
            vector_push(&sites, (struct site){place - 1, node, weight});
    }
    vector_sort(&sites, compare_sites);

    const uint64_t whole = series_whole(request_series(request), view->weight);
    const size_t most =
        request->terminal.columns && !request->report.top ? CHAIN_LINES_ON_A_SCREEN - 1 : CHAINS_PER_ROW;
    for (size_t start = 0, end = 0; start < sites.count; start = end) {
        while (end < sites.count && sites.items[end].row == sites.items[start].row)
            end++;
        add_chains(sheet, costs->tree, sites.items + start, end - start, most, whole);
    }
}
