#include <fnmatch.h>

#include "binary/cfi/cfi.h"
#include "binary/jit/history.h"
#include "binary/jit/jit_lines.h"
#include "binary/jit/jitdump.h"
#include "io/file.h"
#include "io/input.h"

enum {
    JITDUMP_MAGIC = 0x4A695444,
    JITDUMP_VERSION = 1,
    FLAG_TICKS = 1,
    FILE_HEADER_BYTES = 40,
    RECORD_HEADER_BYTES = 16,
    LARGEST_BUFFER_BYTES = 8192,
    MOST_REPEAT_SEARCHES = 4096,
};

enum record_type { CODE_LOAD, CODE_MOVE, DEBUG_INFO, CLOSE, UNWINDING_INFO };

/* V8 signs the header's padding. */
#define V8_PADDING 0xDEADBEEF

/* The value of a range that code has moved away from. No code lies at the start of the file. */
enum { VACATED = 0 };

struct code {
    uint64_t file_offset, size;
    uint64_t runtime_addr, time; /* of its loading */
    const char *name;
    struct jit_line_run lines;
    struct bytes eh_frame;
};

/* Moves name code by the runtime's own number for it. */
struct numbered_code {
    uint64_t number; /* the key */
    uint64_t file_offset, size;
};

struct jitdump {
    struct input *input;
    const uint8_t *file_start;
    uint32_t machine;
    VECTOR(struct code) codes; /* in the order of the file */
    struct jit_lines lines;
    struct jit_history history; /* a range's value is the file offset of its code */
    bool counts_ticks, swap;
    struct finding problem;
};

struct parser {
    struct jitdump *dump;
    TABLE(struct numbered_code) numbered;
    struct bytes eh_frame; /* of the next code to be loaded */
    size_t repeat_searches;
};

static bool read_load(struct parser *parser, struct cursor *body, uint64_t time)
{
    struct jitdump *dump = parser->dump;
    cursor_skip(body, 16); /* pid, tid and the address of the mapping */
    const uint64_t start = cursor_u64(body), size = cursor_u64(body);
    const uint64_t number = cursor_u64(body);
    struct code code = {0, size, start, time, cursor_string(body), .eh_frame = parser->eh_frame};
    parser->eh_frame = (struct bytes){0};
    code.file_offset = (uint64_t)(body->at - dump->file_start);
    cursor_skip(body, size);
    if (body->failed ||
        !jit_history_add(&dump->history, (struct jit_range){time, start, start + size, code.file_offset}))
        return false;

    code.lines = jit_lines_claim(&dump->lines, start, code.name);
    vector_push(&dump->codes, code);
    const struct numbered_code numbered = {number, code.file_offset, size};
    const uint32_t id = table_intern(&parser->numbered, &numbered, sizeof numbered.number);
    parser->numbered.items[id] = numbered;
    return true;
}

static bool read_move(struct parser *parser, struct cursor *body, uint64_t time)
{
    struct jitdump *dump = parser->dump;
    cursor_skip(body, 16); /* as for a load */
    const uint64_t from = cursor_u64(body), to = cursor_u64(body);
    cursor_u64(body); /* the size, which cannot change */
    const uint64_t number = cursor_u64(body);
    const uint32_t id = table_find(&parser->numbered, &number, sizeof number);
    if (body->failed || id >= parser->numbered.count)
        return false;
    const struct numbered_code *code = &parser->numbered.items[id];
    return jit_history_add(&dump->history, (struct jit_range){time, from, from + code->size, VACATED}) &&
           jit_history_add(&dump->history, (struct jit_range){time, to, to + code->size, code->file_offset});
}

/* The data is an .eh_frame, and then its header. */
static bool read_unwinding(struct parser *parser, struct cursor *body)
{
    const uint64_t size = cursor_u64(body), header_size = cursor_u64(body);
    cursor_u64(body); /* how much of it the process has mapped */
    parser->eh_frame = cursor_bytes(body, size - header_size);
    return !body->failed;
}

static bool read_record(struct parser *parser, struct cursor *file)
{
    const uint32_t type = cursor_u32(file), size = cursor_u32(file);
    const uint64_t time = cursor_u64(file);
    struct cursor body = cursor_take(file, (uint64_t)size - RECORD_HEADER_BYTES);
    if (body.failed)
        return false;
    switch (type) {
    case CODE_LOAD:
        return read_load(parser, &body, time);
    case CODE_MOVE:
        return read_move(parser, &body, time);
    case DEBUG_INFO:
        return jit_lines_read(&parser->dump->lines, &body);
    case UNWINDING_INFO:
        return read_unwinding(parser, &body);
    default:
        return true;
    }
}

/*
 * A forked child of CPython flushes its copy of the parent's buffer, so the bytes before a record may come
 * again. The repeat begins within a record, and is only sought where no record does.
 */
static bool skip_repeat(struct parser *parser, struct cursor *file)
{
    struct cursor header = *file;
    const uint32_t type = cursor_u32(&header), size = cursor_u32(&header);
    if ((type <= UNWINDING_INFO && size >= RECORD_HEADER_BYTES && size <= file->left) ||
        parser->repeat_searches++ >= MOST_REPEAT_SEARCHES)
        return false;
    for (size_t length =
             MIN(MIN(file->left, (size_t)(file->at - parser->dump->file_start)), LARGEST_BUFFER_BYTES);
         length >= RECORD_HEADER_BYTES; length--) {
        if (memcmp(file->at - length, file->at, length) == 0) {
            cursor_skip(file, length);
            return true;
        }
    }
    return false;
}

