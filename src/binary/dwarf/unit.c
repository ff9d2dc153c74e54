#include "binary/dwarf/unit.h"

#include <dwarf.h>

#include "binary/dwarf/lines.h"
#include "binary/dwarf/scopes.h"
#include "binary/dwarf/split_unit.h"

enum { CALL_DISCRIMINATOR = 0x2136 }; /* DW_AT_GNU_discriminator, which libdw has no name for */

/* A scope's function, and where in its parent it was called. */
struct named_scope {
    struct die_function function;
    const char *call_file;
    uint32_t call_line, call_discriminator;
    bool is_hidden; /* an inlined call that is not wanted or has no name: it counts as its caller */
};

static struct named_scope *name_scopes(struct unit *unit, struct unit_reader *reader, struct scope_tree *tree,
                                       struct line_table *lines)
{
    const struct debug_info *info = reader->handle.info;
    struct named_scope *named = memory_new(tree->scopes.count, sizeof *named);
    for (size_t i = 1; i < tree->scopes.count; i++) {
        struct scope *scope = &tree->scopes.items[i];
        const bool is_inlined = scope->parent != NO_SCOPE;
        const bool is_wanted =
            !is_inlined || (reader->detail == NAMES_INLINES && !named[scope->parent].is_hidden);
        if (is_wanted && !info->missing_supplement) {
            named[i].function = function_namer_name(&reader->namer, &reader->handle, &scope->die);
            unit->is_damaged |= is_inlined && !named[i].function.system_name;
        }
        if (is_inlined) {
            named[i].is_hidden = !named[i].function.system_name;
            named[i].call_file =
                line_table_path(lines, die_number(&scope->die, DW_AT_call_file), &reader->arena);
            named[i].call_line = die_number(&scope->die, DW_AT_call_line);
            if (reader->wants_discriminators)
                named[i].call_discriminator = die_number(&scope->die, CALL_DISCRIMINATOR);
        }
    }
    return named;
}

/* `frame` brings the place of the address itself, which belongs to the innermost scope. */
static void add_frames(struct unit *unit, const struct scope_tree *tree, const struct named_scope *named,
                       uint32_t scope, struct inline_frame frame)
{
    do {
        frame.function = named[scope].function;
        if (!named[scope].is_hidden)
            vector_push(&unit->frames, frame);
        frame.file = named[scope].call_file;
        frame.line = named[scope].call_line;
        frame.discriminator = named[scope].call_discriminator;
        scope = tree->scopes.items[scope].parent;
    } while (scope != NO_SCOPE);
}

void unit_read(struct unit *unit, struct unit_reader *reader)
{
    const struct wanted_addresses addresses = {unit->elf_vaddrs.items, unit->elf_vaddrs.count,
                                               reader->handle.info->code_start};
    Dwarf_Die die;
    if (!dwarf_offdie(reader->handle.dwarf, unit->die_offset, &die)) {
        unit->is_damaged = true;
        return;
    }
    struct line_table lines;
    AUTO_FREE struct line_row *rows = memory_new(addresses.count, sizeof *rows);
    unit->is_damaged =
        !line_table_open(&lines, &reader->handle, &die) || !line_table_find(&lines, &addresses, rows);

    struct scope_tree tree;
    Dwarf_Die root = split_unit_root(&reader->handle, &die, &unit->missing_split_file);
    scope_tree_build(&tree, &root, &addresses, reader->symbols);
    unit->is_damaged |= tree.is_damaged;
    AUTO_FREE struct named_scope *named = name_scopes(unit, reader, &tree, &lines);

    vector_push(&unit->starts, 0);
    for (size_t i = 0; i < addresses.count; i++) {
        const char *file = rows[i].is_found ? line_table_path(&lines, rows[i].file, &reader->arena) : NULL;
        add_frames(unit, &tree, named, tree.innermost[i],
                   (struct inline_frame){
                       .file = file, .line = rows[i].line, .discriminator = rows[i].discriminator});
        vector_push(&unit->starts, (uint32_t)unit->frames.count);
    }
    shortage_check();
    scope_tree_free(&tree);
    line_table_free(&lines);
}

void unit_free(struct unit *unit)
{
    vector_free(&unit->elf_vaddrs);
    vector_free(&unit->frames);
    vector_free(&unit->starts);
}
