#include "record/event_list.h"

#include "base/text.h"

#define MODIFIERS "ukhIGHpPSDWebRX"

/* An event is NAME, NAME:MODIFIERS or NAME/TERMS/MODIFIERS. Commas and braces end it, but not among terms. */
static size_t event_length(const char *text)
{
    size_t length = 0;
    /* The slash of mem:ADDRESS/LENGTH opens nothing. */
    const bool has_terms = !text_starts_with(text, "mem:");
    for (bool in_terms = false; text[length] && (in_terms || !strchr(",{} ", text[length])); length++)
        in_terms ^= has_terms && text[length] == '/';
    return length;
}

/* Cuts the terms and the modifiers off. */
static size_t name_length(const char *event)
{
    const char *colon = strrchr(event, ':');
    return strchr(event, '/') || !colon || colon[1 + strspn(colon + 1, MODIFIERS)] ? strcspn(event, "/")
                                                                                   : (size_t)(colon - event);
}

static bool is_among(const char *event, const char *const *names)
{
    AUTO_FREE char *name = string_copy(event, name_length(event));
    return text_is_any(name, names);
}

static bool is_switch(const char *event)
{
    return is_among(event,
                    TEXTS("context-switches", "cs", "cgroup-switches", "cpu-migrations", "migrations"));
}

static bool is_counted(const char *event)
{
    return is_among(event, TEXTS("page-faults", "faults", "minor-faults", "major-faults", "alignment-faults",
                                 "emulation-faults")) ||
           is_switch(event) || memchr(event, ':', name_length(event)) || text_starts_with(event, "sdt_") ||
           *event == '%';
}

/* Gives the next event, which the caller frees, or NULL. What stands before it is appended to `between`. */
static char *next_event(const char **rest, char_vector *between)
{
    const char *start = *rest;
    /* A group's modifiers follow its brace. */
    while (*start && strchr(",{} ", *start))
        start += *start == '}' ? strcspn(start, ",") : 1;
    text_append(between, "%.*s", (int)(start - *rest), *rest);
    *rest = start + event_length(start);
    return *start ? string_copy(start, (size_t)(*rest - start)) : NULL;
}

void event_list_survey(const char *list, struct event_kinds *kinds)
{
    AUTO_FREE char_vector between = {0};
    for (char *event; (event = next_event(&list, &between)); free(event)) {
        *(is_counted(event) ? &kinds->has_counted : &kinds->has_timed) = true;
        kinds->has_switches |= is_switch(event);
        kinds->has_trace |= text_starts_with(event, "intel_pt/") || text_starts_with(event, "cs_etm/");
    }
}

static void append_with_rate(char_vector *out, const char *event, unsigned rate_hz)
{
    const size_t length = name_length(event);
    const char *closing = strrchr(event, '/');
    if (is_counted(event) || strstr(event, "period=") || strstr(event, "freq="))
        text_append(out, "%s", event);
    else if (closing)
        text_append(out, "%.*s%sfreq=%u%s", (int)(closing - event), event,
                    closing > event + length + 1 ? "," : "", rate_hz, closing);
    else
        text_append(out, "%.*s/freq=%u/%s", (int)length, event, rate_hz, event + length + !!event[length]);
}

/* With :S, only the first of a group is sampled, and a rate would have the others sampled too. */
static bool is_only_read(const char_vector *before, const char *after)
{
    const char *closing = after + strcspn(after, "{}");
    return *closing == '}' && memchr(closing, 'S', strcspn(closing, ",")) &&
           !text_ends_with(before->items, "{");
}

const char *event_list_with_rate(const char *list, unsigned rate_hz, struct arena *arena)
{
    AUTO_FREE char_vector out = {0};
    for (char *event; (event = next_event(&list, &out)); free(event)) {
        if (is_only_read(&out, list))
            text_append(&out, "%s", event);
        else
            append_with_rate(&out, event, rate_hz);
    }
    return arena_string(arena, out.items);
}

bool event_list_names_metric(const char *list)
{
    return !strpbrk(list, ",{/*?[% ") && !text_starts_with(list, "mem:") && is_counted(list);
}
