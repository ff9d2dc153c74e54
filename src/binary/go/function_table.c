#include "binary/go/function_table.h"

#include "binary/go/table_header.h"

/* Among a function's tables by address, and among its references to data. */
enum { TABLE_OF_INLINES = 2, DATA_OF_INLINES = 3 };
enum { DEEPEST_INLINING = 1000 };

struct go_table {
    struct go_header header;
    const struct elf_file *image;
    const segment_vector *segments;
};

/* The tables are offsets among the header's `value_tables`, or 0. */
struct go_function {
    uint64_t start;
    const char *name;
    uint64_t end;
    uint32_t frame_sizes, files, lines, inlines;
    uint32_t first_file, start_line;
    uint64_t inlined_calls; /* their address, or 0 */
};

/* A table by address is pairs of a change in the value, zigzagged, and the length of code that it holds for.
 */
struct value_run {
    uint64_t end;
    uint32_t value;
};

/* One such table, as far as it has been read. */
struct values {
    struct cursor pairs;
    VECTOR(struct value_run) runs; /* after an empty one at the function's start */
};

struct go_namer {
    const struct go_table *table;
    struct go_function function;
    struct values files, lines, inlines;
    go_frame_vector frames;
};

struct go_table *go_table_open(const struct elf_file *image, const segment_vector *segments)
{
    struct go_table table = {.image = image, .segments = segments};
    return go_header_find(&table.header, image, segments)
               ? memcpy(memory_new(1, sizeof table), &table, sizeof table)
               : NULL;
}

void go_table_free(struct go_table *table)
{
    free(table);
}

static struct cursor at_offset(struct cursor part, uint64_t offset)
{
    cursor_skip(&part, offset);
    return part;
}

static const char *string_at(struct cursor part, uint64_t offset)
{
    cursor_skip(&part, offset);
    return cursor_string(&part);
}

static size_t entry_size(const struct go_header *header)
{
    return header->format == GO_1_16 ? header->word_size : sizeof(uint32_t);
}

/* The list has a start and an offset for each function, and then the end of the last. */
static uint64_t listed(const struct go_header *header, uint64_t index, bool wants_offset)
{
    struct cursor entry = at_offset(header->functions, (2 * index + wants_offset) * entry_size(header));
    return cursor_word(&entry, entry_size(header)) + (wants_offset ? 0 : header->text_vaddr);
}

static uint64_t take_inlined_calls(const struct go_header *header, struct cursor references)
{
    if (header->format == GO_1_16) {
        cursor_skip(&references, -(uint64_t)(header->functions.left - references.left) % header->word_size);
        cursor_skip(&references, DATA_OF_INLINES * header->word_size);
        return cursor_word(&references, header->word_size);
    }
    cursor_skip(&references, DATA_OF_INLINES * sizeof(uint32_t));
    const uint32_t offset = cursor_u32(&references);
    return header->data_vaddr && offset != UINT32_MAX ? header->data_vaddr + offset : 0;
}

static struct go_function read_function(const struct go_header *header, uint64_t index)
{
    struct cursor fields = at_offset(header->functions, listed(header, index, true));
    cursor_skip(&fields, entry_size(header));
    struct go_function function = {listed(header, index, false),
                                   string_at(header->names, cursor_u32(&fields)),
                                   listed(header, index + 1, false)};
    cursor_skip(&fields,
                2 * sizeof(uint32_t)); /* the size of the arguments, and where deferred calls return */
    function.frame_sizes = cursor_u32(&fields);
    function.files = cursor_u32(&fields);
    function.lines = cursor_u32(&fields);
    const uint32_t table_count = cursor_u32(&fields);
    function.first_file = cursor_u32(&fields);
    function.start_line = header->format == GO_1_20 ? cursor_u32(&fields) : 0;
    cursor_skip(&fields, 3); /* kind and flags */
    const uint8_t reference_count = cursor_u8(&fields);
    struct cursor tables =
        at_offset(cursor_array(&fields, table_count, sizeof(uint32_t)), TABLE_OF_INLINES * sizeof(uint32_t));
    function.inlines = cursor_u32(&tables);
    function.inlined_calls = reference_count > DATA_OF_INLINES ? take_inlined_calls(header, fields) : 0;
    return function;
}

static bool find_function(const struct go_header *header, uint64_t elf_vaddr, struct go_function *function)
{
    uint64_t low = 0;
    for (uint64_t count = header->function_count; count > 1; count -= count / 2)
        if (listed(header, low + count / 2, false) <= elf_vaddr)
            low += count / 2;
    *function = read_function(header, low);
    return elf_vaddr >= function->start && elf_vaddr < function->end && *function->name;
}

static void start_values(struct values *values, const struct go_header *header, uint64_t start,
                         uint32_t table)
{
    values->pairs = table ? at_offset(header->value_tables, table) : (struct cursor){0};
    values->runs.count = 0;
    vector_push(&values->runs, (struct value_run){start, UINT32_MAX});
}

