/*
 * The text of perf script as a profile: which line is what, and what is told of those that are nothing.
 *
 * A sample is a first line and then, if it has a call chain, a line for each frame and a blank one.
 */
#include "converters/reader.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "converters/perf_script/dialect.h"
#include "converters/perf_script/script_samples.h"
#include "converters/perf_script/words.h"
#include "io/line_stream.h"
#include "resolve/resolve.h"

enum { QUOTED_BYTES = 60 };

/* Lines of one kind that could not be read. */
struct faults {
    uint64_t count, first;
    char quotation[QUOTED_BYTES + 1];
};

struct script {
    struct line_stream lines;
    enum landmark landmark;
    struct script_samples samples;
    struct chains chains;
    struct faults damaged, foreign;
    size_t header_events;

    struct script_sample sample;
    enum {
        BETWEEN_SAMPLES,
        IN_DOUBT,      /* after a line that begins a sample only if frames follow */
        AFTER_HEADING, /* any frame in hand is from the sample's first line */
        IN_CHAIN,
    } state;
    uint64_t sample_start;    /* the number of its first line */
    struct faults doubted;    /* that line */
    uint64_t unfinished_line; /* of a frame that lacks its module, unless the next line says "(inlined)" */
    bool last_line_is_whole;
    id_vector is_root; /* by function: whether a chain has ended in it */
};

static void note_fault(struct faults *faults, uint64_t number, struct bytes line)
{
    line = span_trim(line);
    if (faults->count++)
        return;
    faults->first = number;
    snprintf(faults->quotation, sizeof faults->quotation, "%.*s", (int)MIN(line.size, QUOTED_BYTES),
             line.size ? (const char *)line.data : "");
}

/* Its name may be cut too, as when perf's own messages were written into the middle of it. */
static void drop_unfinished_frame(struct script *script)
{
    if (script->unfinished_line && !chains_last(&script->chains)->names_module) {
        note_fault(&script->damaged, script->unfinished_line, (struct bytes){0});
        script->chains.chain.count--;
        chains_add_gap(&script->chains);
    }
    script->unfinished_line = 0;
}

static void note_root(struct script *script, function_id root)
{
    vector_extend(&script->is_root, root + 1);
    script->is_root.items[root] = true;
}

static void end_sample(struct script *script)
{
    drop_unfinished_frame(script);
    if (script->state == IN_DOUBT && !script->foreign.count++)
        script->foreign = script->doubted;
    if (script->state == IN_CHAIN)
        note_root(script, chains_last(&script->chains)->frame.function);
    if (script->state >= AFTER_HEADING)
        script_samples_add(&script->samples, &script->sample, chains_stack(&script->chains));
    script->chains.chain.count = 0;
    script->state = BETWEEN_SAMPLES;
}

/* A frame that has lost its padding, or follows a tracepoint's arguments, is only known by its module. */
static bool add_own_frame(struct script *script, const struct sample_line *line)
{
    const bool has_arguments = script_event_is_tracepoint(line->event);
    const struct bytes aligned = frame_line_within(line->rest);
    const struct bytes text = aligned.size || has_arguments ? aligned : line->rest;
    struct frame_line frame;
    return ((aligned.size && !has_arguments) || (frame_line_parse(text, &frame) && frame.module.size)) &&
           chains_add_frame(&script->chains, text);
}

static void begin_sample(struct script *script, const struct sample_line *line, struct bytes text)
{
    end_sample(script);
    script->sample = script_samples_begin(&script->samples, line);
    script->sample_start = script->lines.number;
    /* Where there are chains, an address on the first line is that of data. */
    const bool has_frame = line->rest.size && !script->samples.events.items[script->sample.event].has_chain &&
                           add_own_frame(script, line);
    const bool is_sure = has_frame || line->time_ns || (line->event.size && line->tid >= 0);
    script->state = is_sure ? AFTER_HEADING : IN_DOUBT;
    script->last_line_is_whole = span_ends_with(text, ")") || !script->chains.has_modules;
    if (!is_sure) {
        script->doubted.count = 0;
        note_fault(&script->doubted, script->lines.number, text);
    }
}

