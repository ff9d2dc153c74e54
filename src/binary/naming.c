#include "binary/naming.h"

#include "base/string_table.h"
#include <stdatomic.h>

#include "base/text.h"

/* A function as its source spells it. Equal ones mostly share their pointers, which saves reading the text.
 */
struct sighting {
    const char *system_name, *qualified_name, *file, *start_file;
    uint32_t start_line; /* the key ends here */
    uint32_t function;
};

struct distinct_function {
    string_id system_name, qualified_name, file, start_file;
    uint32_t start_line;
};

struct naming {
    struct name_sources sources;
    struct symbolization *result;
    TABLE(struct sighting) sightings;
    TABLE(struct distinct_function) functions; /* in step with those of the result */
    struct string_table strings;
    struct go_namer *go;
};

static uint32_t add_function(struct naming *naming, const struct sighting *seen)
{
    const char *start_file =
        seen->start_file && !text_equal(seen->start_file, seen->file) ? seen->start_file : "";
    const struct distinct_function key = {
        string_intern(&naming->strings, seen->system_name),
        string_intern(&naming->strings, seen->qualified_name ? seen->qualified_name : ""),
        string_intern(&naming->strings, seen->file), string_intern(&naming->strings, start_file),
        seen->start_line};
    const uint32_t id = table_intern(&naming->functions, &key, sizeof key);
    struct symbolization *result = naming->result;
    if (id == result->functions.count) {
        vector_push(&result->functions,
                    (struct source_function){
                        seen->qualified_name ? arena_string(&result->arena, seen->qualified_name) : NULL,
                        arena_string(&result->arena, seen->system_name),
                        arena_string(&result->arena, seen->file), seen->start_line,
                        *start_file ? arena_string(&result->arena, start_file) : NULL});
    }
    return id;
}

static void add_frame(struct naming *naming, const struct inline_frame *frame)
{
    const struct sighting seen = {frame->function.system_name,    frame->function.qualified_name,
                                  frame->file ? frame->file : "", frame->function.start_file,
                                  frame->function.start_line,     NO_ID};
    const uint32_t id = table_intern(&naming->sightings, &seen, KEY_THROUGH(struct sighting, start_line));
    if (naming->sightings.items[id].function == NO_ID)
        naming->sightings.items[id].function = add_function(naming, &seen);
    vector_push(&naming->result->frames, (struct source_frame){naming->sightings.items[id].function,
                                                               frame->line, frame->discriminator});
}

static bool is_symbol_of(const char *symbol, const struct die_function *function)
{
    const size_t length = strlen(function->system_name);
    if (text_starts_with(symbol, function->system_name) && strchr(".@", symbol[length]))
        return true;
    /* A C++ function that no other file sees has only its bare name in DWARF. */
    AUTO_FREE char *mangled = string_format("%zu%s", length, function->system_name);
    return function->qualified_name && text_starts_with(symbol, "_Z") && strstr(symbol, mangled);
}

/*
 * Where the linker has folded functions into one, lines and inline frames are of the one that DWARF
 * describes, so the name must be too. The names that a C library reserves are only its inner ones for the
 * public function.
 */
static const char *choose_alias(const struct symbol_table *table, const struct symbol *symbol,
                                const struct die_function *described)
{
    const char *name = described->system_name;
    size_t rank = vector_rank(&table->aliases, symbol->elf_vaddr);
    if (!name || !rank || table->aliases.items[rank - 1].elf_vaddr != symbol->elf_vaddr ||
        (name[0] == '_' && name[1] != 'Z' && name[1] != 'R') || is_symbol_of(symbol->name, described))
        return symbol->name;
    for (; rank && table->aliases.items[rank - 1].elf_vaddr == symbol->elf_vaddr; rank--)
        if (!strchr(table->aliases.items[rank - 1].name, '@') &&
            is_symbol_of(table->aliases.items[rank - 1].name, described))
            return table->aliases.items[rank - 1].name;
    return symbol->name;
}

