/* An input as a stream of bytes: a file or a pipe, plain or compressed with gzip or zstd. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "base/workers.h"

struct input;

/* "-" is standard input. NULL on failure. */
struct input *input_open(const char *path, struct error *error);
void input_free(struct input *input);

/* The start of the content; more of it for text, which has no magic number. Only before the first read. */
enum { INPUT_PEEK_BYTES = 256, INPUT_PEEK_TEXT_BYTES = 1 << 17 };
struct bytes input_peek(struct input *input);

/* Whether content that starts so is text, and not a recording, a pprof file or UTF-16. */
bool input_is_text(struct bytes start);

/* Fewer than `size` bytes only at the end, or on a failure. */
size_t input_read(struct input *input, void *buffer, size_t size);

/* What a pipe has so far, without waiting for more. 0 only at the end, or on a failure. */
size_t input_read_some(struct input *input, void *buffer, size_t size);

/*
 * Waits until whoever writes a plain pipe has finished, and keeps what came, compressed, in $TMPDIR for the
 * reads that follow. It does nothing for other inputs, or where no such file can be made.
 */
void input_await_end(struct input *input);

/* Why the content ended early, or NULL. */
const char *input_failure(const struct input *input);

/* Whether this much has been unpacked from so little that no real data could account for it. */
enum { INPUT_MOST_UNPACK_RATIO = 4096, INPUT_UNPACK_ALLOWANCE_BYTES = 64 << 20 };
#define INPUT_BOMB_MESSAGE "it unpacks to more than the limit of %d times its size", INPUT_MOST_UNPACK_RATIO
static inline bool input_is_bomb(uint64_t packed_bytes, uint64_t unpacked_bytes)
{
    return unpacked_bytes > INPUT_UNPACK_ALLOWANCE_BYTES + INPUT_MOST_UNPACK_RATIO * packed_bytes;
}

/* Whether the failure is that of a bomb, which is to be refused rather than read as far as it went. */
bool input_is_over_limit(const struct input *input);

/* Whether input_map would need no copy. */
bool input_is_plain_file(const struct input *input);

/*
 * All of the content, valid until input_free; only before the first read. Anything but a plain file is first
 * copied to an unnamed file in $TMPDIR, and refused past `limit` bytes or if input_is_bomb.
 */
MUST_CHECK bool input_map(struct input *input, uint64_t limit, struct bytes *content, struct error *error);

/* The most that one fault maps: the page cache may hold a file in blocks as large as a huge page. */
#define INPUT_BLOCK_BYTES ((uintptr_t)1 << 21)

/* Gives back the memory under a part of the mapped content, which stays readable. */
void input_evict(struct input *input, struct bytes part);

/* Lets those do the evicting, which would take a fifth of the reader's time. They must outlast the input. */
void input_evict_on(struct input *input, struct workers *workers);

/* When a regular file was last written, in nanoseconds since 1970; else 0. */
int64_t input_modified_ns(const struct input *input);
