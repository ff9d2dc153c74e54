#include "converters/folded/line.h"

#include <ctype.h>

#include "base/text.h"
#include "base/weight.h"

static size_t digits_before(struct bytes text, size_t end)
{
    size_t start = end;
    while (start && isdigit(text.data[start - 1]))
        start--;
    return end - start;
}

static struct count parse_count(struct bytes number)
{
    struct count count = {0};
    size_t at = 0;
    for (; at < number.size && number.data[at] != '.'; at++)
        count.whole =
            count.whole > INT64_MAX / 10 ? INT64_MAX : weight_add(count.whole * 10, number.data[at] - '0');
    for (uint64_t worth = COUNT_FRACTION_ONE / 10; ++at < number.size && worth; worth /= 10)
        count.fraction += worth * (number.data[at] - '0');
    return count;
}

bool line_cut_count(struct bytes *line, struct count *count)
{
    size_t start = line->size - digits_before(*line, line->size);
    if (start && line->data[start - 1] == '.')
        start -= 1 + digits_before(*line, start - 1);
    if (!start || start == line->size || !isdigit(line->data[start]) || !isblank(line->data[start - 1]))
        return false;
    *count = parse_count(span_from(*line, start));
    *line = span_trim_end((struct bytes){line->data, start});
    return true;
}

/* A thread or a private method may have a name that starts with "#", but prose does not look like a stack. */
static bool is_comment(struct bytes line)
{
    struct count count;
    line = span_trim_start(line);
    if (line.data[0] != '#')
        return false;
    while (line.size && line.data[0] == '#')
        line = span_from(line, 1);
    if (!line.size || isblank(line.data[0]) || !line_cut_count(&line, &count))
        return true;
    line_cut_count(&line, &count);
    return !memchr(line.data, ';', line.size) && memchr(line.data, ' ', line.size);
}

static struct bytes cut_line(struct bytes *rest)
{
    size_t size = 0;
    while (size < rest->size && rest->data[size] != '\n' && rest->data[size] != '\r')
        size++;
    const struct bytes line = {rest->data, size};
    const bool ends_in_crlf = span_starts_with(span_from(*rest, size), "\r\n");
    *rest = span_from(*rest, MIN(size + 1 + ends_in_crlf, rest->size));
    return line;
}

bool lines_next(struct lines *lines, struct bytes *line)
{
    while (lines->rest.size) {
        lines->number++;
        *line = span_trim_end(cut_line(&lines->rest));
        /* Files are joined with cat, so any line may be the first of one. */
        if (span_starts_with(*line, UTF8_BYTE_ORDER_MARK))
            *line = span_from(*line, strlen(UTF8_BYTE_ORDER_MARK));
        if (line->size && !is_comment(*line))
            return true;
    }
    return false;
}

struct bytes line_stack(struct bytes line)
{
    while (line.size && line.data[line.size - 1] == ';')
        line.size--;
    return span_trim_start(line);
}

bool line_cut_frame(struct bytes *stack, struct bytes *frame)
{
    if (!stack->size)
        return false;
    const uint8_t *end = memchr(stack->data, ';', stack->size);
    *frame = (struct bytes){stack->data, end ? (size_t)(end - stack->data) : stack->size};
    *stack = span_from(*stack, frame->size + (end != NULL));
    return true;
}