static void add_chain(struct naming *naming, struct inline_chain chain, const struct symbol *symbol)
{
    struct inline_frame outermost = chain.count ? chain.frames[chain.count - 1] : (struct inline_frame){0};
    /* The symbol is what other tools show, and it is mangled even where DWARF has only a bare name. */
    if (symbol) {
        outermost.function.system_name = choose_alias(naming->sources.symbols, symbol, &outermost.function);
        outermost.function.qualified_name = NULL;
    }
    if (!outermost.function.system_name)
        return;
    for (size_t i = 0; i + 1 < chain.count; i++) {
        struct inline_frame frame = chain.frames[i];
        /* A part of the function that was inlined back into it goes by the same name. */
        if (frame.function.origin == outermost.function.origin)
            frame.function = outermost.function;
        add_frame(naming, &frame);
    }
    add_frame(naming, &outermost);
}

static void add_go_frames(struct naming *naming, uint64_t elf_vaddr, enum name_detail detail)
{
    const go_frame_vector *frames = go_namer_frames(naming->go, elf_vaddr);
    vector_each (frame, frames)
        if (detail == NAMES_INLINES || frame == vector_last(frames))
            add_frame(naming, &(struct inline_frame){{frame->function, .start_line = frame->start_line},
                                                     frame->file,
                                                     frame->line});
}

struct demangling {
    const struct symbolization *result;
    enum symbol_dialect dialect;
    char **names; /* by function */
    atomic_size_t next;
};

static void demangle_some(void *argument)
{
    struct demangling *all = argument;
    for (size_t i; (i = all->next++) < all->result->functions.count;)
        if (!all->result->functions.items[i].name)
            all->names[i] = demangle(all->result->functions.items[i].system_name, all->dialect);
}

/* Gives a name to each function that has none yet. For C++ that is most of the work of naming. */
static void demangle_functions(struct symbolization *result, enum symbol_dialect dialect,
                               struct workers *workers)
{
    enum { FUNCTIONS_PER_HELPER = 1000, MOST_HELPERS = 7 };
    AUTO_FREE char **names = memory_new(result->functions.count, sizeof *names);
    struct demangling all = {result, dialect, names};
    struct task helpers[MOST_HELPERS] = {0};
    for (size_t i = 0; i < MIN(MOST_HELPERS, result->functions.count / FUNCTIONS_PER_HELPER); i++)
        task_start(workers, &helpers[i], demangle_some, &all);
    demangle_some(&all);
    for (size_t i = 0; i < MOST_HELPERS; i++)
        task_cancel(workers, &helpers[i]);
    for (size_t i = 0; i < result->functions.count; i++) {
        if (names[i])
            result->functions.items[i].name = arena_string(&result->arena, names[i]);
        free(names[i]);
    }
}

void name_addresses(struct name_sources sources, struct symbolize_request request,
                    struct symbolization *result)
{
    struct naming naming = {
        .sources = sources, .result = result, .go = sources.go ? go_namer_new(sources.go) : NULL};
    for (size_t i = 0; i < request.count; i++) {
        const uint32_t first_frame = (uint32_t)result->frames.count;
        const struct inline_chain chain =
            sources.dwarf ? inline_lookup_chain(sources.dwarf, i) : (struct inline_chain){0};
        if (sources.go && !chain.count)
            add_go_frames(&naming, request.elf_vaddrs[i], request.detail);
        if (result->frames.count == first_frame)
            add_chain(&naming, chain, symbol_table_at(sources.symbols, request.elf_vaddrs[i]));
        vector_push(&result->chains,
                    (struct source_chain){first_frame, (uint32_t)result->frames.count - first_frame});
    }
    demangle_functions(result, sources.dialect, request.workers);
    table_free(&naming.sightings);
    table_free(&naming.functions);
    string_table_free(&naming.strings);
    go_namer_free(naming.go);
}