static void read_frame(struct script *script, struct bytes line)
{
    struct chains *chains = &script->chains;
    drop_unfinished_frame(script);
    if (script->state == BETWEEN_SAMPLES && script->landmark != LANDMARK_NONE) {
        note_fault(&script->damaged, script->lines.number, line);
        return;
    }
    if (script->state == BETWEEN_SAMPLES)
        begin_sample(script, &(struct sample_line){.pid = -1, .tid = -1, .cpu = -1}, line);
    if (script->state != IN_CHAIN) {
        script->state = IN_CHAIN;
        script->samples.events.items[script->sample.event].has_chain = true;
        chains->chain.count = 0;
    }
    if (!chains_add_frame(chains, line)) {
        note_fault(&script->damaged, script->lines.number, line);
        chains_add_gap(chains);
        script->last_line_is_whole = false;
        return;
    }
    script->last_line_is_whole = chains_last(chains)->names_module || !chains->has_modules;
    script->unfinished_line = script->last_line_is_whole ? 0 : script->lines.number;
}

/* "# hostname : vm". NULL if the line is about something else. */
static const char *header_value(struct script *script, struct bytes line, const char *key)
{
    if (!span_starts_with(line, key))
        return NULL;
    const struct bytes value = span_trim(span_from(line, strlen(key)));
    return arena_copy(&script->samples.arena, (const char *)value.data, value.size);
}

static void read_header(struct script *script, struct bytes line)
{
    struct profile *profile = script->samples.profile;
    const char *value;
    if ((value = header_value(script, line, "# hostname :")))
        profile->host = profile_string(profile, value);
    else if ((value = header_value(script, line, "# perf version :")))
        profile->perf_version = profile_string(profile, value);
    else if ((value = header_value(script, line, "# cmdline :")))
        profile->command_line = profile_string(profile, value);
    else if (span_find(line, ", ") &&
             (value = header_value(script, span_before(line, span_find(line, ", ")), "# event : name =")))
        script->samples.only_event = script->header_events++ ? NULL : value;
}

/* What --show-mmap-events and its like add. */
static bool read_sideband(struct script *script, struct bytes text)
{
    text = span_trim_start(text);
    if (!span_starts_with(text, "PERF_RECORD_"))
        return false;
    struct finding lost = {.code = FINDING_LOST};
    if (span_starts_with(text, "PERF_RECORD_LOST lost") && word_number(last_word(text), 10, &lost.count))
        findings_add(&script->samples.profile->findings, lost);
    end_sample(script);
    return true;
}

/* Registers, instructions, branches and source code, which other choices of -F print after a chain. */
static bool is_other_field(struct bytes line)
{
    const struct bytes word = first_word(line);
    return span_starts_with(word, "ABI:") || span_is(word, "insn:") || span_is(word, "ilen:") ||
           span_is(word, "IPC:") || span_starts_with(line, "|") ||
           (span_starts_with(word, "0x") && span_find(word, "/0x"));
}

/* Where only a time begins a sample, less will do for a frame. */
static bool is_frame(const struct script *script, struct bytes line)
{
    struct frame_line frame;
    return line.data[0] == '\t' || frame_line_is_evident(line) ||
           (script->landmark == LANDMARK_TIME && script->state != BETWEEN_SAMPLES &&
            frame_line_parse(line, &frame));
}

/* To skip it would make its caller call its callee. Messages may name a module too, but are not indented. */
static bool is_spoilt_frame(const struct script *script, struct bytes line)
{
    return script->state >= AFTER_HEADING && script->samples.events.items[script->sample.event].has_chain &&
           is_space(line.data[0]) && (span_find(line, "(/") || span_find(line, "(["));
}

static bool read_untimed_heading(struct script *script, struct bytes line)
{
    struct sample_line sample;
    const uint8_t *sideband = span_find(line, "PERF_RECORD_");
    if (sideband)
        return read_sideband(script, span_after(line, (struct bytes){sideband, 0}));
    if (script->landmark == LANDMARK_TIME ||
        (script->landmark == LANDMARK_NONE && script->state == IN_CHAIN) ||
        !sample_line_parse(line, script->landmark, &sample) || (script->state == IN_CHAIN && sample.tid < 0))
        return false;
    begin_sample(script, &sample, line);
    return true;
}

