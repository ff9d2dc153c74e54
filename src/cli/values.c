#include "cli/values.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#include "base/pattern.h"
#include "base/text.h"

enum { LONGEST_RANGE = 1 << 16 };

/* Unlike the library's own, these two take no sign or space. They return where the number ends, or NULL. */
static const char *scan_integer(const char *text, uint64_t *value)
{
    char *end = NULL;
    *value = isdigit((unsigned char)*text) ? strtoull(text, &end, 10) : 0;
    return end;
}

static const char *scan_decimal(const char *text, double *value)
{
    char *end = NULL;
    *value = isdigit((unsigned char)text[*text == '.']) ? strtod(text, &end) : 0;
    return end;
}

static uint64_t whole_nanoseconds(double nanoseconds)
{
    return nanoseconds >= (double)INT64_MAX ? INT64_MAX : (uint64_t)llround(nanoseconds);
}

bool parse_count(const char *text, uint64_t most, uint64_t *count, struct error *error)
{
    const char *end = scan_integer(text, count);
    return (end && !*end && *count >= 1 && *count <= most) ||
           FAIL(error, "expected a whole number from 1 to %" PRIu64, most);
}

bool parse_percent(const char *text, double most, double *percent, struct error *error)
{
    const char *end = scan_decimal(text, percent);
    return (end && (!*end || text_equal(end, "%")) && *percent <= most) ||
           FAIL(error, "expected a percentage from 0 to %g", most);
}

bool parse_duration(const char *text, uint64_t *duration_ns, struct error *error)
{
    static const struct {
        const char *name;
        double nanoseconds;
    } units[] = {{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}};
    double value;
    const char *unit = scan_decimal(text, &value);
    for (size_t i = 0; unit && i < COUNT_OF(units); i++) {
        if (text_equal(unit + (*unit == ' '), units[i].name) || (value == 0 && !*unit)) {
            *duration_ns = whole_nanoseconds(value * units[i].nanoseconds);
            return true;
        }
    }
    return FAIL(error, "expected 0, or a number with ns, us, ms or s");
}

bool parse_time_range(const char *text, struct read_options *options, struct error *error)
{
    double from = 0, to = INFINITY;
    const char *comma = *text == ',' ? text : scan_decimal(text, &from);
    const char *end = !comma || *comma != ',' ? NULL : comma[1] ? scan_decimal(comma + 1, &to) : comma + 1;
    if (!end || *end || to <= from)
        return FAIL(error, "expected FROM,TO in seconds with FROM the earlier, such as 1.5,3");
    options->has_time_range = true;
    options->from_ns = whole_nanoseconds(from * 1e9);
    options->to_ns = whole_nanoseconds(to * 1e9);
    return true;
}

bool check_regex(const char *text, struct error *error)
{
    regex_t expression;
    if (!pattern_compile(&expression, text, error))
        return false;
    regfree(&expression);
    return true;
}

bool parse_ids(const char *text, id_vector *ids, struct error *error)
{
    for (const char *at = text;; at++) {
        uint64_t first, last;
        at = scan_integer(at, &first);
        last = first;
        if (at && *at == '-')
            at = scan_integer(at + 1, &last);
        if (!at || (*at && *at != ',') || last > INT32_MAX || last < first || last - first > LONGEST_RANGE)
            return FAIL(error, "expected numbers or ranges with commas between, such as 1,4-6");
        for (uint64_t id = first; id <= last; id++)
            vector_push(ids, (uint32_t)id);
        if (!*at)
            return true;
    }
}

void parse_names(const char *text, string_vector *names, struct arena *arena)
{
    for (const char *at = text;; at++) {
        const size_t length = strcspn(at, ",");
        vector_push(names, arena_copy(arena, at, length));
        at += length;
        if (!*at)
            return;
    }
}

bool parse_label(const char *text, label_pairs *labels, struct arena *arena, struct error *error)
{
    const size_t length = strcspn(text, "=");
    /* To pprof, a label with no text is the number zero. */
    if (!length || !text[length] || !text[length + 1])
        return FAIL(error, "expected KEY=VALUE, with neither empty");
    vector_push(labels, (struct label_pair){arena_copy(arena, text, length), text + length + 1});
    return true;
}

bool parse_choice(const char *text, const char *choices, unsigned *position, struct error *error)
{
    *position = 0;
    for (const char *at = choices; *at; ++*position) {
        const size_t length = strcspn(at, "|");
        if (strlen(text) == length && text_starts_with(at, text))
            return true;
        at += length + (at[length] == '|');
    }
    return FAIL(error, "expected one of %s", choices);
}
