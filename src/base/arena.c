#include "base/arena.h"

#include <string.h>

#include "base/memory.h"

enum { FIRST_BLOCK_BYTES = 256, LARGEST_BLOCK_BYTES = 1 << 16 };

struct arena_block {
    struct arena_block *next;
    char bytes[];
};

const char *arena_copy(struct arena *arena, const char *text, size_t length)
{
    if (!arena->blocks || length >= arena->capacity - arena->used) {
        const size_t doubled = MIN(2 * arena->capacity + FIRST_BLOCK_BYTES, LARGEST_BLOCK_BYTES);
        const size_t capacity = MAX(doubled, length + 1);
        struct arena_block *block = memory_resize(NULL, 1, sizeof *block + capacity);
        block->next = arena->blocks;
        *arena = (struct arena){.blocks = block, .capacity = capacity};
    }
    char *copy = arena->blocks->bytes + arena->used;
    memcpy(copy, text, length);
    copy[length] = '\0';
    arena->used += length + 1;
    return copy;
}

const char *arena_string(struct arena *arena, const char *text)
{
    return arena_copy(arena, text, strlen(text));
}

const char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = string_vformat(format, arguments);
    va_end(arguments);
    return arena_string(arena, text);
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
    *arena = (struct arena){0};
}
