#include "base/memory.h"

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

/* Other threads may be running short too, and exit must be called only once. */
static _Noreturn void give_up(const char *message)
{
    static pthread_mutex_t leaving = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&leaving);
    fputs(message, stderr);
    exit(1);
}

void memory_exhausted(void)
{
    give_up(OUT_OF_MEMORY);
}

/*
 * Where something lies above the heap, as under valgrind, malloc fails to extend it, succeeds with mmap, and
 * leaves ENOMEM behind. That is so if there is memory to be had, but not at the end of the heap.
 */
static bool is_heap_only_walled_in(void)
{
    enum { TRIAL_BYTES = 64 << 20 };
    char *end = sbrk(0), *above = end + -(uintptr_t)end % (uintptr_t)sysconf(_SC_PAGESIZE);
    void *trial = mmap(above, TRIAL_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (trial == MAP_FAILED)
        return false;
    munmap(trial, TRIAL_BYTES);
    return trial != above && sbrk(0) == end;
}

void shortage_check(void)
{
    if (errno == ENOMEM) {
        if (!is_heap_only_walled_in())
            memory_exhausted();
        errno = 0;
    }
    if (errno == EMFILE || errno == ENFILE)
        give_up("perfconv: out of file descriptors (too many open files); raise the limit with ulimit -n\n");
}

static void *checked(void *block)
{
    if (!block)
        memory_exhausted();
    return block;
}

void *memory_new(size_t count, size_t item_size)
{
    return checked(calloc(MAX(count, 1), item_size));
}

void *memory_resize(void *block, size_t count, size_t item_size)
{
    return checked(reallocarray(block, MAX(count, 1), item_size));
}

void memory_expect_filling(void *start, size_t size)
{
    const size_t head = -(uintptr_t)start % HUGE_PAGE_BYTES;
    const int before = errno;
    if (size >= head + HUGE_PAGE_BYTES)
        madvise((char *)start + head, (size - head) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    errno = before;
}

/* A step at a time, since no thread can map or unmap anything during one. */
void memory_populate(void *start, size_t size)
{
    const int before = errno;
    for (size_t at = -(uintptr_t)start % HUGE_PAGE_BYTES; at + HUGE_PAGE_BYTES <= size; at += HUGE_PAGE_BYTES)
        madvise((char *)start + at, HUGE_PAGE_BYTES, MADV_POPULATE_WRITE);
    errno = before;
}

void *memory_new_scattered(size_t size)
{
    void *block = checked(aligned_alloc(HUGE_PAGE_BYTES, size));
    memory_expect_filling(block, size);
    return memset(block, 0, size);
}

char *string_copy(const char *text, size_t length)
{
    return checked(strndup(text, length));
}

char *string_vformat(const char *format, va_list arguments)
{
    char *text = NULL;
    return checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *string_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = string_vformat(format, arguments);
    va_end(arguments);
    return text;
}
