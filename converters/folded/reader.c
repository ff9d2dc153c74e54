/*
 * Folded stacks as a profile of one thread that has no name, so that no group frame is added to them.
 *
 * Names stay as they are written. Only marks are understood: _[k] and _[j] put a frame in a module of that
 * kind, and _[i] inlines it into the frame before. async-profiler's _[0] and _[1] are the lower tiers of
 * _[j].
 */
#include "converters/reader.h"

#include <ctype.h>

#include "base/text.h"
#include "converters/folded/survey.h"
#include "converters/folded/titles.h"
#include "profile/import.h"
#include "profile/periods.h"
#include "views/tree/captions.h"

#define MOST_UNPACKED_BYTES ((uint64_t)64 << 30)

/* A frame as it is written. Most are met again and again, and are understood only once. */
struct spelling {
    function_id function;
    enum frame_kind kind;
    location_id alone; /* with nothing inlined into it; NO_ID until that is needed */
};

struct unfolding {
    struct importer importer;
    struct string_table texts;
    VECTOR(struct spelling) spellings; /* by text */
    id_vector chain;                   /* the texts of the next location, outermost first */
};

/* Such as "byte[]" and "java.lang.String". No symbol of the kernel looks so. */
static bool is_java_class(const char *name, size_t length)
{
    const char *dot = memrchr(name, '.', length);
    return (length > 2 && text_starts_with(name + length - 2, "[]")) ||
           (dot && dot > name && isupper((unsigned char)dot[1]));
}

/* async-profiler gives _[k] to a class whose object was allocated outside the thread's own buffer. */
static enum frame_kind cut_mark(char *name)
{
    static const struct {
        const char *text;
        enum frame_kind kind;
    } marks[] = {{"_[k]", FRAME_KERNEL},
                 {"_[i]", FRAME_INLINED},
                 {"_[j]", FRAME_JIT},
                 {"_[0]", FRAME_JIT},
                 {"_[1]", FRAME_JIT}};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        const char *mark = marks[i].text;
        const enum frame_kind kind = marks[i].kind;
        if (!text_ends_with(name, mark) || text_equal(name, mark))
            continue;
        const size_t length = strlen(name) - strlen(mark);
        if (kind == FRAME_KERNEL && is_java_class(name, length))
            break;
        name[length] = '\0';
        return kind;
    }
    return FRAME_USER;
}

static function_id function_named(struct profile *profile, const char *name)
{
    /* "[libfoo.so]", "[unknown]" and bcc's "[Missed User Stack]" stand for code without a name. */
    const bool is_placeholder = !*name || (name[0] == '[' && text_ends_with(name, "]") &&
                                           (!strchr(name, ' ') || text_starts_with(name, "[Missed ")));
    const string_id text = profile_string(profile, *name ? name : "[unknown]");
    return profile_function(profile, (struct function){text, is_placeholder ? 0 : text});
}

static string_id learn(struct unfolding *unfolding, struct bytes frame)
{
    const string_id text = string_intern_bytes(&unfolding->texts, (const char *)frame.data, frame.size);
    while (unfolding->spellings.count <= text) {
        AUTO_FREE char *name =
            string_format("%s", string_text(&unfolding->texts, (string_id)unfolding->spellings.count));
        const enum frame_kind kind = cut_mark(name);
        vector_push(&unfolding->spellings,
                    (struct spelling){function_named(unfolding->importer.profile, name), kind, NO_ID});
    }
    return text;
}

static module_id module_of(struct profile *profile, enum frame_kind kind)
{
    if (kind != FRAME_KERNEL && kind != FRAME_JIT)
        return NO_MODULE;
    const module_id id = profile_module(
        profile, (struct module){profile_string(profile, kind == FRAME_JIT ? "[jit]" : "[kernel]"),
                                 .kind = kind == FRAME_JIT ? MODULE_JIT : MODULE_KERNEL});
    profile_explain_module(profile, id, (struct finding){.code = FINDING_FOLDED_WITHOUT_NAMES});
    return id;
}

static location_id import_chain(struct unfolding *unfolding)
{
    struct importer *importer = &unfolding->importer;
    struct profile *profile = importer->profile;
    const string_id *chain = unfolding->chain.items;
    const struct spelling *spellings = unfolding->spellings.items, *host = &spellings[chain[0]];
    for (size_t index = unfolding->chain.count; index-- > 1;)
        vector_push(&importer->frames, (struct frame){spellings[chain[index]].function});
    /* A root has nothing to be inlined into, as in reversed stacks. Its mark stays, as part of its name. */
    const char *text = string_text(&unfolding->texts, chain[0]);
    vector_push(&importer->frames,
                (struct frame){host->kind == FRAME_INLINED ? function_named(profile, text) : host->function});
    return import_location(
        importer, (struct location){.module = module_of(profile, host->kind),
                                    .kind = importer->frames.count == 1 ? location_kind_named(text) : 0});
}

