#include "binary/dwarf/scopes.h"

#include <dwarf.h>

#include "base/text.h"

/* Bounds the recursion. Compilers stop inlining far earlier. */
enum { DEEPEST_NESTING = 1000 };

/* Each search is dearer than the one before, and is made only for what that has left. */
enum search_depth {
    AT_THE_TOP,    /* where gcc describes nearly all code */
    IN_NAMESPACES, /* where clang does */
    IN_FUNCTIONS,  /* also in functions and their types: lambdas, local classes, nested functions */
    EVERYWHERE,    /* also in every other type, for Rust's methods */
};

struct walk {
    struct scope_tree *tree;
    const struct wanted_addresses *addresses;
    bool *is_given_up; /* by address */
    size_t unclaimed;  /* of the others */
};

/* Takes a status from dwarf_child or dwarf_siblingof. */
static bool has_entry(struct walk *walk, int status)
{
    walk->tree->is_damaged |= status < 0;
    return status == 0;
}

/*
 * Gives the entry the addresses that it covers, and returns its scope if there are any.
 *
 * An address stays with the first subprogram that covers it. An inlined call takes it from any scope of the
 * same subprogram, since gcc lets the ranges of siblings overlap, and the later one is then the one that ran.
 */
static uint32_t claim(struct walk *walk, Dwarf_Die *die, uint32_t parent)
{
    struct scope_tree *tree = walk->tree;
    const uint32_t scope = (uint32_t)tree->scopes.count;
    bool has_claimed = false;
    struct covered_addresses covered = {die, walk->addresses};
    for (size_t i; covered_addresses_next(&covered, &i);) {
        if (parent == NO_SCOPE ? tree->innermost[i] != NO_SCOPE : tree->innermost[i] < parent)
            continue;
        walk->unclaimed -= parent == NO_SCOPE && !walk->is_given_up[i];
        tree->innermost[i] = scope;
        has_claimed = true;
    }
    tree->is_damaged |= covered.next_range < 0;
    if (!has_claimed)
        return NO_SCOPE;
    vector_push(&tree->scopes, (struct scope){*die, parent});
    return scope;
}

// NOLINTNEXTLINE(misc-no-recursion)
static void find_inlined_calls(struct walk *walk, Dwarf_Die *parent_die, uint32_t parent, unsigned nesting)
{
    Dwarf_Die die;
    int status = nesting < DEEPEST_NESTING ? dwarf_child(parent_die, &die) : -1;
    for (; has_entry(walk, status); status = dwarf_siblingof(&die, &die)) {
        const int tag = dwarf_tag(&die);
        uint32_t scope = NO_SCOPE;
        if (tag == DW_TAG_inlined_subroutine)
            scope = claim(walk, &die, parent);
        else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block)
            scope = parent;
        if (scope != NO_SCOPE)
            find_inlined_calls(walk, &die, scope, nesting + 1);
    }
}

/* Most entries only declare a function. This asks their abbreviation, and reads nothing of them. */
static bool has_code(Dwarf_Die *die)
{
    return dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges);
}

// NOLINTNEXTLINE(misc-no-recursion)
static void find_subprograms(struct walk *walk, Dwarf_Die *parent_die, enum search_depth depth,
                             unsigned nesting)
{
    Dwarf_Die die;
    int status = nesting < DEEPEST_NESTING ? dwarf_child(parent_die, &die) : -1;
    for (; walk->unclaimed && has_entry(walk, status); status = dwarf_siblingof(&die, &die)) {
        const int tag = dwarf_tag(&die);
        const uint32_t scope =
            tag == DW_TAG_subprogram && has_code(&die) ? claim(walk, &die, NO_SCOPE) : NO_SCOPE;
        if (scope != NO_SCOPE)
            find_inlined_calls(walk, &die, scope, nesting + 1);
        if (depth == EVERYWHERE || (depth == IN_FUNCTIONS && tag == DW_TAG_subprogram))
            find_subprograms(walk, &die, EVERYWHERE, nesting + 1);
        else if (depth != AT_THE_TOP && (tag == DW_TAG_namespace || tag == DW_TAG_module))
            find_subprograms(walk, &die, depth, nesting + 1);
    }
}

/*
 * A unit's ranges take in the bytes that align its functions, and C++ thunks, which gcc does not describe and
 * clang puts at the top. Any deeper search for those is in vain.
 */
static bool is_undescribed(const struct symbol_table *symbols, uint64_t elf_vaddr)
{
    enum { ALIGNMENT = 16 };
    const uint64_t aligned = elf_vaddr / ALIGNMENT * ALIGNMENT;
    const struct symbol *symbol = symbol_table_at(symbols, elf_vaddr);
    if (symbol)
        return text_starts_with(symbol->name, "_ZTh") || text_starts_with(symbol->name, "_ZTv");
    return symbol_table_at(symbols, aligned) && symbol_table_at(symbols, aligned + ALIGNMENT);
}

void scope_tree_build(struct scope_tree *tree, Dwarf_Die *unit, const struct wanted_addresses *addresses,
                      const struct symbol_table *symbols)
{
    *tree = (struct scope_tree){.innermost = memory_new(addresses->count, sizeof *tree->innermost)};
    vector_extend(&tree->scopes, 1);
    AUTO_FREE bool *is_given_up = memory_new(addresses->count, sizeof *is_given_up);
    struct walk walk = {tree, addresses, is_given_up, addresses->count};
    find_subprograms(&walk, unit, AT_THE_TOP, 0);
    for (size_t i = 0; i < addresses->count; i++) {
        is_given_up[i] = tree->innermost[i] == NO_SCOPE && is_undescribed(symbols, addresses->items[i]);
        walk.unclaimed -= is_given_up[i];
    }
    for (enum search_depth depth = IN_NAMESPACES; depth <= EVERYWHERE && walk.unclaimed; depth++)
        find_subprograms(&walk, unit, depth, 0);
}

void scope_tree_free(struct scope_tree *tree)
{
    vector_free(&tree->scopes);
    free(tree->innermost);
}
