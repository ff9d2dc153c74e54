#include "converters/folded/survey.h"

#include <inttypes.h>

#include "base/text.h"
#include "converters/reader.h"

/* One scale for all files with fractions, however many decimals they have, so that any two compare. */
enum { SCALE_OF_FRACTIONS = 1000000 };

enum { QUOTED_BYTES = 40 };

struct column {
    size_t lines; /* that have it */
    struct count sum;
    bool has_fractions;
};

static bool cut_into(struct column *column, struct bytes *line)
{
    struct count count;
    if (!line_cut_count(line, &count))
        return false;
    column->lines++;
    column->sum = count_add(column->sum, count);
    column->has_fractions |= count.fraction != 0;
    return true;
}

static bool fail_for_lack_of_count(struct bytes line, size_t number, bool is_first, struct error *error)
{
    const size_t skipped = line.size - MIN(line.size, QUOTED_BYTES);
    AUTO_FREE char *end = terminated_copy(span_from(line, skipped));
    AUTO_FREE char *quoted = text_escape(end, TEXT_VISIBLE);
    return FAIL(error, "%sline %zu does not end in a count, as \"main;parse 12\" does: \"%s%s\"",
                is_first ? UNKNOWN_INPUT ": " : "", number, skipped ? "..." : "", quoted);
}

bool folded_survey(struct lines lines, struct folded_survey *survey, struct findings *findings,
                   struct error *error)
{
    struct column current = {0}, base = {0};
    size_t first_with_one_count = 0;
    for (struct bytes line; lines_next(&lines, &line);) {
        if (memchr(line.data, '\0', line.size))
            return FAIL(error, "line %zu has a zero byte, which no text has", lines.number);
        if (!cut_into(&current, &line))
            return fail_for_lack_of_count(line, lines.number, !current.lines, error);
        if (!cut_into(&base, &line) && !first_with_one_count)
            first_with_one_count = lines.number;
    }
    if (!current.lines)
        return FAIL(error, UNKNOWN_INPUT ": it has only blank lines and comments");

    survey->is_comparison = base.lines == current.lines;
    if (!survey->is_comparison && base.lines > current.lines / 2)
        findings_add(findings, (struct finding){.code = FINDING_COUNTS_AMBIGUOUS,
                                                .size = first_with_one_count,
                                                .count = base.lines});
    base = survey->is_comparison ? base : (struct column){0};
    survey->scale = current.has_fractions || base.has_fractions ? SCALE_OF_FRACTIONS : 1;
    if (survey->scale > 1)
        findings_add(findings, (struct finding){.code = FINDING_COUNTS_SCALED, .size = survey->scale});
    const uint64_t limit = INT64_MAX / survey->scale - 1;
    return MAX(current.sum.whole, base.sum.whole) <= limit ||
           FAIL(error, "its counts add up to more than the limit of %" PRIu64 "%s", limit,
                survey->scale > 1 ? " for counts with fractions" : "");
}
