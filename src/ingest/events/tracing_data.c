#include "ingest/events/tracing_data.h"

#include <traceevent/event-parse.h>

#include "base/text.h"

/* libtraceevent takes time by the square of a declaration's length. */
enum { LONGEST_FIELD_LIST_BYTES = 32 << 10 };

static bool is_number_size(uint32_t bytes)
{
    return bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8;
}

/* Every argument of a system call is stored as an unsigned long, whatever type it is declared with. */
static void heed_declared_type(struct event_field *field)
{
    static const struct {
        const char *name;
        uint32_t bytes;
        bool is_signed;
    } types[] = {{"int", 4, true},    {"pid_t", 4, true}, {"clockid_t", 4, true},
                 {"long", 8, true},   {"off_t", 8, true}, {"loff_t", 8, true},
                 {"unsigned int", 4}, {"unsigned", 4},    {"u32", 4},
                 {"uid_t", 4},        {"gid_t", 4}};
    const char *type = field->type + (text_starts_with(field->type, "const ") ? strlen("const ") : 0);
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (text_equal(type, types[i].name)) {
            field->value_bytes = MIN(field->item_bytes, types[i].bytes);
            field->is_signed = types[i].is_signed;
        }
    }
}

static struct event_field describe(const struct tep_format_field *parsed, struct arena *arena)
{
    struct event_field field = {
        .name = arena_string(arena, parsed->name),
        .type = arena_string(arena, parsed->type),
        .offset = (uint32_t)parsed->offset,
        .size = (uint32_t)parsed->size,
        .is_signed = parsed->flags & TEP_FIELD_IS_SIGNED,
        .is_indirect = parsed->flags & TEP_FIELD_IS_DYNAMIC,
        .is_relative = parsed->flags & TEP_FIELD_IS_RELATIVE,
    };
    const bool is_array = parsed->flags & TEP_FIELD_IS_ARRAY;
    /* The library takes any array of bytes for a string, an IP address too. */
    if (parsed->flags & TEP_FIELD_IS_STRING && strstr(field.type, "char") && !strstr(field.type, "unsigned"))
        field.kind = FIELD_TEXT;
    else if (is_array || field.is_indirect || !is_number_size(field.size))
        field.kind = FIELD_ARRAY;
    else
        field.kind = parsed->flags & TEP_FIELD_IS_POINTER ? FIELD_POINTER : FIELD_NUMBER;
    const uint32_t item_bytes = is_array ? parsed->elementsize : field.size;
    field.item_bytes = field.value_bytes = is_number_size(item_bytes) ? item_bytes : 1;
    heed_declared_type(&field);
    return field;
}

static void add_tracepoint(struct tracing_data *data, const struct tep_event *event)
{
    const struct known_tracepoint key = {(uint64_t)event->id};
    const uint32_t at = table_intern(&data->known, &key, sizeof key.id);
    if (data->known.items[at].tracepoint)
        return;
    struct tracepoint *tracepoint = data->known.items[at].tracepoint = memory_new(1, sizeof *tracepoint);
    tracepoint->id = key.id;
    for (const struct tep_format_field *field = event->format.fields; field; field = field->next)
        vector_push(&tracepoint->fields, describe(field, &data->arena));
    if (text_equal(event->name, "sched_switch")) {
        tracepoint->previous_task = tracepoint_field(tracepoint, "prev_pid");
        tracepoint->previous_state = tracepoint_field(tracepoint, "prev_state");
        tracepoint->next_task = tracepoint_field(tracepoint, "next_pid");
    }
}

/*
 * A format ends with a C expression that prints the event. Kernels add to its language faster than the
 * library does, and no value depends on it, so the library gets an empty one. NULL if the rest is no list of
 * fields.
 */
static char *without_printing(struct bytes format)
{
    static const char heading[] = "\nprint fmt:";
    const uint8_t *end = format.size ? memmem(format.data, format.size, heading, strlen(heading)) : NULL;
    if (!end || end - format.data > LONGEST_FIELD_LIST_BYTES)
        return NULL;
    for (const uint8_t *at = format.data; at < end; at++)
        if (*at >= 0x7f || (*at < ' ' && *at != '\t' && *at != '\n') || *at == '"' || *at == '\'')
            return NULL;
    char *text = string_format("%.*s%s \"\"\n", (int)(end - format.data), (const char *)format.data, heading);
    /* Parentheses only decorate types, and the library crashes on one that is out of place. */
    for (char *at = text; (at = strpbrk(at, "()"));)
        *at = '_';
    return text;
}

static struct bytes take_file(struct cursor *content)
{
    return cursor_bytes(content, cursor_u64(content));
}

static void read_system(struct tracing_data *data, struct cursor *content, const char *system, int long_bytes)
{
    for (uint32_t count = cursor_u32(content); count && !content->failed; count--) {
        AUTO_FREE char *format = without_printing(take_file(content));
        if (!format)
            continue;
        /* A handle keeps its events in order, at a cost that grows with their number. */
        struct tep_handle *handle = tep_alloc();
        if (!handle)
            memory_exhausted();
        tep_set_long_size(handle, long_bytes);
        struct tep_event *event = NULL;
        if (tep_parse_format(handle, &event, format, strlen(format), system) == 0 && event)
            add_tracepoint(data, event);
        tep_free(handle);
    }
}

void tracing_data_read(struct tracing_data *data, struct cursor content)
{
    static const char magic[] = "\x17\x08\x44tracing";
    const struct bytes start = cursor_bytes(&content, strlen(magic));
    if (content.failed || memcmp(start.data, magic, start.size) != 0)
        return;
    cursor_string(&content); /* its version */
    content.swap = (cursor_u8(&content) != 0) != HOST_IS_BIG_ENDIAN;
    const int long_bytes = cursor_u8(&content);
    cursor_u32(&content); /* the size of a page */
    /* Two files describe ftrace's own buffers. */
    for (int file = 0; file < 2; file++) {
        cursor_string(&content);
        take_file(&content);
    }
    tep_set_loglevel(TEP_LOG_NONE);
    read_system(data, &content, "ftrace", long_bytes);
    for (uint32_t count = cursor_u32(&content); count && !content.failed; count--)
        read_system(data, &content, cursor_string(&content), long_bytes);
}

const struct tracepoint *tracing_data_find(const struct tracing_data *data, uint64_t id)
{
    const uint32_t at = table_find(&data->known, &id, sizeof id);
    return at == NO_ID ? NULL : data->known.items[at].tracepoint;
}

void tracing_data_free(struct tracing_data *data)
{
    vector_each (entry, &data->known) {
        vector_free(&entry->tracepoint->fields);
        free(entry->tracepoint);
    }
    table_free(&data->known);
    arena_free(&data->arena);
}
