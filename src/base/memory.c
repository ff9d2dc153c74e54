#include "base/memory.h"

#include <stdio.h>
#include <string.h>

void memory_exhausted(void)
{
    fputs("perfconv: out of memory\n", stderr);
    exit(1);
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
