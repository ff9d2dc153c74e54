#include "binary/demangle/long_lists.h"

#include <string.h>

#include "base/memory.h"

enum { PART_LENGTH = 256, VISITS_PER_BYTE = 4 };

struct folder {
    struct demangle_component *next_link;
    size_t visits_left; /* parts of a name are shared, so a walk may meet them countless times */
};

#define LEFT(node) ((node)->u.s_binary.left)
#define RIGHT(node) ((node)->u.s_binary.right)

/* Returns the rest. */
static struct demangle_component *cut_off_part(struct demangle_component *list)
{
    for (int i = 1; i < PART_LENGTH && RIGHT(list); i++)
        list = RIGHT(list);
    struct demangle_component *rest = RIGHT(list);
    RIGHT(list) = NULL;
    return rest;
}

/* A list of lists prints just like the whole, as an argument pack does. */
static void fold_list(struct folder *folder, struct demangle_component *list)
{
    struct demangle_component *rest = cut_off_part(list);
    if (!rest)
        return;
    *folder->next_link = *list;
    LEFT(list) = folder->next_link++;
    for (; rest; rest = cut_off_part(rest)) {
        list = RIGHT(list) = folder->next_link++;
        *list =
            (struct demangle_component){.type = DEMANGLE_COMPONENT_TEMPLATE_ARGLIST, .u.s_binary.left = rest};
    }
    RIGHT(list) = NULL;
}

/* Function types are not entered: their parameters may refer to arguments by position. */
static void fold(struct folder *folder, struct demangle_component *node)
{
    if (!node || !folder->visits_left)
        return;
    folder->visits_left--;
    if (node->type == DEMANGLE_COMPONENT_TEMPLATE_ARGLIST) {
        for (struct demangle_component *item = node; item && folder->visits_left; item = RIGHT(item))
            fold(folder, LEFT(item));
        fold_list(folder, node);
    } else if (node->type == DEMANGLE_COMPONENT_TEMPLATE || node->type == DEMANGLE_COMPONENT_QUAL_NAME) {
        fold(folder, LEFT(node));
        fold(folder, RIGHT(node));
    } else if (node->type == DEMANGLE_COMPONENT_POINTER || node->type == DEMANGLE_COMPONENT_REFERENCE ||
               node->type == DEMANGLE_COMPONENT_RVALUE_REFERENCE || node->type == DEMANGLE_COMPONENT_CONST) {
        fold(folder, LEFT(node));
    }
}

int demangle_with_long_lists(const char *symbol, struct long_lists_storage *storage,
                             demangle_callbackref callback, void *context)
{
    struct demangle_component *tree =
        cplus_demangle_v3_components(symbol, DMGL_NO_RECURSE_LIMIT, &storage->tree);
    if (!tree)
        return 0;
    /* An argument takes at least a byte, and a list that is folded at most two links for each full part. */
    storage->links = memory_new(2 * strlen(symbol) / PART_LENGTH + 2, sizeof *storage->links);
    fold(&(struct folder){storage->links, VISITS_PER_BYTE * strlen(symbol)}, tree);
    return cplus_demangle_print_callback(DMGL_NO_RECURSE_LIMIT, tree, callback, context);
}
