/* A tree is first grown as a trie, in whatever order the stacks come, and then renumbered into preorder. */
#include "views/tree/call_tree.h"

struct edge {
    node_id parent;
    caption_id caption;
};

struct fork {
    struct edge edge; /* the key */
    node_id child;
};

/*
 * New paths are added in one go, so most nodes directly follow their parent and are found by that. Only the
 * others, at most one for each stack, are indexed.
 */
struct trie {
    VECTOR(struct edge) nodes;
    TABLE(struct fork) forks;
};

/* A total or a call that needs a node. */
struct request {
    node_id top; /* from which it hangs: its group's, or the root */
    stack_id stack;
    node_id *node;
};

/* A thread's totals mostly have the labels of the one before, and so its group. */
struct last_group {
    label_set labels;
    node_id top;
    bool is_known;
};

/* Where a stack ends when it hangs from `top`. A zeroed one says nothing, as no stack ends at the root. */
struct memo {
    node_id top, node;
};

struct builder {
    struct call_tree *tree;
    const struct profile *profile; /* whose stacks are being added */
    struct captioner *captioner;
    struct trie trie;
    VECTOR(struct request) requests;
    size_t requests_met;
    struct last_group *last_groups; /* by thread */
    struct memo *memos;             /* by stack */
    id_vector pending;              /* the stacks between a leaf and its nearest known ancestor */
};

static struct trie trie_new(void)
{
    struct trie trie = {0};
    vector_push(&trie.nodes, (struct edge){NO_ID, NO_ID});
    return trie;
}

static node_id trie_child(struct trie *trie, node_id parent, caption_id caption)
{
    const struct fork fork = {{parent, caption}, (node_id)trie->nodes.count};
    if (parent + 1 < trie->nodes.count) {
        const struct edge *next = &trie->nodes.items[parent + 1];
        if (next->parent == parent && next->caption == caption)
            return parent + 1;
        const uint32_t id = table_intern(&trie->forks, &fork, sizeof fork.edge);
        if (trie->forks.items[id].child != fork.child)
            return trie->forks.items[id].child;
    }
    if (fork.child == NO_ID - 1)
        memory_exhausted();
    vector_push(&trie->nodes, fork.edge);
    return fork.child;
}

/* The ids below `count`, stably sorted by their keys, which are below `key_count`. The caller frees them. */
static uint32_t *ids_by_key(const uint32_t *keys, size_t count, size_t key_count)
{
    AUTO_FREE uint32_t *starts = memory_new(key_count + 1, sizeof *starts);
    for (size_t id = 0; id < count; id++)
        starts[keys[id] + 1]++;
    for (size_t key = 1; key < key_count; key++)
        starts[key] += starts[key - 1];
    uint32_t *ids = memory_new(count, sizeof *ids);
    for (uint32_t id = 0; id < count; id++)
        ids[starts[keys[id]]++] = id;
    return ids;
}

static void turn_to(struct builder *builder, const struct profile *profile, enum side side,
                    const uint32_t *tags)
{
    builder->profile = profile;
    captioner_turn_to(builder->captioner, profile, side, tags);
    free(builder->last_groups);
    builder->last_groups = memory_new(profile->threads.count, sizeof *builder->last_groups);
}

static node_id child_if_any(struct builder *builder, node_id parent, caption_id caption)
{
    return caption == NO_ID ? parent : trie_child(&builder->trie, parent, caption);
}

static node_id top_of(struct builder *builder, struct owner owner)
{
    const struct view *view = &builder->tree->view;
    struct last_group *last = &builder->last_groups[owner.thread];
    if (!last->is_known ||
        (last->labels != owner.labels && (view->group_keys.count || view->field_keys.count))) {
        const node_id group = child_if_any(builder, ROOT_NODE, captioner_group(builder->captioner, owner));
        *last = (struct last_group){
            owner.labels, child_if_any(builder, group, captioner_fields(builder->captioner, owner)), true};
    }
    return last->top;
}

/* Returns where the node of each total will be. */
static node_id *request_totals(struct builder *builder, const struct call_tree_options *options)
{
    const struct profile *own = builder->tree->profile, *profile = builder->profile;
    AUTO_FREE bool *wanted = memory_new(profile->metrics.count, sizeof *wanted);
    for (size_t index = 0; index < (options->metrics ? options->metric_count : own->metrics.count); index++) {
        metric_id metric = options->metrics ? options->metrics[index] : (metric_id)index;
        if (metric != NO_ID && profile != own)
            metric = series_in(profile, (struct series){own, metric}).metric;
        if (metric != NO_ID)
            wanted[metric] = true;
    }
    node_id *nodes = memory_new(profile->totals.count, sizeof *nodes);
    for (total_id id = 0; id < profile->totals.count; id++) {
        const struct total *total = &profile->totals.items[id];
        nodes[id] = NO_ID;
        if (wanted[total->metric])
            vector_push(&builder->requests,
                        (struct request){top_of(builder, total_owner(total)), total->stack, &nodes[id]});
    }
    return nodes;
}

