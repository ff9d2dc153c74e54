#include "converters/perf_script/dialect.h"

#include <ctype.h>

#include "converters/perf_script/frame_line.h"
#include "converters/perf_script/words.h"

/* Folded stacks end in a count, after a blank. */
static bool may_be_folded(struct bytes line)
{
    const struct bytes word = last_word(line);
    return word.size && isdigit(word.data[word.size - 1]) && !span_find(word, "+0x") &&
           span_trim_start(line).size > word.size;
}

static bool has_time(struct bytes line)
{
    struct sample_line sample;
    return sample_line_parse(line, LANDMARK_TIME, &sample) &&
           !(may_be_folded(line) && span_find(sample.comm, ";"));
}

static bool is_frame(struct bytes line)
{
    return frame_line_is_evident(line) && !may_be_folded(line);
}

static bool ends_in_frame(struct bytes text)
{
    return frame_line_within(text).size && !may_be_folded(text);
}

/* Prose has colons too, so there must be more. */
static bool has_event(struct bytes line, struct bytes next)
{
    struct sample_line sample;
    return !is_frame(line) && sample_line_parse(line, LANDMARK_EVENT, &sample) &&
           (is_frame(next) || ends_in_frame(sample.rest) ||
            (sample.tid >= 0 && span_find(sample.event, ":") && !span_find(sample.comm, ";")));
}

static struct bytes take_line(struct bytes *text, const char *line_end)
{
    const uint8_t *end = span_find(*text, line_end);
    const struct bytes line = end ? span_before(*text, end) : *text;
    *text = span_from(*text, line.size + (end != NULL));
    return span_trim_end(line);
}

bool dialect_find(struct bytes start, enum landmark *landmark)
{
    /* Text with CR alone is refused, but for that reason. */
    const char *line_end = span_find(start, "\n") ? "\n" : "\r";
    bool is_script = false;
    *landmark = LANDMARK_NONE;
    for (struct bytes line = take_line(&start, line_end), next; line.size || start.size; line = next) {
        next = take_line(&start, line_end);
        if (span_starts_with(line, "# ")) {
            is_script |= span_starts_with(line, "# captured on");
        } else if (has_time(line)) {
            *landmark = LANDMARK_TIME;
            return true;
        } else if (has_event(line, next)) {
            *landmark = LANDMARK_EVENT;
            is_script = true;
        } else {
            is_script |= is_frame(line) || ends_in_frame(line);
        }
    }
    return is_script;
}