/* -1 if the table has none. */
static int32_t value_at(struct values *values, const struct go_header *header, uint64_t elf_vaddr)
{
    for (struct value_run run = *vector_last(&values->runs); run.end <= elf_vaddr;) {
        const uint32_t change = (uint32_t)cursor_uleb128(&values->pairs);
        if (values->pairs.failed || (!change && run.end != values->runs.items[0].end)) {
            cursor_fail(&values->pairs);
            return -1;
        }
        run.value += change & 1 ? ~(change >> 1) : change >> 1;
        run.end += cursor_uleb128(&values->pairs) * header->instruction_size;
        vector_push(&values->runs, run);
    }
    const size_t rank = vector_rank(&values->runs, elf_vaddr);
    return rank < values->runs.count ? (int32_t)values->runs.items[rank].value : -1;
}

void go_table_symbols(const struct go_table *table, symbol_vector *symbols)
{
    const struct go_header *header = &table->header;
    for (uint64_t index = 0, covered = 0; index < header->function_count; index++) {
        const struct go_function function = read_function(header, index);
        /* The others mark the ends of the text, and may span code that is not Go's. */
        if (*function.name && function.frame_sizes && function.start >= covered &&
            function.end > function.start) {
            vector_push(symbols,
                        (struct symbol){function.start, function.end - function.start, function.name});
            covered = function.end;
        }
    }
}

struct go_namer *go_namer_new(const struct go_table *table)
{
    struct go_namer *namer = memory_new(1, sizeof *namer);
    namer->table = table;
    return namer;
}

void go_namer_free(struct go_namer *namer)
{
    if (!namer)
        return;
    vector_free(&namer->files.runs);
    vector_free(&namer->lines.runs);
    vector_free(&namer->inlines.runs);
    vector_free(&namer->frames);
    free(namer);
}

static bool enter_function(struct go_namer *namer, uint64_t elf_vaddr)
{
    const struct go_header *header = &namer->table->header;
    struct go_function function = namer->function;
    if (elf_vaddr >= function.start && elf_vaddr < function.end)
        return true;
    if (!find_function(header, elf_vaddr, &function) || !function.frame_sizes)
        return false;
    namer->function = function;
    start_values(&namer->files, header, function.start, function.files);
    start_values(&namer->lines, header, function.start, function.lines);
    start_values(&namer->inlines, header, function.start, function.inlines);
    return true;
}

static struct go_frame frame_at(struct go_namer *namer, uint64_t elf_vaddr)
{
    const struct go_header *header = &namer->table->header;
    const struct go_function *function = &namer->function;
    const int32_t file = value_at(&namer->files, header, elf_vaddr),
                  line = value_at(&namer->lines, header, elf_vaddr);
    struct cursor entry =
        at_offset(header->units, ((uint64_t)function->first_file + (uint32_t)file) * sizeof(uint32_t));
    const uint32_t name = cursor_u32(&entry);
    return (struct go_frame){function->name, entry.failed ? "" : string_at(header->files, name),
                             (uint32_t)MAX(line, 0), function->start_line};
}

/* Gives the frame the name of the call that was inlined at this address, and moves that to its call site. */
static bool step_out(struct go_namer *namer, uint64_t *elf_vaddr, struct go_frame *frame)
{
    const struct go_table *table = namer->table;
    const struct go_function *function = &namer->function;
    const struct go_header *header = &table->header;
    const int32_t index = function->inlined_calls ? value_at(&namer->inlines, header, *elf_vaddr) : -1;
    if (index < 0)
        return false;
    const bool is_old = header->format != GO_1_20;
    const uint64_t call_vaddr = function->inlined_calls + (uint64_t)index * (is_old ? 20 : 16);
    struct cursor call =
        elf_file_cursor(table->image, segments_bytes(table->segments, table->image, call_vaddr));
    cursor_skip(&call, is_old ? 12 : 4);
    const uint32_t name = cursor_u32(&call);
    *elf_vaddr = function->start + cursor_u32(&call);
    frame->start_line = is_old ? 0 : cursor_u32(&call);
    /* Should a later Go move its data, the offset would hardly be that of a name's start. */
    const bool is_sound = !call.failed && name && !*string_at(header->names, name - 1);
    frame->function = is_sound ? string_at(header->names, name) : "";
    return true;
}

const go_frame_vector *go_namer_frames(struct go_namer *namer, uint64_t elf_vaddr)
{
    go_frame_vector *frames = &namer->frames;
    frames->count = 0;
    for (bool goes_on = enter_function(namer, elf_vaddr); goes_on;) {
        struct go_frame frame = frame_at(namer, elf_vaddr);
        goes_on = step_out(namer, &elf_vaddr, &frame);
        if (!*frame.function || frames->count == DEEPEST_INLINING) {
            frames->count = 0;
            frame = (struct go_frame){namer->function.name, ""};
            goes_on = false;
        }
        vector_push(frames, frame);
    }
    return frames;
}

bool go_table_frame_size(const struct go_table *table, uint64_t elf_vaddr, int32_t *size)
{
    enum { LARGEST_FRAME = 1 << 30 };
    struct go_function function;
    if (!find_function(&table->header, elf_vaddr, &function))
        return false;
    struct values sizes = {0};
    start_values(&sizes, &table->header, function.start, function.frame_sizes);
    *size = value_at(&sizes, &table->header, elf_vaddr);
    vector_free(&sizes.runs);
    return *size >= 0 && *size < LARGEST_FRAME;
}