static node_id *request_calls(struct builder *builder)
{
    node_id *nodes = memory_new(builder->profile->calls.count, sizeof *nodes);
    for (size_t id = 0; id < builder->profile->calls.count; id++) {
        const struct call *call = &builder->profile->calls.items[id];
        const node_id top = top_of(builder, (struct owner){call->thread, call->labels});
        vector_push(&builder->requests, (struct request){top, call->stack, &nodes[id]});
    }
    return nodes;
}

static node_id add_stack(struct builder *builder, node_id top, stack_id stack)
{
    const struct profile *profile = builder->profile;
    if (stack == EMPTY_STACK)
        return trie_child(&builder->trie, top, captioner_unknown(builder->captioner));

    node_id node = top;
    for (; stack != EMPTY_STACK; stack = profile->stacks.items[stack].parent) {
        const struct memo memo = builder->memos[stack];
        if (memo.node != ROOT_NODE && memo.top == top) {
            node = memo.node;
            break;
        }
        vector_push(&builder->pending, stack);
    }
    while (builder->pending.count > 0) {
        stack = builder->pending.items[--builder->pending.count];
        const location_id location = profile->stacks.items[stack].location;
        for (const caption_id *caption = captioner_location(builder->captioner, location); *caption != NO_ID;
             caption++)
            node = trie_child(&builder->trie, node, *caption);
        builder->memos[stack] = (struct memo){top, node};
    }
    return node;
}

/* Meets the new requests group by group, so that one memo for each stack is enough. */
static void add_stacks(struct builder *builder)
{
    const size_t count = builder->requests.count - builder->requests_met;
    if (!count)
        return;
    const struct request *requests = builder->requests.items + builder->requests_met;
    AUTO_FREE node_id *tops = memory_new(count, sizeof *tops);
    for (size_t index = 0; index < count; index++)
        tops[index] = requests[index].top;
    AUTO_FREE uint32_t *order = ids_by_key(tops, count, builder->trie.nodes.count);
    builder->memos = memory_new(builder->profile->stacks.count, sizeof *builder->memos);
    for (size_t index = 0; index < count; index++)
        *requests[order[index]].node = add_stack(builder, tops[order[index]], requests[order[index]].stack);
    free(builder->memos);
    builder->requests_met += count;
}

static void reverse_paths(struct builder *builder)
{
    const struct edge *forward = builder->trie.nodes.items;
    AUTO_FREE node_id *mirror = memory_new(builder->trie.nodes.count, sizeof *mirror);
    struct trie reversed = trie_new();
    vector_each (request, &builder->requests) {
        node_id *end = &mirror[*request->node];
        if (*end == ROOT_NODE)
            for (node_id node = *request->node; node != ROOT_NODE; node = forward[node].parent)
                *end = trie_child(&reversed, *end, forward[node].caption);
        *request->node = *end;
    }
    table_free(&reversed.forks);
    vector_free(&builder->trie.nodes);
    builder->trie = reversed;
}

/* The place of each node in preorder, with siblings in caption order. The caller frees it. */
static node_id *preorder_ids(const struct trie *trie, size_t caption_count, const uint32_t *sizes)
{
    const struct edge *nodes = trie->nodes.items;
    const size_t count = trie->nodes.count;
    AUTO_FREE uint32_t *scratch = memory_new(count, sizeof *scratch);
    for (node_id node = 1; node < count; node++)
        scratch[node] = nodes[node].caption + 1;
    AUTO_FREE node_id *by_caption = ids_by_key(scratch, count, caption_count + 1);

    /* First relative to the parent: a node comes after the subtrees of its lesser siblings. */
    uint32_t *placed_below = memset(scratch, 0, count * sizeof *scratch);
    node_id *ids = memory_new(count, sizeof *ids);
    for (size_t index = 1; index < count; index++) {
        const node_id node = by_caption[index];
        ids[node] = placed_below[nodes[node].parent] + 1;
        placed_below[nodes[node].parent] += sizes[node];
    }
    for (node_id node = 1; node < count; node++)
        ids[node] += ids[nodes[node].parent];
    return ids;
}

