/* The few compiler extensions that the code relies on, under readable names. */
#pragma once

#define MUST_CHECK __attribute__((warn_unused_result))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
/* For the rare part of a hot function, which is then small enough to be inlined. */
#define NEVER_INLINE static __attribute__((noinline))

enum { CACHE_LINE_BYTES = 64 };

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for sort callbacks. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
