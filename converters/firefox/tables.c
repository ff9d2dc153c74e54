#include "converters/firefox/tables.h"

/* One in the report's sense: see views/identity/identity.h. */
struct function_row {
    string_id name, qualifier;
    uint32_t library; /* NO_ID if unknown; the key ends here */
    uint32_t source;  /* likewise */
};

struct frame_row {
    caption_id caption;
    uint32_t host; /* the function that it was inlined into, or NO_ID */
    uint32_t inline_depth;
    enum category category; /* the key ends here */
    uint32_t function, line, symbol;
};

struct stack_row {
    uint32_t prefix, frame;
};

struct firefox_tables {
    const struct call_tree *tree;
    bool names_have_lines;
    struct string_table strings;
    TABLE(string_id) libraries, sources;
    TABLE(uint32_t) symbols; /* the functions that others were inlined into */
    TABLE(struct function_row) functions;
    TABLE(struct frame_row) frames;
    VECTOR(struct stack_row) stacks;
    uint32_t *stack_of_node; /* plus one, so that the root's is NO_ID */
    id_vector pending;
};

struct firefox_tables *firefox_tables_new(const struct call_tree *tree, bool names_have_lines)
{
    struct firefox_tables *tables = memory_new(1, sizeof *tables);
    *tables = (struct firefox_tables){tree, names_have_lines,
                                      .stack_of_node = memory_new(tree->nodes.count, sizeof(uint32_t))};
    return tables;
}

void firefox_tables_free(struct firefox_tables *tables)
{
    if (!tables)
        return;
    string_table_free(&tables->strings);
    table_free(&tables->libraries);
    table_free(&tables->sources);
    table_free(&tables->symbols);
    table_free(&tables->functions);
    table_free(&tables->frames);
    vector_free(&tables->stacks);
    free(tables->stack_of_node);
    vector_free(&tables->pending);
    free(tables);
}

uint32_t firefox_string(struct firefox_tables *tables, const char *text)
{
    return string_intern(&tables->strings, text);
}

static enum category category_of(const struct caption *caption)
{
    if (caption->kind == FRAME_KERNEL || caption->kind == FRAME_JIT)
        return caption->kind == FRAME_KERNEL ? CATEGORY_KERNEL : CATEGORY_JIT;
    if (!caption->is_placeholder || *caption->module)
        return CATEGORY_USER;
    return location_kind_named(caption->function) >= LOCATION_PREEMPTED ? CATEGORY_WAITING : CATEGORY_OTHER;
}

static void describe_frame(struct firefox_tables *tables, struct frame_row *frame)
{
    const struct caption *caption = &tables->tree->captions.items[frame->caption];
    const string_id module = firefox_string(tables, caption->module),
                    file = firefox_string(tables, caption->file);
    const uint32_t source = file ? table_intern(&tables->sources, &file, sizeof file) : NO_ID;
    const struct function_row key = {
        firefox_string(tables, tables->names_have_lines ? caption->text : caption->function),
        firefox_string(tables, caption->qualifier),
        module ? table_intern(&tables->libraries, &module, sizeof module) : NO_ID, source};
    frame->function = table_intern(&tables->functions, &key, KEY_THROUGH(struct function_row, library));

    /* A function has one file here. A line of code that it includes from another would point at the wrong
     * code. */
    struct function_row *function = &tables->functions.items[frame->function];
    function->source = function->source == NO_ID ? source : function->source;
    frame->line = caption->line && file && function->source == source ? caption->line : NO_ID;

    /* The viewer marks a frame as inlined only if it knows into which symbol, and that needs a library. */
    const bool has_symbol = frame->host != NO_ID && tables->functions.items[frame->host].library != NO_ID;
    frame->symbol = has_symbol ? table_intern(&tables->symbols, &frame->host, sizeof frame->host) : NO_ID;
}

static const struct frame_row *leaf_of(const struct firefox_tables *tables, uint32_t stack)
{
    return &tables->frames.items[tables->stacks.items[stack].frame];
}

static uint32_t add_frame(struct firefox_tables *tables, node_id node, uint32_t prefix)
{
    const struct caption *caption = call_tree_caption(tables->tree, node);
    struct frame_row key = {tables->tree->nodes.items[node].caption, NO_ID, 0, category_of(caption)};
    if (caption->kind == FRAME_INLINED && prefix != NO_ID) {
        const struct frame_row *outer = leaf_of(tables, prefix);
        key.host = outer->inline_depth ? outer->host : outer->function;
        key.inline_depth = outer->inline_depth + 1;
        key.category = outer->category;
    }
    const size_t known = tables->frames.count;
    const uint32_t id = table_intern(&tables->frames, &key, KEY_THROUGH(struct frame_row, category));
    if (id == known)
        describe_frame(tables, &tables->frames.items[id]);
    return id;
}

uint32_t firefox_stack(struct firefox_tables *tables, node_id node)
{
    for (; node != ROOT_NODE && !tables->stack_of_node[node]; node = tables->tree->nodes.items[node].parent)
        vector_push(&tables->pending, node);
    uint32_t stack = tables->stack_of_node[node] - 1;
    while (tables->pending.count) {
        node = tables->pending.items[--tables->pending.count];
        const struct stack_row row = {stack, add_frame(tables, node, stack)};
        stack = (uint32_t)tables->stacks.count;
        vector_push(&tables->stacks, row);
        tables->stack_of_node[node] = stack + 1;
    }
    return stack;
}

