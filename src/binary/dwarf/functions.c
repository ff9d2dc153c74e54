#include "binary/dwarf/functions.h"

#include <dwarf.h>

#include "base/text.h"

/* These bound the work on damaged files, whose references may run in circles. */
enum { MOST_REFERENCES = 16, MOST_SCOPES = 64 };

uint32_t die_number(Dwarf_Die *die, unsigned attribute_name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr(die, attribute_name, &attribute), &value) == 0 ? (uint32_t)value : 0;
}

static const char *die_string(Dwarf_Die *die, unsigned attribute_name)
{
    Dwarf_Attribute attribute;
    const char *text = dwarf_formstring(dwarf_attr(die, attribute_name, &attribute));
    return text && *text ? text : NULL;
}

static bool follow(Dwarf_Die *die, unsigned attribute_name)
{
    Dwarf_Attribute attribute;
    Dwarf_Die target;
    if (!dwarf_formref_die(dwarf_attr(die, attribute_name, &attribute), &target))
        return false;
    *die = target;
    return true;
}

/* What an entry says, together with those that it completes; the last of them stands in the source's scope.
 */
struct declaration {
    Dwarf_Die die, with_file;
    const char *name, *linkage_name;
    uint32_t line;
};

static struct declaration declaration_of(Dwarf_Die die)
{
    struct declaration found = {0};
    for (unsigned i = 0; i < MOST_REFERENCES; i++) {
        found.die = die;
        found.name = found.name ? found.name : die_string(&die, DW_AT_name);
        found.line = found.line ? found.line : die_number(&die, DW_AT_decl_line);
        if (!found.with_file.addr && dwarf_hasattr(&die, DW_AT_decl_file))
            found.with_file = die;
        if (!found.linkage_name && !(found.linkage_name = die_string(&die, DW_AT_linkage_name)))
            found.linkage_name = die_string(&die, DW_AT_MIPS_linkage_name);
        if (!follow(&die, DW_AT_abstract_origin) && !follow(&die, DW_AT_specification) &&
            !follow(&die, DW_AT_signature))
            break;
    }
    return found;
}

/* ---- Scopes ---- */

static const u64_vector *children_of(struct function_namer *namer, Dwarf_Die *parent)
{
    const size_t known = namer->children.count;
    const uint32_t id =
        table_intern(&namer->children, &(struct known_children){parent->addr}, sizeof parent->addr);
    u64_vector *offsets = &namer->children.items[id].offsets;
    Dwarf_Die child;
    if (id == known)
        for (int status = dwarf_child(parent, &child); status == 0; status = dwarf_siblingof(&child, &child))
            vector_push(offsets, dwarf_cuoffset(&child));
    return offsets;
}

/* Steps to the entry around this one. False at the top of the unit. */
static bool step_out(struct function_namer *namer, Dwarf_Die *die)
{
    Dwarf_Die parent;
    const uint64_t offset = dwarf_cuoffset(die);
    char *unit_start = (char *)die->addr - offset;
    if (!dwarf_diecu(die, &parent, NULL, NULL))
        return false;
    for (unsigned depth = 0; depth < MOST_SCOPES; depth++) {
        const u64_vector *children = children_of(namer, &parent);
        const size_t rank = vector_rank(children, offset);
        if (rank == 0)
            return false;
        if (children->items[rank - 1] == offset) {
            *die = parent;
            return depth > 0;
        }
        if (!dwarf_die_addr_die(dwarf_cu_getdwarf(die->cu), unit_start + children->items[rank - 1], &parent))
            return false;
    }
    return false;
}

/* NULL for an entry that adds nothing to the names inside it. */
static const char *scope_name(struct declaration *scope, const char *inner_name)
{
    switch (dwarf_tag(&scope->die)) {
    case DW_TAG_namespace:
        return scope->name ? scope->name : "(anonymous namespace)";
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type:
        return scope->name                                  ? scope->name
               : text_starts_with(inner_name, "operator()") ? "{lambda}"
                                                            : "{unnamed type}";
    case DW_TAG_subprogram:
        return scope->name;
    default:
        return NULL;
    }
}

static bool may_have_scopes(Dwarf_Die *die)
{
    Dwarf_Die unit;
    switch (dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1) {
    case DW_LANG_C89:
    case DW_LANG_C:
    case DW_LANG_C99:
    case DW_LANG_C11:
    case DW_LANG_Go:
    case DW_LANG_Mips_Assembler:
        return false;
    default:
        return true;
    }
}

/* gcc gives no linkage name to what cannot be seen from other files, which includes most lambdas. */
static const char *qualify(struct function_namer *namer, struct declaration declaration)
{
    const char *names[MOST_SCOPES] = {declaration.name};
    size_t count = 1;
    if (!may_have_scopes(&declaration.die))
        return declaration.name;
    for (unsigned i = 1; i < MOST_SCOPES && step_out(namer, &declaration.die); i++) {
        /* A block stands where it is, whatever it is an instance of. */
        if (dwarf_tag(&declaration.die) == DW_TAG_lexical_block)
            continue;
        declaration = declaration_of(declaration.die);
        if ((names[count] = scope_name(&declaration, names[count - 1])))
            count++;
    }
    AUTO_FREE char_vector text = {0};
    while (count--)
        text_append(&text, "%s%s", names[count], count ? "::" : "");
    return arena_string(&namer->arena, text.items);
}

/* dwarf_decl_file would decode the unit's whole line program. Only the main file's tables are at hand. */
static const char *declared_file(struct function_namer *namer, const struct debug_handle *handle,
                                 Dwarf_Die *die)
{
    Dwarf_Die unit;
    if (!die->addr || dwarf_cu_getdwarf(die->cu) != handle->dwarf)
        return NULL;
    const size_t known = namer->units.count;
    const uint32_t id = table_intern(&namer->units, &(struct known_unit){die->cu}, sizeof(Dwarf_CU *));
    struct line_table *lines = &namer->units.items[id].lines;
    if (id == known && !(dwarf_diecu(die, &unit, NULL, NULL) && line_table_open(lines, handle, &unit)))
        return NULL;
    const char *path = line_table_path(lines, die_number(die, DW_AT_decl_file), &namer->arena);
    /* A type unit does not say where it was compiled, so its spelling of a file is not that of the lines. */
    return path && (*path == '/' || *lines->unit_directory) ? path : NULL;
}

struct die_function function_namer_name(struct function_namer *namer, const struct debug_handle *handle,
                                        Dwarf_Die *die)
{
    /* All inlined instances of a function share their origin. */
    Dwarf_Die origin = *die;
    follow(&origin, DW_AT_abstract_origin);
    const size_t known = namer->functions.count;
    const uint32_t id =
        table_intern(&namer->functions, &(struct known_function){origin.addr}, sizeof origin.addr);
    struct die_function *function = &namer->functions.items[id].function;
    if (id == known) {
        struct declaration declaration = declaration_of(origin);
        function->system_name = declaration.linkage_name ? declaration.linkage_name : declaration.name;
        function->start_line = declaration.line;
        function->start_file = declared_file(namer, handle, &declaration.with_file);
        function->origin = declaration.die.addr;
        if (!declaration.linkage_name && declaration.name)
            function->qualified_name = qualify(namer, declaration);
    }
    return *function;
}

void function_namer_free(struct function_namer *namer)
{
    vector_each (children, &namer->children)
        vector_free(&children->offsets);
    vector_each (unit, &namer->units)
        line_table_free(&unit->lines);
    table_free(&namer->units);
    table_free(&namer->children);
    table_free(&namer->functions);
    arena_free(&namer->arena);
}