static stack_id push_chain(struct unfolding *unfolding, stack_id parent)
{
    if (!unfolding->chain.count)
        return parent;
    struct spelling *host = &unfolding->spellings.items[unfolding->chain.items[0]];
    if (unfolding->chain.count == 1 && host->alone == NO_ID)
        host->alone = import_chain(unfolding);
    const location_id location = unfolding->chain.count == 1 ? host->alone : import_chain(unfolding);
    unfolding->chain.count = 0;
    return profile_stack(unfolding->importer.profile, parent, location);
}

static stack_id read_stack(struct unfolding *unfolding, struct bytes frames)
{
    stack_id stack = EMPTY_STACK;
    for (struct bytes frame; line_cut_frame(&frames, &frame);) {
        const string_id text = learn(unfolding, frame);
        if (unfolding->spellings.items[text].kind != FRAME_INLINED)
            stack = push_chain(unfolding, stack);
        vector_push(&unfolding->chain, text);
    }
    return push_chain(unfolding, stack);
}

/* The unit keeps counts that were scaled from being added to, or compared with, those that were not. */
static void describe(struct profile *profile, uint64_t scale)
{
    const bool counts_samples = scale == 1 && !profile_guess_period(profile, 0);
    vector_each (total, &profile->totals)
        total->samples = counts_samples ? total->weight : 0;
    const struct metric metric = {profile_string(profile, "counts"), profile_string(profile, FOLDED_EVENT),
                                  profile_string(profile, scale > 1 ? "millionths" : "count"),
                                  .counts_samples = counts_samples};
    vector_push(&profile->metrics, metric);
    profile_explain_module(profile, NO_MODULE, (struct finding){.code = FINDING_FOLDED_WITHOUT_NAMES});
    const struct total sum = profile_sum(profile, 0);
    profile_count_event(profile, (struct event_count){metric.event, sum.samples, sum.weight});
}

static void read_side(struct lines lines, struct folded_survey survey, bool is_base, struct profile *profile)
{
    struct unfolding unfolding = {.importer.profile = profile};
    const thread_id thread = profile_thread(profile, (struct thread){.pid = -1, .tid = -1});
    struct count sum = {0};
    for (struct bytes line; lines_next(&lines, &line);) {
        struct count current = {0}, base = {0};
        line_cut_count(&line, &current);
        if (survey.is_comparison)
            line_cut_count(&line, &base);
        const struct count count = is_base ? base : current;
        /* Rounding the running sum, and not each count, keeps the total right. */
        const uint64_t before = count_scaled(sum, survey.scale);
        sum = count_add(sum, count);
        const uint64_t weight = count_scaled(sum, survey.scale) - before;
        if (weight)
            profile_add(profile,
                        (struct total){thread, read_stack(&unfolding, line_stack(line)), .weight = weight});
    }
    describe(profile, survey.scale);
    import_finish(&unfolding.importer);
    string_table_free(&unfolding.texts);
    vector_free(&unfolding.spellings);
    vector_free(&unfolding.chain);
}

static bool is_utf16(struct bytes start)
{
    return span_starts_with(start, "\xff\xfe") || span_starts_with(start, "\xfe\xff");
}

static bool read_folded(const struct read_request *request, struct input *input, struct reading *reading,
                        struct error *error)
{
    if (is_utf16(input_peek(input)))
        return FAIL(error, "it is text in UTF-16; save it as UTF-8");
    struct bytes content;
    if (!input_map(input, MOST_UNPACKED_BYTES, &content, error))
        return false;
    if (input_failure(input))
        return FAIL(error, "%s", input_failure(input));
    const struct lines lines = folded_without_titles(content, &reading->profile->findings);
    struct folded_survey survey;
    if (!folded_survey(lines, &survey, &reading->profile->findings, error))
        return false;
    if (request->options->has_time_range || request->options->cpus.count)
        return FAIL(error, "folded stacks have no times and no CPUs, so --time and --cpu cannot apply");
    read_side(lines, survey, false, reading->profile);
    if (survey.is_comparison)
        read_side(lines, survey, true, reading->base = profile_new());
    reading->names = NAMED_EARLIER;
    return true;
}

static bool is_any_text(struct bytes start)
{
    return input_is_text(start) || is_utf16(start);
}

const struct reader folded_reader = {is_any_text, read_folded};