static bool awaits_chain(const struct script *script)
{
    return script->state != BETWEEN_SAMPLES && script->state != IN_CHAIN &&
           script->samples.events.items[script->sample.event].has_chain;
}

/* With no line end, it may be all that is left of a sample's first line. */
static void skip_line(struct script *script, struct bytes line)
{
    if (script->lines.is_unterminated && script->sample_start && script->state != IN_CHAIN &&
        !awaits_chain(script)) {
        findings_add(&script->samples.profile->findings,
                     (struct finding){.code = FINDING_TEXT_CUT_SHORT, .size = script->lines.number});
        return;
    }
    note_fault(&script->foreign, script->lines.number, line);
    script->last_line_is_whole = false;
}

static void read_line(struct script *script, struct bytes line)
{
    struct sample_line sample;
    script->last_line_is_whole = true;
    if (!line.size) {
        end_sample(script);
    } else if (span_starts_with(line, "\t\t[") || is_other_field(line)) {
        /* The first goes on from a PERF_RECORD_NAMESPACES. */
    } else if (span_is(line, "#") || span_starts_with(line, "# ")) {
        read_header(script, line);
    } else if (sample_line_parse(line, LANDMARK_TIME, &sample)) {
        if (!read_sideband(script, sample.rest))
            begin_sample(script, &sample, line);
    } else if (is_frame(script, line)) {
        read_frame(script, line);
    } else if (!chains_add_source(&script->chains, line) && !read_untimed_heading(script, line)) {
        (is_spoilt_frame(script, line) ? read_frame : skip_line)(script, line);
    }
}

/* Nearly every sample goes on with one, and ends there. */
static void read_plain_chain(struct script *script, struct plain_chain chain)
{
    if (!chain.size || !chains_take_plain(&script->chains, &chain.known))
        return;
    line_stream_skip(&script->lines, chain.size, chain.line_count);
    script->samples.events.items[script->sample.event].has_chain = true;
    note_root(script, chain.known.root);
    script_samples_add(&script->samples, &script->sample, chain.known);
    script->state = BETWEEN_SAMPLES;
    script->last_line_is_whole = true;
}

static bool read_lines(struct script *script, struct progress *progress, struct error *error)
{
    for (struct bytes line; line_stream_next(&script->lines, &line);) {
        if (script->lines.is_unterminated && line.data[0] == '\t' && !span_trim(line).size) {
            script->last_line_is_whole = false;
            break;
        }
        line = span_trim_end(line);
        if (script->state == IN_CHAIN && line.size && line.data[0] == '\t') {
            read_frame(script, line);
            continue;
        }
        if (span_starts_with(line, UTF8_BYTE_ORDER_MARK))
            line = span_from(line, strlen(UTF8_BYTE_ORDER_MARK));
        if (script->lines.number == 1 && span_find(line, "\r"))
            return FAIL(error, "its lines end in CR alone; save it with LF or CRLF line ends");
        /* Not from within a run of frames, which would then be searched once for each. */
        const struct plain_chain next =
            line.size && line.data[0] != '\t'
                ? chains_foresee(&script->chains, line_stream_ahead(&script->lines))
                : (struct plain_chain){0};
        read_line(script, line);
        if (script->sample_start == script->lines.number && !script->chains.chain.count)
            read_plain_chain(script, next);
        progress->done_bytes = script->lines.bytes_read;
    }
    if (script->lines.is_too_long)
        return FAIL(error, "line %" PRIu64 " is longer than the limit of %d MiB", script->lines.number + 1,
                    LINE_STREAM_MOST_BYTES >> 20);
    return !input_is_over_limit(script->lines.input) || FAIL(error, INPUT_BOMB_MESSAGE);
}

