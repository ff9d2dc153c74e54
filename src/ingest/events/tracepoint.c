#include "ingest/events/tracepoint.h"

#include <inttypes.h>

#include "base/text.h"

const struct event_field *tracepoint_field(const struct tracepoint *tracepoint, const char *name)
{
    vector_each (field, &tracepoint->fields)
        if (text_equal(field->name, name))
            return field;
    return NULL;
}

bool tracepoint_wrote(const struct tracepoint *tracepoint, struct cursor raw_data)
{
    return cursor_u16(&raw_data) == tracepoint->id && !raw_data.failed;
}

static struct cursor value_of(const struct event_field *field, struct cursor raw_data)
{
    /* An array that is declared without a length takes the rest. */
    const size_t rest = raw_data.left - MIN(field->offset, raw_data.left);
    struct cursor own = cursor_slice(raw_data, field->offset, field->size ? field->size : rest);
    if (!field->is_indirect)
        return own;
    const uint32_t place = cursor_u32(&own);
    const uint64_t origin = field->is_relative ? (uint64_t)field->offset + field->size : 0;
    return own.failed ? own : cursor_slice(raw_data, origin + (place & UINT16_MAX), place >> 16);
}

static int64_t take_number(const struct event_field *field, struct cursor *value)
{
    const uint64_t bits = field->item_bytes == 1   ? cursor_u8(value)
                          : field->item_bytes == 2 ? cursor_u16(value)
                                                   : cursor_word(value, field->item_bytes);
    const uint64_t top_bit = (uint64_t)1 << (8 * field->value_bytes - 1), low = bits & (2 * top_bit - 1);
    return (int64_t)(field->is_signed ? (low ^ top_bit) - top_bit : low);
}

bool field_number(const struct event_field *field, struct cursor raw_data, int64_t *number)
{
    struct cursor value = value_of(field, raw_data);
    *number = take_number(field, &value);
    return !value.failed;
}

static void append_number(const struct event_field *field, struct cursor *value, char_vector *text)
{
    const int64_t number = take_number(field, value);
    if (field->kind == FIELD_POINTER || (number < 0 && !field->is_signed))
        text_append(text, "0x%" PRIx64, (uint64_t)number);
    else
        text_append(text, "%" PRId64, number);
}

bool field_text(const struct event_field *field, struct cursor raw_data, char_vector *text)
{
    struct cursor value = value_of(field, raw_data);
    text->count = 0;
    if (field->kind == FIELD_TEXT) {
        text_append(text, "%.*s", (int)value.left, value.left ? (const char *)value.at : "");
    } else if (field->kind == FIELD_ARRAY) {
        text_append(text, "[");
        while (value.left >= field->item_bytes) {
            text_append(text, "%s", text->count > 1 ? "," : "");
            append_number(field, &value, text);
        }
        text_append(text, "]");
    } else {
        append_number(field, &value, text);
    }
    return !value.failed;
}

struct handover tracepoint_handover(const struct tracepoint *tracepoint, struct cursor raw_data)
{
    /* Each way of being blocked has one of these bits. Where the bit of preemption lies depends on the
     * kernel. */
    enum { BLOCKED_STATES = 0xff };
    int64_t from, to, state;
    if (!tracepoint->previous_task || !tracepoint->previous_state || !tracepoint->next_task ||
        !tracepoint_wrote(tracepoint, raw_data) ||
        !field_number(tracepoint->previous_task, raw_data, &from) ||
        !field_number(tracepoint->next_task, raw_data, &to) ||
        !field_number(tracepoint->previous_state, raw_data, &state))
        return (struct handover){0};
    return (struct handover){(uint32_t)from, (uint32_t)to, true, .is_preempted = !(state & BLOCKED_STATES)};
}
