/* Allocation that cannot fail: running out of memory ends the program here, with status 1. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include "base/attributes.h"

#define OUT_OF_MEMORY "perfconv: out of memory or address space; see ulimit -v, and try a lower -j\n"

_Noreturn void memory_exhausted(void);

/*
 * Ends the program if errno tells of a lack of memory or of descriptors. Libraries and searches would take
 * that for a damaged or a missing file, so call it after each, and before anything else can set errno.
 * It is not fooled by the ENOMEM that a successful malloc may leave.
 */
void shortage_check(void);

/* `count` zeroed items. */
__attribute__((returns_nonnull)) void *memory_new(size_t count, size_t item_size);
__attribute__((returns_nonnull)) void *memory_resize(void *block, size_t count, size_t item_size);

/* Says that all of this is about to be written, for which huge pages take far fewer faults. */
void memory_expect_filling(void *start, size_t size);

/* Has the kernel supply its pages now. Their content stays, so another thread may be writing them. */
void memory_populate(void *start, size_t size);

/* Zeroed memory for a cache of megabytes that is read at random: in huge pages, it misses the TLB far less.
 */
__attribute__((returns_nonnull)) void *memory_new_scattered(size_t size);

/* New strings, which the caller frees. */
__attribute__((returns_nonnull)) char *string_copy(const char *text, size_t length);
PRINTF_LIKE(1) __attribute__((returns_nonnull)) char *string_format(const char *format, ...);
__attribute__((format(printf, 1, 0), returns_nonnull)) char *string_vformat(const char *format,
                                                                            va_list arguments);

static inline void memory_cleanup(void *variable)
{
    free(*(void **)variable);
}

/* Marks a local whose address is passed to that function when it leaves its scope. */
#define AUTO(release) __attribute__((cleanup(release)))

/* For a pointer, or for a vector, which begins with one. */
#define AUTO_FREE AUTO(memory_cleanup)
