#include "profile/quality.h"

#include "base/text.h"

void quality_count_event(struct quality *quality, struct event_count count)
{
    vector_each (event, &quality->events) {
        if (text_equal(event->name, count.name)) {
            event->samples += count.samples;
            event->period += count.period;
            return;
        }
    }
    count.name = arena_string(&quality->arena, count.name);
    vector_push(&quality->events, count);
}

void quality_warn(struct quality *quality, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = string_vformat(format, arguments);
    va_end(arguments);
    vector_each (warning, &quality->warnings)
        if (text_equal(*warning, text))
            return;
    vector_push(&quality->warnings, arena_string(&quality->arena, text));
}

void quality_merge(struct quality *into, const struct quality *from)
{
    vector_each (event, &from->events)
        quality_count_event(into, *event);
    vector_each (warning, &from->warnings)
        quality_warn(into, "%s", *warning);
    into->lost += from->lost;
    into->truncated_stacks += from->truncated_stacks;
    into->broken_stacks += from->broken_stacks;
    into->leaf_callers_injected += from->leaf_callers_injected;
    into->leaf_callers_unproven += from->leaf_callers_unproven;
    into->incomplete |= from->incomplete;
}

void quality_free(struct quality *quality)
{
    vector_free(&quality->events);
    vector_free(&quality->warnings);
    arena_free(&quality->arena);
}