static void renumber(struct builder *builder)
{
    struct call_tree *tree = builder->tree;
    struct edge *edges = builder->trie.nodes.items;
    const size_t count = builder->trie.nodes.count;
    AUTO_FREE caption_id *sorted_captions = captioner_finish(builder->captioner);
    AUTO_FREE uint32_t *sizes = memory_new(count, sizeof *sizes);
    for (size_t node = count; node-- > 1;) {
        edges[node].caption = sorted_captions[edges[node].caption];
        sizes[edges[node].parent] += ++sizes[node];
    }
    AUTO_FREE node_id *ids = preorder_ids(&builder->trie, tree->captions.count, sizes);

    vector_extend(&tree->nodes, count);
    struct call_node *nodes = tree->nodes.items;
    nodes[ROOT_NODE] = (struct call_node){NO_ID, NO_ID, 0, (node_id)count};
    for (node_id node = 1; node < count; node++) {
        const node_id parent = ids[edges[node].parent];
        const uint32_t depth = nodes[parent].depth + 1;
        nodes[ids[node]] = (struct call_node){parent, edges[node].caption, depth, ids[node] + sizes[node]};
        tree->max_depth = MAX(tree->max_depth, depth);
    }
    vector_each (request, &builder->requests)
        *request->node = ids[*request->node];
}

struct call_tree *call_tree_new(const struct profile *profile, const struct view *view,
                                struct call_tree_options options)
{
    struct call_tree *tree = memory_new(1, sizeof *tree);
    *tree = (struct call_tree){profile, options.base, *view};
    const struct series now = {profile, view->metric};
    if (options.identity != CAPTION_BY_TEXT)
        tree->captions.identities =
            identities_new(now, options.base ? series_in(options.base, now) : (struct series){0});
    struct builder builder = {
        .tree = tree,
        .captioner = captioner_new(view, options.identity, options.respell, &tree->captions),
        .trie = trie_new(),
    };
    turn_to(&builder, profile, AFTER, options.tags);
    tree->node_of_total = request_totals(&builder, &options);
    tree->node_of_call = options.with_calls ? request_calls(&builder) : NULL;
    add_stacks(&builder);
    if (options.base) {
        turn_to(&builder, options.base, BEFORE, NULL);
        tree->node_of_base_total = request_totals(&builder, &options);
        add_stacks(&builder);
    }
    free(builder.last_groups);
    vector_free(&builder.pending);
    table_free(&builder.trie.forks);
    if (view->reverse)
        reverse_paths(&builder);
    renumber(&builder);
    vector_free(&builder.trie.nodes);
    vector_free(&builder.requests);
    return tree;
}

void call_tree_free(struct call_tree *tree)
{
    if (!tree)
        return;
    captions_free(&tree->captions);
    vector_free(&tree->nodes);
    free(tree->node_of_total);
    free(tree->node_of_base_total);
    free(tree->node_of_call);
    free(tree);
}

bool *call_tree_hidden_captions(const struct call_tree *tree, struct series series)
{
    bool *is_hidden = memory_new(tree->captions.count, sizeof *is_hidden);
    for (caption_id id = 0; series.lens && id < tree->captions.count; id++)
        vector_each (name, &series.lens->hidden)
            is_hidden[id] |= strcmp(*name, tree->captions.items[id].function) == 0;
    return is_hidden;
}

uint64_t *call_tree_self_weights(const struct call_tree *tree, struct series series, enum weight_kind weight)
{
    uint64_t *weights = memory_new(tree->nodes.count, sizeof *weights);
    const node_id *ends = call_tree_ends(tree, series.profile);
    for (total_id id = 0; id < series.profile->totals.count; id++) {
        const struct total *total = &series.profile->totals.items[id];
        if (series_has_total(series, id))
            weights[ends[id]] = weight_add(weights[ends[id]], total_weight(total, weight));
    }
    AUTO_FREE bool *is_hidden =
        series.lens && series.lens->hidden.count ? call_tree_hidden_captions(tree, series) : NULL;
    for (size_t id = tree->nodes.count; is_hidden && id-- > 1;) {
        const struct call_node *node = &tree->nodes.items[id];
        if (is_hidden[node->caption]) {
            weights[node->parent] = weight_add(weights[node->parent], weights[id]);
            weights[id] = 0;
        }
    }
    return weights;
}

void call_tree_accumulate(const struct call_tree *tree, uint64_t *weights)
{
    for (size_t node = tree->nodes.count; node-- > 1;) {
        const node_id parent = tree->nodes.items[node].parent;
        weights[parent] = weight_add(weights[parent], weights[node]);
    }
}
