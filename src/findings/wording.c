#include "findings/wording.h"

#include <inttypes.h>

#include "base/text.h"
#include "findings/wording_table.h"

enum { SUBJECTS_LISTED = 4, PLACES_LISTED = 3, LARGEST_STACK_COPY = 65528 };

/* Findings that share a sentence. */
struct phrase {
    const struct finding *first, *end;
    uint64_t count;
};

const char *finding_code_name(enum finding_code code)
{
    return wordings[code].name;
}

enum finding_code finding_code_named(const char *name)
{
    enum finding_code code = FINDING_CODE_COUNT - 1;
    while (code != FINDING_NONE && !text_equal(wordings[code].name, name))
        code--;
    return code;
}

/* One with no subject stands for places that an archive did not list. */
static void append_list(char_vector *text, struct phrase phrase, size_t most, bool with_counts)
{
    size_t listed = 0;
    for (const struct finding *finding = phrase.first; finding < phrase.end && listed < most; finding++) {
        if (!*finding->subject)
            continue;
        text_append(text, "%s%s", listed++ ? ", " : "", finding->subject);
        if (with_counts)
            text_append(text, " (%" PRIu64 ")", finding->count);
    }
    if (listed < (size_t)(phrase.end - phrase.first))
        text_append(text, "%s", listed ? " and others" : "other code");
}

static void append_larger_copy(char_vector *text, uint64_t bytes)
{
    /* The kernel trims the largest copies a little, so that the sample fits a record. */
    if (bytes < LARGEST_STACK_COPY - 2048)
        text_append(text, "record with --call-graph dwarf,%" PRIu64, MIN(4 * bytes, LARGEST_STACK_COPY));
    else
        text_append(text,
                    "it can be no larger, so build with frame pointers and record with --call-graph fp");
}

static const char *how_to_map(const char *program)
{
    if (text_equal(program, "node") || text_equal(program, "nodejs"))
        return "a running Node.js cannot be asked for one, so start it as `node --perf-basic-prof "
               "--interpreted-frames-native-stack --logfile=+ --no-logfile-per-isolate`";
    if (text_equal(program, "java"))
        return "start Java 17 or later as `java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit "
               "-XX:+PreserveFramePointer` and let it exit, or while it runs, run `jcmd PID "
               "Compiler.perfmap`";
    return "have the runtime write one, as Node.js, Java, CPython and .NET do when `perfconv --record` "
           "starts them; .NET by itself needs `DOTNET_PerfMapEnabled=3` in its environment";
}

static void append_field(char_vector *text, const char *name, struct phrase phrase)
{
    const struct finding *finding = phrase.first;
    const double percent = finding->whole ? 100.0 * (double)phrase.count / (double)finding->whole : 0;
    const char *events = finding->is_over_all_events ? " over all events" : "";
    if (text_equal(name, "subject") || text_equal(name, "detail"))
        text_append(text, "%s", *name == 's' ? finding->subject : finding->detail);
    else if (text_equal(name, "size") || text_equal(name, "count"))
        text_append(text, "%" PRIu64, *name == 's' ? finding->size : phrase.count);
    else if (text_equal(name, "percent"))
        text_append(text, "%.1f%%", percent);
    else if (text_equal(name, "input"))
        text_append(text, "%s%s", finding->subject, *finding->subject ? ": " : "");
    else if (text_equal(name, "events"))
        text_append(text, "%s", events);
    else if (text_equal(name, "cause"))
        text_append(text, "%s%s", *finding->detail ? ": " : "", finding->detail);
    else if (text_equal(name, "stacks"))
        text_append(text, "%" PRIu64 " stack%s (%.1f%%%s)", phrase.count, phrase.count == 1 ? "" : "s",
                    percent, events);
    else if (text_equal(name, "threads"))
        text_append(text, "%" PRIu64 " thread%s", phrase.count, phrase.count == 1 ? " was" : "s were");
    else if (text_equal(name, "stretches"))
        text_append(text, "%" PRIu64 " stretch%s", phrase.count, phrase.count == 1 ? "" : "es");
    else if (text_equal(name, "position"))
        text_append(text, "offset %" PRIu64 " (0x%" PRIx64 ")%s%s", finding->size, finding->size,
                    *finding->subject ? " of " : "", finding->subject);
    else if (text_equal(name, "subjects"))
        append_list(text, phrase, SUBJECTS_LISTED, false);
    else if (text_equal(name, "places"))
        append_list(text, phrase, PLACES_LISTED, true);
    else if (text_equal(name, "how_to_map"))
        text_append(text, "%s", how_to_map(finding->subject));
    else if (text_equal(name, "larger_copy"))
        append_larger_copy(text, finding->size);
    else if (text_equal(name, "resolution"))
        text_append(text, "%s%s", finding->size ? " to " : "",
                    finding->size ? text_duration((double)finding->size).text : "");
    else
        abort();
}

static const char *word(struct phrase phrase, struct arena *arena)
{
    AUTO_FREE char_vector text = {0};
    text_append(&text, "%s", phrase.first->is_of_base ? "in the base: " : "");
    for (const char *at = wordings[phrase.first->code].sentence; *at;) {
        const bool is_field = *at == '{';
        const size_t length = strcspn(at + is_field, "{}");
        AUTO_FREE char *part = string_copy(at + is_field, length);
        if (is_field)
            append_field(&text, part, phrase);
        else
            text_append(&text, "%s", part);
        at += length + 2 * is_field;
    }
    return arena_string(arena, text.items);
}

const char *finding_sentence(const struct finding *finding, struct arena *arena)
{
    return word((struct phrase){finding, finding + 1, finding->count}, arena);
}

static bool share_a_sentence(const struct finding *a, const struct finding *b)
{
    const char *sentence = wordings[a->code].sentence;
    return a->code == b->code && a->is_of_base == b->is_of_base &&
           a->is_over_all_events == b->is_over_all_events &&
           (strstr(sentence, "{subjects}") || strstr(sentence, "{places}"));
}

void findings_warnings(const struct findings *findings, string_vector *sentences, struct arena *arena)
{
    for (size_t first = 0, end = 0; first < findings->count; first = end) {
        struct phrase phrase = {&findings->items[first]};
        do
            phrase.count = weight_add(phrase.count, findings->items[end++].count);
        while (end < findings->count && share_a_sentence(phrase.first, &findings->items[end]));
        phrase.end = findings->items + end;
        if (phrase.first->code != FINDING_CALLER_INJECTED)
            vector_push(sentences, word(phrase, arena));
    }
}
