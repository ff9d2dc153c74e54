/*
 * Reads a perf.data recording as a sequence of decoded records in time order, in bounded memory.
 *
 * Every container looks alike from here: files, pipes, directories, compression, either byte order. A
 * recording that is cut, damaged or past a limit just ends early, and its report says why.
 */
#pragma once

#include "ingest/info.h"
#include "ingest/record.h"
#include "ingest/recorded_symbols.h"
#include "ingest/report.h"
#include "io/input.h"

struct recording;

/* Whether content that starts with these bytes, from input_peek, is a recording. */
bool recording_has_magic(struct bytes start);

/*
 * `input` is unread and must outlive the recording. `path` is where it came from, and leads to the other
 * files of a directory recording: for a directory DIR, open and pass DIR/data.
 * NULL on failure; the message does not name the path.
 */
struct recording *recording_open(struct input *input, const char *path, struct error *error);
void recording_free(struct recording *recording);

/* The pointer and the strings behind it are valid until recording_free. */
const struct recording_info *recording_info(const struct recording *recording);

/* The entries of the build-id table, by index; NULL past the last. Valid until the next recording_next. */
const struct recorded_binary *recording_binary(const struct recording *recording, size_t index);

/* The id that the table gives for a path; its size is 0 if there is none, or more than one. */
struct build_id recording_build_id(const struct recording *recording, const char *path);

/* NULL if the recording has none for that path. Valid until the next recording_next. */
const struct recorded_symbols *recording_symbols(const struct recording *recording, const char *path);

/* The text of /proc/kallsyms, where the recording holds it; else empty. */
struct bytes recording_kallsyms(const struct recording *recording);

enum { MOST_AT_ONCE = 64 };

/* One record, or up to MOST_AT_ONCE samples. */
struct records {
    const struct record *items;
    size_t count;
};

/* None at the end. They are valid until the next call. */
struct records recording_next(struct recording *recording);

/* If perf is still piping it in, waits until that is over. No record is lost. */
void recording_await_end(struct recording *recording);

struct recording_progress {
    uint64_t done_bytes, total_bytes; /* a stream's total is 0 */
};

struct recording_progress recording_progress(const struct recording *recording);

/* Complete once recording_next has returned none. */
const struct recording_report *recording_report(const struct recording *recording);
