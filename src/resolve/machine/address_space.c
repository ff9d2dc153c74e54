#include "resolve/machine/address_space.h"

/*
 * A treap, ordered by start. Functions here take over the references that they are given and return new ones.
 */
struct mapping_node {
    struct mapping mapping;
    struct mapping_node *left, *right;
    uint32_t priority, references;
};

struct halves {
    struct mapping_node *below, *above;
};

static struct mapping_node *node_new(struct mapping mapping)
{
    struct mapping_node *node = memory_new(1, sizeof *node);
    /* The node's address is mixed in so that no input can unbalance the tree. */
    const uint64_t priority = XXH3_64bits_withSeed(&mapping.start, sizeof mapping.start, (uintptr_t)node);
    *node = (struct mapping_node){.mapping = mapping, .priority = (uint32_t)priority, .references = 1};
    return node;
}

static struct mapping_node *share(struct mapping_node *node)
{
    if (node)
        node->references++;
    return node;
}

static void release(struct mapping_node *node)
{
    if (!node || --node->references)
        return;
    release(node->left);
    release(node->right);
    free(node);
}

/* A node like this one that nobody else can see. */
static struct mapping_node *unshare(struct mapping_node *node)
{
    if (node->references == 1)
        return node;
    node->references--;
    struct mapping_node *copy = memory_new(1, sizeof *copy);
    *copy = (struct mapping_node){node->mapping, share(node->left), share(node->right), node->priority, 1};
    return copy;
}

static struct mapping_node *join(struct mapping_node *below, struct mapping_node *above)
{
    if (!below || !above)
        return below ? below : above;
    if (below->priority > above->priority) {
        below = unshare(below);
        below->right = join(below->right, above);
        return below;
    }
    above = unshare(above);
    above->left = join(below, above->left);
    return above;
}

/* A mapping that straddles the address is cut short, and its other part is left in `rest`. */
static struct halves split(struct mapping_node *node, uint64_t runtime_addr, struct mapping *rest)
{
    if (!node)
        return (struct halves){0};
    node = unshare(node);
    struct mapping *mapping = &node->mapping;
    if (mapping->start >= runtime_addr) {
        const struct halves halves = split(node->left, runtime_addr, rest);
        node->left = halves.above;
        return (struct halves){halves.below, node};
    }
    if (mapping->end > runtime_addr) {
        *rest = *mapping;
        rest->file_offset += runtime_addr - mapping->start;
        rest->start = mapping->end = runtime_addr;
    }
    const struct halves halves = split(node->right, runtime_addr, rest);
    node->right = halves.below;
    return (struct halves){node, halves.above};
}

static struct mapping_node *prepend(struct mapping mapping, struct mapping_node *above)
{
    return mapping.module == NO_MODULE ? above : join(node_new(mapping), above);
}

static struct mapping_node *overlay(struct mapping_node *root, struct mapping mapping)
{
    if (mapping.start >= mapping.end)
        return root;
    struct mapping tail = {0}, covered = {0};
    const struct halves at_end = split(root, mapping.end, &tail);
    const struct halves at_start = split(at_end.below, mapping.start, &covered);
    release(at_start.above);
    return join(at_start.below, prepend(mapping, prepend(tail, at_end.above)));
}

/* Any one that holds an address from `first` through `last`. */
ALWAYS_INLINE const struct mapping *find(const struct mapping_node *node, uint64_t first, uint64_t last)
{
    while (node && (last < node->mapping.start || first >= node->mapping.end))
        node = last < node->mapping.start ? node->left : node->right;
    return node ? &node->mapping : NULL;
}

void address_space_map(struct address_space *space, struct mapping mapping)
{
    space->root = overlay(space->root, mapping);
}

bool address_space_has_code_in(const struct address_space *space, struct mapping range)
{
    return find(space->root, range.start, range.end - 1);
}

const struct mapping *address_space_find(const struct address_space *space, uint64_t runtime_addr)
{
    return find(space->root, runtime_addr, runtime_addr);
}

void address_space_lay_line(struct address_space *space, struct mapping line)
{
    space->lines = overlay(space->lines, line);
}

const struct mapping *address_space_find_line(const struct address_space *space, uint64_t runtime_addr)
{
    return find(space->lines, runtime_addr, runtime_addr);
}

bool address_space_has_lines_in(const struct address_space *space, struct mapping range)
{
    return find(space->lines, range.start, range.end - 1);
}

struct neighbours address_space_neighbours(const struct address_space *space, uint64_t runtime_addr)
{
    struct neighbours found = {0};
    for (const struct mapping_node *node = space->root; node;) {
        const bool is_above = node->mapping.start > runtime_addr;
        *(is_above ? &found.above : &found.below) = &node->mapping;
        node = is_above ? node->left : node->right;
    }
    return found;
}

struct address_space address_space_copy(const struct address_space *space)
{
    share(space->root);
    share(space->lines);
    return *space;
}

void address_space_clear(struct address_space *space)
{
    release(space->root);
    release(space->lines);
    *space = (struct address_space){0};
}
