/*
 * Node 20 copies file names from freed memory: their first bytes are garbage, NULs included, but their length
 * and the lines around them are sound. So a name ends only where a plausible entry follows, and a garbled one
 * is recovered from the name of the code.
 */
#include "binary/jit/jit_lines.h"

#include "base/text.h"

#define SAME_FILE_AS_BEFORE "\xff"
enum { LARGEST_CODE_BYTES = 1 << 28 };

/* V8 and LLVM add to each address the size of the ELF header that perf inject would put before the code. */
enum { BIAS = 0x40 };

/* Whether an entry for this code begins here, or else nothing but padding is left. */
static bool is_entry_boundary(struct cursor body, uint64_t code_addr)
{
    return body.left < sizeof(uint64_t) || cursor_u64(&body) - code_addr < LARGEST_CODE_BYTES;
}

static bool is_printable(const char *text)
{
    AUTO_FREE char *visible = text_escape(text, TEXT_VISIBLE);
    return text_equal(visible, text);
}

/* `line` holds the file of the entry before. */
static void read_file_name(struct cursor *body, uint64_t code_addr, struct jit_line *line)
{
    const size_t left_before = body->left;
    const char *name = cursor_string(body);
    for (; !is_entry_boundary(*body, code_addr); name = NULL)
        cursor_string(body);
    if (name && (text_equal(name, SAME_FILE_AS_BEFORE) || (line->file && text_equal(name, line->file))))
        return;
    line->file = name && is_printable(name) ? name : NULL;
    line->file_length = (uint32_t)(left_before - body->left - 1);
}

static int compare_lines(const void *a, const void *b)
{
    const struct jit_line *left = a, *right = b;
    return left->code_offset != right->code_offset ? COMPARE(left->code_offset, right->code_offset)
                                                   : COMPARE(left->order, right->order);
}

bool jit_lines_read(struct jit_lines *lines, struct cursor *body)
{
    struct jit_line_run run = {.runtime_addr = cursor_u64(body), .first = lines->all.count};
    const uint64_t count = cursor_u64(body);
    for (struct jit_line line = {.file = ""}; run.count < count && !body->failed; run.count++, line.order++) {
        line.code_offset = cursor_u64(body) - run.runtime_addr;
        const int32_t number = (int32_t)cursor_u32(body);
        line.number = (uint32_t)MAX(number, 0);
        line.column = cursor_u32(body);
        read_file_name(body, run.runtime_addr, &line);
        vector_push(&lines->all, line);
    }
    if (body->failed || run.count == 0)
        return !body->failed;
    qsort(lines->all.items + run.first, run.count, sizeof *lines->all.items, compare_lines);
    lines->starts_at_bias |= lines->all.items[run.first].code_offset == BIAS;
    lines->starts_below_bias |= lines->all.items[run.first].code_offset < BIAS;
    const uint32_t id = table_intern(&lines->unclaimed, &run, sizeof run.runtime_addr);
    lines->unclaimed.items[id] = run;
    return true;
}

/* V8 names code "JS:*function PATH:LINE:COLUMN". The PATH if it has this length, else "". */
static const char *path_in_name(struct arena *arena, const char *name, size_t length)
{
    const char *column = strrchr(name, ':'),
               *end = column ? memrchr(name, ':', (size_t)(column - name)) : NULL;
    return end && (size_t)(end - name) > length && *(end - length - 1) == ' '
               ? arena_copy(arena, end - length, length)
               : "";
}

static void drop_foreign_lines(struct jit_lines *lines, struct jit_line_run run, const char *code_name)
{
    struct jit_line *first = &lines->all.items[run.first];
    AUTO_FREE u64_vector numbers = {0};
    for (size_t i = 0; i < run.count; i++)
        vector_push(&numbers, first[i].number);
    const struct v8_code code = v8_positions_code(&lines->positions, code_name, first->file, &numbers);
    for (struct jit_line *line = first; line < first + run.count; line++) {
        const bool claims_own_file = !*line->file || text_equal(line->file, first->file);
        if (claims_own_file && !v8_positions_vouch(&lines->positions, code, line->number, line->column) &&
            line != first)
            *line = (struct jit_line){line->code_offset, first->file};
    }
}

struct jit_line_run jit_lines_claim(struct jit_lines *lines, uint64_t runtime_addr, const char *code_name)
{
    const uint32_t id = table_find(&lines->unclaimed, &runtime_addr, sizeof runtime_addr);
    if (id == NO_ID)
        return (struct jit_line_run){0};
    const struct jit_line_run run = lines->unclaimed.items[id];
    lines->unclaimed.items[id].count = 0;

    /* The first line is the function's own; those of a function that was inlined may be of another file. */
    const char *path = NULL;
    for (size_t i = 0; i < run.count; i++) {
        struct jit_line *first = &lines->all.items[run.first], *line = first + i;
        if (line->file)
            continue;
        path = path ? path : path_in_name(&lines->arena, code_name, first->file_length);
        line->file = line->file_length == first->file_length ? path : "";
    }
    if (lines->is_by_v8 && run.count)
        drop_foreign_lines(lines, run, code_name);
    return run;
}

void jit_lines_find(const struct jit_lines *lines, struct jit_line_run run, uint64_t code_offset,
                    struct jit_source *source)
{
    if (!run.count)
        return;
    /* A prologue has no line, but its file is that of the first. */
    const struct jit_line *first = lines->all.items + run.first;
    const bool is_biased = (lines->is_by_v8 || lines->starts_at_bias) && !lines->starts_below_bias;
    const size_t before = sorted_rank(first, run.count, sizeof *first, code_offset + (is_biased ? BIAS : 0));
    source->file = first[before ? before - 1 : 0].file;
    source->line = before ? first[before - 1].number : 0;
}

void jit_lines_free(struct jit_lines *lines)
{
    vector_free(&lines->all);
    table_free(&lines->unclaimed);
    v8_positions_free(&lines->positions);
    arena_free(&lines->arena);
}
