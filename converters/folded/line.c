#include "converters/folded/line.h"

#include <ctype.h>

#include "base/text.h"
#include "base/weight.h"

static struct bytes after(struct bytes text, size_t skipped)
{
    return (struct bytes){text.data + skipped, text.size - skipped};
}

static struct bytes without_indentation(struct bytes text)
{
    while (text.size && isblank(text.data[0]))
        text = after(text, 1);
    return text;
}

static struct bytes without_final_blanks(struct bytes text)
{
    while (text.size && isblank(text.data[text.size - 1]))
        text.size--;
    return text;
}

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
    *count = parse_count(after(*line, start));
    *line = without_final_blanks((struct bytes){line->data, start});
    return true;
}

/* A thread or a private method may have a name that starts with "#", but prose does not look like a stack. */
static bool is_comment(struct bytes line)
{
    struct count count;
    line = without_indentation(line);
    if (line.data[0] != '#')
        return false;
    while (line.size && line.data[0] == '#')
        line = after(line, 1);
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
    const bool ends_in_crlf = size + 2 <= rest->size && memcmp(rest->data + size, "\r\n", 2) == 0;
    *rest = after(*rest, MIN(size + 1 + ends_in_crlf, rest->size));
    return line;
}

bool lines_next(struct lines *lines, struct bytes *line)
{
    const size_t mark_size = strlen(UTF8_BYTE_ORDER_MARK);
    while (lines->rest.size) {
        lines->number++;
        *line = without_final_blanks(cut_line(&lines->rest));
        /* Files are joined with cat, so any line may be the first of one. */
        if (line->size >= mark_size && memcmp(line->data, UTF8_BYTE_ORDER_MARK, mark_size) == 0)
            *line = after(*line, mark_size);
        if (line->size && !is_comment(*line))
            return true;
    }
    return false;
}

struct bytes line_stack(struct bytes line)
{
    while (line.size && line.data[line.size - 1] == ';')
        line.size--;
    return without_indentation(line);
}

bool line_cut_frame(struct bytes *stack, struct bytes *frame)
{
    if (!stack->size)
        return false;
    const uint8_t *end = memchr(stack->data, ';', stack->size);
    *frame = (struct bytes){stack->data, end ? (size_t)(end - stack->data) : stack->size};
    *stack = after(*stack, frame->size + (end != NULL));
    return true;
}