enum category firefox_category(const struct firefox_tables *tables, uint32_t stack)
{
    return leaf_of(tables, stack)->category;
}

uint32_t firefox_function_name(const struct firefox_tables *tables, uint32_t stack)
{
    return tables->functions.items[leaf_of(tables, stack)->function].name;
}

void firefox_write_categories(struct json *json)
{
    /* The viewer needs a grey one. It would leave one called "Idle" out of its sums. */
    static const struct {
        const char *name, *colour;
    } categories[] = {[CATEGORY_OTHER] = {"Other", "grey"},
                      [CATEGORY_USER] = {"User", "yellow"},
                      [CATEGORY_KERNEL] = {"Kernel", "orange"},
                      [CATEGORY_JIT] = {"JIT", "green"},
                      [CATEGORY_WAITING] = {"Waiting", "lightblue"}};
    json_open(json, "categories", '[');
    for (size_t index = 0; index < COUNT_OF(categories); index++)
        json_format(json, NULL, "{\"name\":\"%s\",\"color\":\"%s\",\"subcategories\":[\"Other\"]}",
                    categories[index].name, categories[index].colour);
    json_close(json, ']');
}

static void write_library(struct json *json, const char *name)
{
    static const char *const keys[] = {"name", "path", "debugName", "debugPath"};
    json_open(json, NULL, '{');
    for (size_t index = 0; index < COUNT_OF(keys); index++)
        json_string(json, keys[index], name);
    json_literal(json, NULL, "\"arch\":\"\",\"breakpadId\":\"\",\"codeId\":null");
    json_close(json, '}');
}

/* No frame has an address, so the viewer has nothing to ask a symbol server about. */
static void write_frames(const struct firefox_tables *tables, struct json *json)
{
    const size_t count = tables->frames.count;
    open_table(json, "frameTable", count);
    json_array(json, "func", frame, &tables->frames, json_number(json, NULL, frame->function));
    json_array(json, "line", frame, &tables->frames, write_index(json, frame->line));
    json_array(json, "category", frame, &tables->frames, json_number(json, NULL, frame->category));
    json_array(json, "inlineDepth", frame, &tables->frames, json_number(json, NULL, frame->inline_depth));
    json_array(json, "nativeSymbol", frame, &tables->frames, write_index(json, frame->symbol));
    write_constant_column(json, "address", "-1", count);
    write_constant_column(json, "subcategory", "0", count);
    write_constant_column(json, "innerWindowID", "0", count);
    write_constant_column(json, "column", "null", count);
    json_close(json, '}');
}

static void write_functions(const struct firefox_tables *tables, struct json *json)
{
    const size_t count = tables->functions.count;
    open_table(json, "funcTable", count);
    json_array(json, "name", function, &tables->functions, json_number(json, NULL, function->name));
    json_array(json, "resource", function, &tables->functions,
               json_signed(json, NULL, function->library == NO_ID ? -1 : (int64_t)function->library));
    json_array(json, "source", function, &tables->functions, write_index(json, function->source));
    write_constant_column(json, "isJS", "false", count);
    write_constant_column(json, "relevantForJS", "false", count);
    write_constant_column(json, "lineNumber", "null", count);
    write_constant_column(json, "columnNumber", "null", count);
    json_close(json, '}');
}

/* A symbol's address only has to differ from those of the others. */
static void write_symbols(const struct firefox_tables *tables, struct json *json)
{
    const struct function_row *functions = tables->functions.items;
    open_table(json, "nativeSymbols", tables->symbols.count);
    json_array(json, "name", host, &tables->symbols, json_number(json, NULL, functions[*host].name));
    json_array(json, "libIndex", host, &tables->symbols, json_number(json, NULL, functions[*host].library));
    json_array(json, "address", host, &tables->symbols, json_number(json, NULL, *host));
    write_constant_column(json, "functionSize", "null", tables->symbols.count);
    json_close(json, '}');
}

static void write_files(const struct firefox_tables *tables, struct json *json)
{
    open_table(json, "resourceTable", tables->libraries.count);
    json_array(json, "name", name, &tables->libraries, json_number(json, NULL, *name));
    json_array(json, "lib", name, &tables->libraries,
               json_number(json, NULL, (uint64_t)(name - tables->libraries.items)));
    write_constant_column(json, "type", "1", tables->libraries.count); /* a library */
    write_constant_column(json, "host", "null", tables->libraries.count);
    json_close(json, '}');

    open_table(json, "sources", tables->sources.count);
    json_array(json, "filename", name, &tables->sources, json_number(json, NULL, *name));
    write_constant_column(json, "uuid", "null", tables->sources.count);
    json_close(json, '}');
}

void firefox_write_tables(const struct firefox_tables *tables, struct json *json)
{
    json_array(json, "libs", name, &tables->libraries,
               write_library(json, string_text(&tables->strings, *name)));
    json_open(json, "shared", '{');
    json_open(json, "stringArray", '[');
    json_string(json, NULL, "");
    for (string_id id = 1; id < string_count(&tables->strings); id++)
        json_string(json, NULL, string_text(&tables->strings, id));
    json_close(json, ']');

    open_table(json, "stackTable", tables->stacks.count);
    json_array(json, "prefix", stack, &tables->stacks, write_index(json, stack->prefix));
    json_array(json, "frame", stack, &tables->stacks, json_number(json, NULL, stack->frame));
    json_close(json, '}');
    write_frames(tables, json);
    write_functions(tables, json);
    write_symbols(tables, json);
    write_files(tables, json);
    json_close(json, '}');
}
