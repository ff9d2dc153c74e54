#include "ingest/events/switch_format.h"

#include "base/fields.h"
#include "base/vector.h"

enum { LONGEST_FORMAT_BYTES = 4096 };

/* A field is a line such as "field:pid_t next_pid;<tab>offset:56;<tab>size:4;". 0 if it is missing. */
static uint32_t property_of(const char *format, const char *field, const char *property)
{
    const char *line = strstr(format, field), *value = line ? strstr(line, property) : NULL;
    return value ? (uint32_t)strtoul(value + strlen(property), NULL, 10) : 0;
}

struct switch_format switch_format_find(struct bytes tracing_data)
{
    static const char heading[] = "name: sched_switch\n";
    const uint8_t *start =
        tracing_data.size ? memmem(tracing_data.data, tracing_data.size, heading, strlen(heading)) : NULL;
    if (!start)
        return (struct switch_format){0};
    const size_t left = tracing_data.size - (size_t)(start - tracing_data.data);
    AUTO_FREE char *text = terminated_copy((struct bytes){start, MIN(left, LONGEST_FORMAT_BYTES)});
    const struct switch_format format = {
        .previous_task = property_of(text, " prev_pid;", "offset:"),
        .previous_state = property_of(text, " prev_state;", "offset:"),
        .next_task = property_of(text, " next_pid;", "offset:"),
        .state_bytes = property_of(text, " prev_state;", "size:"),
    };
    const bool is_whole =
        format.previous_task && format.previous_state && (format.state_bytes == 4 || format.state_bytes == 8);
    return is_whole ? format : (struct switch_format){0};
}
