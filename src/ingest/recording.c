/* container -> source -> rounds -> decode or sideband -> counters -> deferred -> the caller */
#include "ingest/recording.h"

#include "base/text.h"
#include "findings/topic.h"
#include "ingest/container/container.h"
#include "ingest/events/metadata.h"
#include "ingest/events/simpleperf.h"
#include "ingest/records/counters.h"
#include "ingest/records/deferred.h"
#include "ingest/records/sideband.h"

struct recording {
    struct input *input;
    struct catalog catalog;
    struct audit audit;
    struct container container;
    struct rounds rounds;
    struct counters counters;
    struct deferred deferred;

    struct record record;
    uint64_t latest_ns;
    struct records first; /* read on opening, and not yet asked for */
    enum { READING, GIVING_UP, ENDED } state;

    /* Most records are plain samples, which are decoded many at a time and skip the stages after that. */
    struct record plain[MOST_AT_ONCE];
};

bool recording_has_magic(struct bytes start)
{
    return container_has_magic(start);
}

/* Whether the record marks a moment. */
static bool count_loss(struct audit *audit, struct raw_record raw, const struct record *record)
{
    if (raw.type == PERF_RECORD_LOST_SAMPLES && (raw.misc & MISC_LOST_TO_BPF_FILTER))
        return false;
    uint64_t *total = raw.type == PERF_RECORD_LOST ? &audit->lost_records
                      : record->time_ns            ? &audit->lost_by_hardware
                                                   : &audit->lost_totals;
    *total = weight_add(*total, record->lost.count);
    return total != &audit->lost_totals;
}

/* Whether the caller should see the record. */
static bool review_sideband(struct recording *recording, struct raw_record raw,
                            const struct stored_record *stored)
{
    struct record *record = &recording->record;
    if (record->type == RECORD_LOST)
        return count_loss(&recording->audit, raw, record);
    if (record->type == RECORD_MMAP && (raw.misc & PERF_RECORD_MISC_PROC_MAP_PARSE_TIMEOUT))
        recording->audit.unfinished_map_lists++;
    /* Interpreted Java runs from files that are mapped as data. */
    if (record->type == RECORD_MMAP && recording->catalog.info.is_simpleperf && record->mmap.path[0] == '/' &&
        !text_starts_with(record->mmap.path, "//"))
        record->mmap.is_executable = true;
    if (record->type == RECORD_MMAP && recording_symbols(recording, record->mmap.path))
        record->mmap.is_executable = true;
    if (record->type == RECORD_AUXTRACE) {
        record->auxtrace.data = stored->payload;
        record->auxtrace.data_lasts = stored->chunk->mapped_from != NULL;
    }
    return true;
}

/* For what the caller never sees. False if it is malformed. */
static bool absorb(struct recording *recording, struct raw_record raw)
{
    if (raw.type >= TYPE_FIRST_OF_PERF)
        return metadata_read_record(&recording->catalog, &recording->audit, raw);
    recording->audit.skipped += raw.type > TYPE_LAST_OF_KERNEL;
    if (raw.type == TYPE_CALLCHAIN_DEFERRED) {
        const uint64_t cookie = cursor_u64(&raw.body);
        const struct cursor addresses = cursor_array(&raw.body, cursor_u64(&raw.body), sizeof(uint64_t));
        if (!raw.body.failed)
            deferred_complete(&recording->deferred, recording->record.tid, cookie, addresses);
    }
    return !raw.body.failed;
}

static void check_order(struct recording *recording, uint64_t time_ns)
{
    recording->audit.out_of_order += time_ns && time_ns < recording->latest_ns;
    recording->latest_ns = MAX(recording->latest_ns, time_ns);
}

static bool skip_malformed(struct recording *recording, const struct stored_record *stored)
{
    audit_malformed(&recording->audit, chunk_position(stored->chunk, stored->bytes.data));
    return false;
}

/* These two say whether `recording->record` is now one for the caller. */

static bool read_sample(struct recording *recording, const struct stored_record *stored)
{
    struct counter_values *values = &recording->counters.unread;
    if (!decode_sample(&recording->catalog, stored->bytes, &recording->record, values)) {
        *values = (struct counter_values){0};
        return skip_malformed(recording, stored);
    }
    check_order(recording, recording->record.time_ns);
    return !values->entries.left ||
           counters_next(&recording->counters, &recording->catalog, &recording->record);
}

static bool read_other(struct recording *recording, const struct stored_record *stored)
{
    struct raw_record raw = raw_record_at(stored->bytes, recording->catalog.swap);
    if ((raw.type > TYPE_FIRST_OF_SIMPLEPERF && raw.type <= TYPE_LAST_OF_SIMPLEPERF) ||
        (raw.type == TYPE_TRACING_DATA && !stored->payload.size))
        return simpleperf_read_record(&recording->catalog, stored->bytes, &recording->audit.refusal)
                   ? false
                   : skip_malformed(recording, stored);
    if (raw.type == TYPE_TRACING_DATA)
        catalog_read_tracing_data(&recording->catalog, stored->payload);
    decode_trailer(&recording->catalog, raw, &recording->record);
    if (!sideband_decode(&raw, &recording->record))
        return absorb(recording, raw) ? false : skip_malformed(recording, stored);
    if (raw.body.failed || recording->catalog.attrs.count == 0)
        return skip_malformed(recording, stored);
    check_order(recording, recording->record.time_ns);
    return review_sideband(recording, raw, stored);
}

