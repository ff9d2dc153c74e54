#include "binary/go/function_table.h"

#include "binary/go/table_header.h"

/* Among a function's tables by address, and among its references to data. */
enum { TABLE_OF_INLINES = 2, DATA_OF_INLINES = 3 };
enum { DEEPEST_INLINING = 1000 };

#define NO_DATA UINT64_MAX

struct go_table {
    struct go_header header;
    const struct elf_file *image;
    const segment_vector *segments;
    uint64_t data_vaddr; /* what references to data count from; 0 in the oldest format */
    bool lacks_inlines;
};

/* The tables are offsets among the header's `value_tables`, or 0. */
struct go_function {
    uint64_t start;
    const char *name;
    uint64_t end;
    uint32_t frame_sizes, files, lines, inlines;
    uint32_t first_file, start_line;
    uint64_t inlined_calls; /* a reference to data, or NO_DATA */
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
        const uint64_t elf_vaddr = cursor_word(&references, header->word_size);
        return elf_vaddr ? elf_vaddr : NO_DATA;
    }
    cursor_skip(&references, DATA_OF_INLINES * sizeof(uint32_t));
    const uint32_t offset = cursor_u32(&references);
    return offset == UINT32_MAX ? NO_DATA : offset;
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
    function.inlined_calls = reference_count > DATA_OF_INLINES ? take_inlined_calls(header, fields) : NO_DATA;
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

struct inlined_call {
    const char *name; /* empty if the entry makes no sense */
    uint64_t site_vaddr;
    uint32_t start_line;
};

static struct inlined_call read_call(const struct go_table *table, const struct go_function *function,
                                     uint32_t index)
{
    const struct go_header *header = &table->header;
    const bool is_old = header->format != GO_1_20;
    const uint64_t elf_vaddr =
        table->data_vaddr + function->inlined_calls + (uint64_t)index * (is_old ? 20 : 16);
    struct cursor fields =
        elf_file_cursor(table->image, segments_bytes(table->segments, table->image, elf_vaddr));
    cursor_skip(&fields, is_old ? 12 : 4);
    const uint32_t name = cursor_u32(&fields);
    struct inlined_call call = {"", function->start + cursor_u32(&fields)};
    call.start_line = is_old ? 0 : cursor_u32(&fields);
    if (!fields.failed && (!name || !*string_at(header->names, name - 1)) && call.site_vaddr < function->end)
        call.name = string_at(header->names, name);
    return call;
}

/*
 * One word of the module's description, gofunc, says where the data begins. Go moves it without a change of
 * format: it is word 38 in 1.18, 40 in 1.20 and 43 in 1.27. So it is known by leading to inlined calls.
 */
static bool find_data(struct go_table *table)
{
    enum { WITNESSES = 16, MOST_WORDS = 64 };
    const struct go_header *header = &table->header;
    struct go_function witnesses[WITNESSES];
    size_t count = 0;
    for (uint64_t index = 0; index < header->function_count && count < WITNESSES; index++) {
        witnesses[count] = read_function(header, index);
        count += witnesses[count].inlines && witnesses[count].inlined_calls != NO_DATA;
    }
    struct cursor words = header->module;
    for (unsigned word = 0; word < MOST_WORDS; word++) {
        table->data_vaddr = cursor_word(&words, header->word_size);
        /* Zeros anywhere read as a call of the first name, so that proves nothing. */
        size_t agreeing = 0, telling = 0;
        for (const char *name; agreeing < count && *(name = read_call(table, &witnesses[agreeing], 0).name);
             agreeing++)
            telling += name != string_at(header->names, 0);
        if (agreeing == count && 2 * telling >= count)
            return true;
    }
    return false;
}

struct go_table *go_table_open(const struct elf_file *image, const segment_vector *segments)
{
    struct go_table table = {.image = image, .segments = segments};
    if (!go_header_find(&table.header, image, segments))
        return NULL;
    table.lacks_inlines = table.header.format != GO_1_16 && !find_data(&table);
    return memcpy(memory_new(1, sizeof table), &table, sizeof table);
}

void go_table_free(struct go_table *table)
{
    free(table);
}

bool go_table_lacks_inlines(const struct go_table *table)
{
    return table->lacks_inlines;
}

static void start_values(struct values *values, const struct go_header *header, uint64_t start,
                         uint32_t table)
{
    values->pairs = table ? at_offset(header->value_tables, table) : (struct cursor){0};
    values->runs.count = 0;
    vector_push(&values->runs, (struct value_run){start, UINT32_MAX});
}

/* Moves `run` on to the next. False at the table's end. */
ALWAYS_INLINE bool take_run(struct cursor *pairs, const struct go_header *header, uint64_t start,
                            struct value_run *run)
{
    const uint32_t change = (uint32_t)cursor_uleb128(pairs);
    if (pairs->failed || (!change && run->end != start)) {
        cursor_fail(pairs);
        return false;
    }
    run->value += change & 1 ? ~(change >> 1) : change >> 1;
    run->end += cursor_uleb128(pairs) * header->instruction_size;
    return true;
}

/* -1 if the table has none. */
static int32_t value_at(struct values *values, const struct go_header *header, uint64_t elf_vaddr)
{
    struct value_run run = *vector_last(&values->runs);
    while (run.end <= elf_vaddr) {
        if (!take_run(&values->pairs, header, values->runs.items[0].end, &run))
            return -1;
        vector_push(&values->runs, run);
    }
    /* Addresses come in order, so only the site of an inlined call lies further back. */
    if (values->runs.count > 1 && vector_last(&values->runs)[-1].end <= elf_vaddr)
        return (int32_t)run.value;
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
    const int32_t index =
        namer->function.inlined_calls == NO_DATA ? -1 : value_at(&namer->inlines, &table->header, *elf_vaddr);
    if (index < 0)
        return false;
    const struct inlined_call call = read_call(table, &namer->function, (uint32_t)index);
    *elf_vaddr = call.site_vaddr;
    frame->start_line = call.start_line;
    frame->function = table->lacks_inlines ? "" : call.name;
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
    if (!find_function(&table->header, elf_vaddr, &function) || !function.frame_sizes)
        return false;
    struct cursor pairs = at_offset(table->header.value_tables, function.frame_sizes);
    struct value_run run = {function.start, UINT32_MAX};
    while (run.end <= elf_vaddr)
        if (!take_run(&pairs, &table->header, function.start, &run))
            return false;
    *size = (int32_t)run.value;
    return *size >= 0 && *size < LARGEST_FRAME;
}