/* perf ends every chain with a blank line, but editors remove the last one. */
static void end_last_sample(struct script *script)
{
    struct findings *findings = &script->samples.profile->findings;
    const char *failure = input_failure(script->lines.input);
    const bool is_open = script->state != BETWEEN_SAMPLES;
    if (failure)
        findings_add(findings, (struct finding){.code = FINDING_END_UNREADABLE, .detail = failure});
    if (awaits_chain(script) || (script->lines.is_unterminated && !script->last_line_is_whole && is_open) ||
        (failure && script->state == IN_CHAIN)) {
        findings_add(findings,
                     (struct finding){.code = FINDING_TEXT_CUT_SHORT, .size = script->sample_start});
        script->state = BETWEEN_SAMPLES;
        script->unfinished_line = 0;
    } else if (script->state == IN_CHAIN && script->is_root.count) {
        const function_id root = chains_last(&script->chains)->frame.function;
        if (root >= script->is_root.count || !script->is_root.items[root])
            findings_add(findings,
                         (struct finding){.code = FINDING_TEXT_MAY_BE_CUT, .size = script->sample_start});
    }
    end_sample(script);
}

static void report_faults(struct profile *profile, const struct faults *faults, enum finding_code code)
{
    AUTO_FREE char *quotation = text_escape(faults->quotation, TEXT_VISIBLE);
    if (faults->count)
        findings_add(&profile->findings,
                     (struct finding){
                         .code = code, .detail = quotation, .size = faults->first, .count = faults->count});
}

/* What this text lacks that perf script could have printed, as -F asks for it. */
static void report_lacks(const struct script *script)
{
    const struct script_samples *samples = &script->samples;
    bool lacks_periods = false, lacks_pids = false;
    vector_each (event, &samples->events)
        lacks_periods |= event->number != NO_ID && !event->has_period &&
                         !samples->info.events.items[event->number].is_tracepoint;
    vector_each (thread, &samples->threads)
        lacks_pids |= thread->pid < 0 && thread->tid > 0;
    AUTO_FREE char *lacks = string_format(
        "%s%s%s%s", lacks_periods ? "periods, " : "", samples->selection.first_ns ? "" : "times, ",
        lacks_pids ? "process ids, " : "", script->chains.has_lines ? "" : "source lines, ");
    findings_add(&samples->profile->findings, (struct finding){.code = FINDING_TEXT_LACKS, .detail = lacks});
}

static bool fail_for_lack_of_samples(const struct script *script, struct error *error)
{
    const struct faults *faults = script->damaged.count ? &script->damaged : &script->foreign;
    AUTO_FREE char *quotation = text_escape(faults->quotation, TEXT_VISIBLE);
    if (!faults->count)
        return FAIL(error, "it is the text of perf script, but has no whole sample");
    return FAIL(error,
                "it looks like the text of perf script, but has no whole sample; line %" PRIu64
                " cannot be read: \"%s\"",
                faults->first, quotation);
}

static bool read_script(const struct read_request *request, struct input *input, struct reading *reading,
                        struct error *error)
{
    struct profile *profile = reading->profile;
    struct script script = {.lines.input = input,
                            .chains = {.importer.profile = profile, .unnamed = request->resolve->unnamed}};
    dialect_find(input_peek(input), &script.landmark);
    script_samples_init(&script.samples, profile, request->options);
    bool ok = read_lines(&script, request->resolve->progress, error);
    end_last_sample(&script);
    ok = ok && (script.samples.selection.offered || fail_for_lack_of_samples(&script, error));
    report_faults(profile, &script.damaged, FINDING_TEXT_DAMAGED);
    report_faults(profile, &script.foreign, FINDING_TEXT_SKIPPED);
    report_lacks(&script);

    struct error later;
    ok = script_samples_finish(&script.samples, ok ? error : &later) && ok;
    chains_finish(&script.chains);
    line_stream_free(&script.lines);
    vector_free(&script.is_root);
    reading->names = NAMED_EARLIER;
    return ok;
}

static bool is_script(struct bytes start)
{
    enum landmark landmark;
    return input_is_text(start) && dialect_find(start, &landmark);
}

const struct reader perf_script_reader = {is_script, read_script};
