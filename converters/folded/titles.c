#include "converters/folded/titles.h"

#include <ctype.h>
#include <strings.h>

#include "base/weight.h"

/* Each candidate costs a pass over the file. */
enum { MOST_AT_AN_END = 4, LONGEST_TITLE = 200 };

#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"
#define LETTERS LOWER_CASE "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* Unlike "std::sort", "JS:*run a.js:3" and "main (a.py:3)". */
static bool may_be_prose(const char *text)
{
    const char *after = text + strspn(text, LETTERS "=-*");
    after += *after == ':';
    return after > text && (!*after || *after == ' ') && !strchr(")]", text[strlen(text) - 1]);
}

/* Unlike "operator new" and "VM Thread". */
static bool is_sentence(const char *text)
{
    const char *second = strchr(text, ' ');
    const size_t length = second ? strspn(++second, LOWER_CASE) : 0;
    return strchr(":=", text[strlen(text) - 1]) ||
           (!islower((unsigned char)*text) && length && (!second[length] || second[length] == ' '));
}

/* Of the lines with several frames; 0 if the name is a caller in one, and so a function. */
static uint64_t sum_of_other_stacks(struct bytes content, const char *name)
{
    AUTO_FREE char *as_caller = string_format("%s;", name);
    if (memmem(content.data, content.size, as_caller, strlen(as_caller)))
        return 0;
    uint64_t sum = 0;
    struct lines lines = {content};
    struct count count;
    for (struct bytes line; lines_next(&lines, &line);)
        if (line_cut_count(&line, &count) && memchr(line.data, ';', line.size))
            sum = weight_add(sum, count.whole);
    return sum;
}

static bool is_title(struct bytes content, struct bytes line)
{
    struct count count;
    if (line.size > LONGEST_TITLE || memchr(line.data, ';', line.size) || !line_cut_count(&line, &count))
        return false;
    line = line_stack(line);
    AUTO_FREE char *text = terminated_copy(line);
    if (!may_be_prose(text))
        return false;
    const bool may_be_total = strchr(text, ' ') || !strcasecmp(text, "total") || !strcasecmp(text, "sum");
    const uint64_t others = may_be_total || is_sentence(text) ? sum_of_other_stacks(content, text) : 0;
    return others && (is_sentence(text) || count.whole >= others);
}

static void note(struct bytes line, size_t number, struct findings *findings)
{
    AUTO_FREE char *text = terminated_copy(line);
    findings_add(findings,
                 (struct finding){.code = FINDING_LINE_NOT_A_STACK, .detail = text, .size = number});
}

/* The last line that is neither blank nor a comment; empty if there is none. */
static struct bytes last_line(struct bytes text)
{
    while (text.size) {
        size_t start = text.size - 1;
        while (start && text.data[start - 1] != '\n' && text.data[start - 1] != '\r')
            start--;
        struct bytes line;
        if (lines_next(&(struct lines){{text.data + start, text.size - start}}, &line))
            return line;
        text.size = start;
    }
    return text;
}

struct lines folded_without_titles(struct bytes content, struct findings *findings)
{
    struct lines body = {content}, ahead = body;
    struct bytes line;
    for (int i = 0; i < MOST_AT_AN_END && lines_next(&ahead, &line) && is_title(content, line); i++) {
        note(line, ahead.number, findings);
        body = ahead;
    }
    for (int i = 0; i < MOST_AT_AN_END && is_title(content, line = last_line(body.rest)); i++) {
        ahead = body;
        for (struct bytes passed; lines_next(&ahead, &passed) && passed.data != line.data;)
            continue;
        note(line, ahead.number, findings);
        body.rest.size = (size_t)(line.data - body.rest.data);
    }
    return body;
}
