#include "converters/perf_script/sample_line.h"

#include "converters/perf_script/frame_line.h"
#include "converters/perf_script/words.h"

/* The least widths that any version of perf gives these fields. */
enum { TASK_COLUMNS = 5, CPU_DIGITS = 3, PERIOD_COLUMNS = 10, LEAST_DECIMALS = 6, MOST_DECIMALS = 9 };

static bool parse_id(struct bytes word, int32_t *id)
{
    const bool is_negative = span_starts_with(word, "-");
    uint64_t value;
    if (!word_number(span_from(word, is_negative), 10, &value) || value > (is_negative ? 1 : UINT32_MAX))
        return false;
    *id = is_negative || value > INT32_MAX ? -1 : (int32_t)value;
    return true;
}

static bool parse_task(struct bytes word, struct sample_line *sample)
{
    const uint8_t *slash = span_find_last(word, "/");
    int32_t pid = -1;
    if ((slash && !parse_id(span_before(word, slash), &pid)) ||
        !parse_id(slash ? span_after(word, (struct bytes){slash, 1}) : word, &sample->tid))
        return false;
    sample->pid = pid;
    return true;
}

static bool parse_cpu(struct bytes word, int32_t *cpu)
{
    return word.size >= CPU_DIGITS + 2 && span_starts_with(word, "[") && span_ends_with(word, "]") &&
           parse_id((struct bytes){word.data + 1, word.size - 2}, cpu);
}

static bool is_task_or_cpu(struct bytes word)
{
    struct sample_line ignored;
    return parse_task(word, &ignored) || parse_cpu(word, &ignored.cpu);
}

/* "709.444779", as a word that ends just before `colon`. Its length, or 0. */
static size_t parse_time(struct bytes line, const uint8_t *colon, uint64_t *time_ns)
{
    const struct bytes before = span_before(line, colon), word = last_word(before);
    const uint8_t *point = span_find_last(word, ".");
    const size_t decimals = point ? (size_t)(colon - point) - 1 : 0;
    /* Older simpleperf, which is known by its tabs, prints 7.000012 as 7.12. */
    const bool is_unpadded = span_starts_with(span_after(line, before), ":\t\t");
    uint64_t seconds, fraction;
    if (decimals < (is_unpadded ? 1 : LEAST_DECIMALS) || decimals > MOST_DECIMALS ||
        !word_number(span_before(word, point), 10, &seconds) ||
        !word_number((struct bytes){point + 1, decimals}, 10, &fraction))
        return 0;
    for (size_t digits = MAX(decimals, LEAST_DECIMALS); digits < MOST_DECIMALS; digits++)
        fraction *= 10;
    /* perf record --off-cpu gives its totals the end of time, and --reltime begins at 0, which is no time to
     * us. */
    *time_ns = seconds < INT64_MAX / 1000000000 ? MAX(seconds * 1000000000 + fraction, 1) : 0;
    return word.size;
}

static bool consists_of(struct bytes word, const char *characters)
{
    for (size_t at = 0; at < word.size; at++)
        if (!strchr(characters, word.data[at]))
            return false;
    return word.size > 0;
}

static struct bytes without_last_word(struct bytes text)
{
    return span_before(text, last_word(text).data);
}

/* -F +tod prints "2026-01-31 09:30:00.000001", and +misc such letters as "K" and "Sp". */
static struct bytes without_date_and_mode(struct bytes text)
{
    struct bytes word = last_word(text);
    if (word.size > 8 && word.data[2] == ':') {
        const struct bytes day = last_word(span_before(text, word.data));
        text = day.size == 10 && consists_of(day, "0123456789-") ? span_before(text, day.data) : text;
        word = last_word(text);
    }
    const struct bytes before = span_before(text, word.data);
    return consists_of(word, "KUHGgMESp") && is_task_or_cpu(last_word(before)) ? before : text;
}

/* The fields before the time. */
static void parse_thread(struct bytes text, struct sample_line *sample)
{
    /* Without a tid, the 1 of "worker 1" is too narrow for one, unless something has squeezed the blanks. */
    const struct bytes whole = text;
    text = without_date_and_mode(span_trim_end(text));
    const bool has_cpu = parse_cpu(last_word(text), &sample->cpu);
    text = has_cpu ? without_last_word(text) : text;
    const struct bytes word = last_word(text);
    if ((has_cpu || word_columns(text, word) >= TASK_COLUMNS || !span_find(whole, "  ")) &&
        parse_task(word, sample))
        text = span_before(text, word.data);
    sample->comm = span_trim(text);
}

/* The fields before the event, where no time parts the period from the tid. Only its width does. */
static void parse_thread_and_period(struct bytes text, struct sample_line *sample)
{
    const struct bytes word = last_word(text);
    sample->has_period = word_columns(text, word) >= PERIOD_COLUMNS && word_number(word, 10, &sample->period);
    parse_thread(sample->has_period ? without_last_word(text) : text, sample);
}

static bool is_event(struct bytes word)
{
    return word.size > 1 && span_ends_with(word, ":") && !span_starts_with(word, "PERF_RECORD_");
}

static void take_event(struct bytes text, struct bytes word, struct sample_line *sample)
{
    sample->event = (struct bytes){word.data, word.size - 1};
    sample->rest = span_after(text, word);
}

static void parse_after_time(struct bytes text, struct sample_line *sample)
{
    struct bytes word = first_word(text);
    /* An address may have no letter in it, but it is wider. */
    if ((size_t)(word.data - text.data) + word.size <= ADDRESS_COLUMNS ||
        is_event(first_word(span_after(text, word))))
        sample->has_period = word_number(word, 10, &sample->period);
    sample->rest = sample->has_period ? span_after(text, word) : text;
    word = first_word(sample->rest);
    if (is_event(word))
        take_event(text, word, sample);
}

static bool parse_around_time(struct bytes line, struct sample_line *sample)
{
    const uint8_t *end = line.data + line.size;
    for (const uint8_t *colon = line.data; (colon = memchr(colon, ':', (size_t)(end - colon))); colon++) {
        const size_t length =
            colon + 1 == end || is_space(colon[1]) ? parse_time(line, colon, &sample->time_ns) : 0;
        if (length) {
            parse_thread(span_before(line, colon - length), sample);
            parse_after_time(span_after(line, (struct bytes){colon, 1}), sample);
            return true;
        }
    }
    return false;
}

/* A word of the thread's name may end in a colon too, but nothing of perf's stands before or after that one.
 */
static bool parse_around_event(struct bytes line, struct sample_line *sample)
{
    words_each(word, line)
    {
        const struct bytes before = span_before(line, word.data), after = span_after(line, word);
        if (is_event(word) && (!after.size || frame_line_is_aligned(after) ||
                               is_task_or_cpu(last_word(without_date_and_mode(before))))) {
            parse_thread_and_period(before, sample);
            take_event(line, word, sample);
            return true;
        }
    }
    return false;
}

bool sample_line_parse(struct bytes line, enum landmark landmark, struct sample_line *sample)
{
    *sample = (struct sample_line){.pid = -1, .tid = -1, .cpu = -1};
    line = span_trim_end(line);
    if (landmark != LANDMARK_NONE)
        return (landmark == LANDMARK_TIME ? parse_around_time : parse_around_event)(line, sample);
    const struct bytes before = span_trim_end(span_before(line, frame_line_within(line).data));
    parse_thread_and_period(before, sample);
    sample->rest = span_after(line, before);
    return true;
}