/* Takes one step, and says whether that made a record. */
static bool advance(struct recording *recording)
{
    if (recording->counters.unread.entries.left) {
        recording->record.sample.repeats_stack = true;
        return counters_next(&recording->counters, &recording->catalog, &recording->record);
    }
    struct stored_record stored;
    if (rounds_next(&recording->rounds, &stored))
        return raw_record_at(stored.bytes, recording->catalog.swap).type == PERF_RECORD_SAMPLE
                   ? read_sample(recording, &stored)
                   : read_other(recording, &stored);
    deferred_give_up(&recording->deferred);
    recording->state = GIVING_UP;
    return false;
}

static size_t read_plain_samples(struct recording *recording)
{
    if (recording->counters.unread.entries.left || recording->deferred.threads.count)
        return 0;
    const size_t count = rounds_next_plain(&recording->rounds, recording->plain, MOST_AT_ONCE);
    for (size_t i = 0; i < count; i++)
        check_order(recording, recording->plain[i].time_ns);
    return count;
}

static struct records read_records(struct recording *recording)
{
    for (;;) {
        if (deferred_has_released(&recording->deferred))
            return (struct records){deferred_take(&recording->deferred), 1};
        if (recording->state != READING)
            return (struct records){0};
        const size_t count = read_plain_samples(recording);
        if (count)
            return (struct records){recording->plain, count};
        if (advance(recording) && !deferred_hold(&recording->deferred, &recording->record))
            return (struct records){&recording->record, 1};
    }
}

struct records recording_next(struct recording *recording)
{
    const struct records records = recording->first.count ? recording->first : read_records(recording);
    recording->first.count = 0;
    if (!records.count && recording->state != ENDED) {
        recording->state = ENDED;
        audit_finish(&recording->audit);
    }
    return records;
}

/* A pipe describes itself in the records before the first that the caller sees. */
static bool read_first(struct recording *recording)
{
    struct audit *audit = &recording->audit;
    recording->first = read_records(recording);
    if (recording->catalog.attrs.count == 0 && !audit_has_refused(audit))
        error_format(&audit->refusal, "it ends before it describes any event: %s",
                     findings_have_damage(&audit->report.findings)
                         ? "it is cut short or damaged, so copy or record it again"
                         : "perf record failed to start, or the recording is damaged");
    return !audit_has_refused(audit);
}

struct recording *recording_open(struct input *input, const char *path, struct error *error)
{
    struct recording *recording = memory_new(1, sizeof *recording);
    recording->input = input;
    for (size_t i = 0; i < MOST_AT_ONCE; i++)
        recording->plain[i].event = NO_ID;
    recording->rounds.audit = &recording->audit;
    if (container_open(&recording->container, input, path, &recording->catalog, &recording->rounds) &&
        read_first(recording))
        return recording;
    *error = recording->audit.refusal;
    recording_free(recording);
    return NULL;
}

void recording_free(struct recording *recording)
{
    if (!recording)
        return;
    deferred_free(&recording->deferred);
    counters_free(&recording->counters);
    rounds_free(&recording->rounds);
    container_free(&recording->container);
    audit_free(&recording->audit);
    catalog_free(&recording->catalog);
    free(recording);
}

const struct recording_info *recording_info(const struct recording *recording)
{
    return &recording->catalog.info;
}

const struct recorded_binary *recording_binary(const struct recording *recording, size_t index)
{
    return index < recording->catalog.binaries.count ? &recording->catalog.binaries.items[index] : NULL;
}

struct build_id recording_build_id(const struct recording *recording, const char *path)
{
    const struct recorded_binary *binary = catalog_find_binary(&recording->catalog, path);
    return binary && !binary->is_ambiguous ? binary->build_id : (struct build_id){0};
}

const struct recorded_symbols *recording_symbols(const struct recording *recording, const char *path)
{
    const string_id id = string_find(&recording->catalog.symbol_paths, path);
    return id ? &recording->catalog.symbols.items[id - 1] : NULL;
}

struct bytes recording_kallsyms(const struct recording *recording)
{
    return (struct bytes){recording->catalog.kallsyms.items, recording->catalog.kallsyms.count};
}

void recording_await_end(struct recording *recording)
{
    input_await_end(recording->input);
}

struct recording_progress recording_progress(const struct recording *recording)
{
    struct recording_progress progress = {.total_bytes = recording->container.total_bytes};
    vector_each (lane, &recording->rounds.lanes)
        progress.done_bytes += source_offset(lane->source);
    return progress;
}

const struct recording_report *recording_report(const struct recording *recording)
{
    return &recording->audit.report;
}
