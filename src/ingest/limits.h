/* What a recording may ask of us. docs/recordings.md states the same numbers. */
#pragma once

#include <stdint.h>

#define MEBIBYTES(n) ((uint64_t)(n) << 20)

/* Past these a recording is refused, as it is if input_is_bomb. */
#define LIMIT_EVENTS 16384
#define LIMIT_EVENT_IDS (1 << 24)
#define LIMIT_DIRECTORY_FILES 8192
#define LIMIT_SPOOLED_BYTES MEBIBYTES(64 << 10)
#define LIMIT_TRACE_PIECE_BYTES MEBIBYTES(1024)
#define LIMIT_SPLIT_RECORD_BYTES MEBIBYTES(256)

/* Past these, records stop waiting: for their turn, or for their user stack. */
#define LIMIT_WAITING_BYTES MEBIBYTES(1024)
#define LIMIT_WAITING_RUNS (1 << 23)
#define LIMIT_DEFERRED_BYTES MEBIBYTES(64)
