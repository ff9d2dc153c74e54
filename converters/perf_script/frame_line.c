#include "converters/perf_script/frame_line.h"

#include "converters/perf_script/words.h"

static struct bytes without_offset(struct bytes name)
{
    const uint8_t *plus = span_find_last(name, "+0x");
    uint64_t offset;
    return plus && word_number(span_after(name, (struct bytes){plus, 3}), 16, &offset)
               ? span_before(name, plus)
               : name;
}

/*
 * Names and paths may both hold blanks and parentheses, and other fields may follow. So the module is the
 * last thing in parentheses that begins as a path does, or else one word in parentheses at the very end.
 */
static struct bytes find_module(struct bytes text)
{
    const uint8_t *closing = span_find_last(text, ")");
    const struct bytes inside = span_before(text, closing ? closing : text.data);
    const struct bytes word = last_word(inside);
    if (span_is(word, "(inlined"))
        return span_from(word, 1);
    for (const uint8_t *at = inside.data + inside.size;
         (at = span_find_last(span_before(inside, at), " ("));) {
        const struct bytes module = span_after(inside, (struct bytes){at, 2});
        if (module.size && strchr("/[.", module.data[0]))
            return module;
    }
    return span_starts_with(word, "(") && inside.size + 1 == text.size ? span_from(word, 1)
                                                                       : (struct bytes){0};
}

bool frame_line_parse(struct bytes line, struct frame_line *frame)
{
    const struct bytes address = first_word(line);
    if (!word_number(address, 16, &frame->address))
        return false;
    const struct bytes rest = span_trim_end(span_after(line, address)), module = find_module(rest);
    frame->symbol = without_offset(span_trim(module.data ? span_before(rest, module.data - 1) : rest));
    frame->module = without_offset(module);
    return true;
}

bool frame_line_is_aligned(struct bytes line)
{
    const struct bytes address = first_word(line);
    uint64_t value;
    return word_columns(line, address) > ADDRESS_COLUMNS && word_number(address, 16, &value);
}

/* Under -F +addr the address of the data comes first, so the last one counts. A branch has its target last.
 */
struct bytes frame_line_within(struct bytes text)
{
    const uint8_t *arrow = span_find(text, " => ");
    text = arrow ? span_before(text, arrow) : text;
    struct bytes found = {text.data + text.size, 0};
    uint64_t value;
    words_each(word, text) if (word_columns(text, word) >= ADDRESS_COLUMNS && word_number(word, 16, &value))
        found = span_after(text, (struct bytes){word.data, 0});
    return found;
}

bool frame_line_is_evident(struct bytes line)
{
    const struct bytes address = first_word(line);
    struct frame_line frame;
    if (!frame_line_parse(line, &frame))
        return false;
    /* A single blank before the columns of the address is what a sample with no chain and no other field has.
     */
    if (word_columns(line, address) > ADDRESS_COLUMNS)
        return line.data[0] == '\t' || word_columns(line, address) > ADDRESS_COLUMNS + 1;
    return frame.module.size && !frame_line_within(span_after(line, address)).size;
}

bool source_line_parse(struct bytes line, struct source_line *source)
{
    static const char inlined[] = " (inlined)";
    line = span_trim_end(line);
    *source = (struct source_line){.is_inlined = span_ends_with(line, inlined)};
    line.size -= source->is_inlined ? strlen(inlined) : 0;
    line = span_trim_start(line);

    uint64_t number;
    const uint8_t *colon = span_find_last(line, ":");
    if (colon && word_number(span_after(line, (struct bytes){colon, 1}), 10, &number)) {
        source->file = span_before(line, colon);
        source->line = number <= INT32_MAX && !span_is(source->file, "??") ? (uint32_t)number : 0;
        return true;
    }
    /* "libc.so.6[2724a]" */
    const uint8_t *bracket = span_ends_with(line, "]") ? span_find_last(line, "[") : NULL;
    line.size -= bracket != NULL;
    return bracket && word_number(span_after(line, (struct bytes){bracket, 1}), 16, &number);
}
