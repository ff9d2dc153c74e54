#include "binary/naming.h"

#include "base/string_table.h"

/* A function as its source spells it. Equal ones mostly share their pointers, which saves reading the text.
 */
struct sighting {
    const char *system_name, *qualified_name, *file;
    uint32_t start_line; /* the key ends here */
    uint32_t function;
};

struct distinct_function {
    string_id system_name, qualified_name, file;
    uint32_t start_line;
};

struct naming {
    struct name_sources sources;
    struct symbolization *result;
    TABLE(struct sighting) sightings;
    TABLE(struct distinct_function) functions; /* in step with those of the result */
    struct string_table strings;
};

static uint32_t add_function(struct naming *naming, const struct sighting *seen)
{
    const struct distinct_function key = {
        string_intern(&naming->strings, seen->system_name),
        string_intern(&naming->strings, seen->qualified_name ? seen->qualified_name : ""),
        string_intern(&naming->strings, seen->file), seen->start_line};
    const uint32_t id = table_intern(&naming->functions, &key, sizeof key);
    struct symbolization *result = naming->result;
    if (id == result->functions.count) {
        AUTO_FREE char *demangled =
            seen->qualified_name ? NULL : demangle(seen->system_name, naming->sources.dialect);
        vector_push(&result->functions,
                    (struct source_function){
                        arena_string(&result->arena, demangled ? demangled : seen->qualified_name),
                        arena_string(&result->arena, seen->system_name),
                        arena_string(&result->arena, seen->file), seen->start_line});
    }
    return id;
}

static void add_frame(struct naming *naming, const struct inline_frame *frame)
{
    const struct sighting seen = {frame->function.system_name, frame->function.qualified_name,
                                  frame->file ? frame->file : "", frame->function.start_line, NO_ID};
    const uint32_t id = table_intern(&naming->sightings, &seen, KEY_THROUGH(struct sighting, start_line));
    if (naming->sightings.items[id].function == NO_ID)
        naming->sightings.items[id].function = add_function(naming, &seen);
    vector_push(&naming->result->frames,
                (struct source_frame){naming->sightings.items[id].function, frame->line});
}

static void add_chain(struct naming *naming, struct inline_chain chain, const struct symbol *symbol)
{
    struct inline_frame outermost = chain.count ? chain.frames[chain.count - 1] : (struct inline_frame){0};
    /* The symbol is what other tools show, and it is mangled even where DWARF has only a bare name. */
    if (symbol) {
        outermost.function.system_name = symbol->name;
        outermost.function.qualified_name = NULL;
    }
    if (!outermost.function.system_name)
        return;
    for (size_t i = 0; i + 1 < chain.count; i++)
        add_frame(naming, &chain.frames[i]);
    add_frame(naming, &outermost);
}

void name_addresses(struct name_sources sources, struct symbolize_request request,
                    struct symbolization *result)
{
    struct naming naming = {.sources = sources, .result = result};
    for (size_t i = 0; i < request.count; i++) {
        const uint32_t first_frame = (uint32_t)result->frames.count;
        add_chain(&naming, sources.dwarf ? inline_lookup_chain(sources.dwarf, i) : (struct inline_chain){0},
                  symbol_table_at(sources.symbols, request.elf_vaddrs[i]));
        vector_push(&result->chains,
                    (struct source_chain){first_frame, (uint32_t)result->frames.count - first_frame});
    }
    table_free(&naming.sightings);
    table_free(&naming.functions);
    string_table_free(&naming.strings);
}