static bool read_header(struct jitdump *dump, struct cursor *file)
{
    const uint32_t magic = cursor_u32(file);
    file->swap = magic != JITDUMP_MAGIC;
    const uint32_t version = cursor_u32(file), size = cursor_u32(file);
    dump->machine = cursor_u32(file);
    dump->lines.is_by_v8 = cursor_u32(file) == V8_PADDING;
    cursor_skip(file, 12); /* pid and time */
    const uint64_t flags = cursor_u64(file);
    cursor_skip(file, (uint64_t)size - FILE_HEADER_BYTES);
    if (file->failed || (file->swap && __builtin_bswap32(magic) != JITDUMP_MAGIC) ||
        version > JITDUMP_VERSION)
        return false;
    dump->counts_ticks = flags & FLAG_TICKS;
    dump->swap = file->swap;
    return true;
}

struct jitdump *jitdump_parse(struct bytes content)
{
    struct jitdump *dump = memory_new(1, sizeof *dump);
    struct cursor file = cursor_over(content, false);
    if (!read_header(dump, &file)) {
        dump->problem = (struct finding){.code = FINDING_JITDUMP_WITHOUT_HEADER, .size = JITDUMP_VERSION};
        return dump;
    }
    dump->file_start = content.data;
    struct parser parser = {dump};
    while (file.left) {
        const size_t offset = content.size - file.left;
        if (skip_repeat(&parser, &file))
            continue;
        if (!read_record(&parser, &file) && !dump->problem.code)
            dump->problem = (struct finding){.code = FINDING_JITDUMP_DAMAGED,
                                             .detail = file.failed ? "cut short" : "damaged",
                                             .size = offset};
    }
    table_free(&parser.numbered);
    jit_history_seal(&dump->history);
    return dump;
}

bool jitdump_is_path(const char *path)
{
    return fnmatch("jit-[0-9]*.dump", path_base_name(path), 0) == 0;
}

bool jitdump_is_injected_path(const char *path)
{
    return fnmatch("jitted-[0-9]*-[0-9]*.so", path_base_name(path), 0) == 0;
}

struct jitdump *jitdump_open(const char *path)
{
    struct error error;
    struct input *input = file_is_regular(path) ? input_open(path, &error) : NULL;
    if (!input)
        return NULL;
    struct bytes content;
    if (!input_is_plain_file(input) || !input_map(input, UINT64_MAX, &content, &error))
        content = (struct bytes){0};
    struct jitdump *dump = jitdump_parse(content);
    dump->input = input;
    return dump;
}

void jitdump_free(struct jitdump *dump)
{
    if (!dump)
        return;
    input_free(dump->input);
    vector_free(&dump->codes);
    jit_lines_free(&dump->lines);
    jit_history_free(&dump->history);
    free(dump);
}

bool jitdump_counts_ticks(const struct jitdump *dump)
{
    return dump->counts_ticks;
}

bool jitdump_locate(const struct jitdump *dump, uint64_t runtime_addr, uint64_t time, uint64_t *file_offset)
{
    const struct jit_match match = jit_history_find(&dump->history, runtime_addr, time);
    if (!match.latest || match.latest->value == VACATED || (time == JITDUMP_ANY_TIME && match.count > 1))
        return false;
    *file_offset = match.latest->value + (runtime_addr - match.latest->start);
    return true;
}

static const struct code *code_at(const struct jitdump *dump, uint64_t file_offset)
{
    const size_t rank = vector_rank(&dump->codes, file_offset);
    const struct code *code = rank ? &dump->codes.items[rank - 1] : NULL;
    return code && file_offset - code->file_offset < code->size ? code : NULL;
}

bool jitdump_source(const struct jitdump *dump, uint64_t file_offset, struct jit_source *source)
{
    const struct code *code = code_at(dump, file_offset);
    if (!code || !*code->name)
        return false;
    *source = (struct jit_source){.name = code->name, .file = ""};
    jit_lines_find(&dump->lines, code->lines, file_offset - code->file_offset, source);
    return true;
}

bool jitdump_code(const struct jitdump *dump, uint64_t file_offset, struct jit_code *loaded)
{
    const struct code *code = code_at(dump, file_offset);
    if (code)
        *loaded = (struct jit_code){code->file_offset,
                                    code->runtime_addr,
                                    code->time,
                                    {dump->file_start + code->file_offset, code->size}};
    return code;
}

unsigned jitdump_machine(const struct jitdump *dump)
{
    return dump->machine;
}

bool jitdump_unwind_row(const struct jitdump *dump, uint64_t file_offset, uint8_t word_size,
                        unsigned register_count, struct cfi_row *row)
{
    const struct code *code = code_at(dump, file_offset);
    return code && code->eh_frame.size &&
           cfi_find_in_generated((struct cfi_section){.is_eh_frame = true,
                                                      .bytes = code->eh_frame,
                                                      .swap = dump->swap,
                                                      .address_size = word_size},
                                 file_offset - code->file_offset, register_count, row);
}

struct finding jitdump_problem(const struct jitdump *dump)
{
    return dump->problem;
}
