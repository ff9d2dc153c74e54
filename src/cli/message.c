#include "cli/message.h"

#include <stdio.h>

#include "base/text.h"

static char_vector held;
static bool is_holding;

void message(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = string_vformat(format, arguments);
    va_end(arguments);
    AUTO_FREE char *visible = text_escape(text, TEXT_VISIBLE);
    text_append(&held, "perfconv: %s\n", visible);
    if (!is_holding)
        messages_release(true);
}

void messages_hold(void)
{
    is_holding = true;
}

void messages_release(bool prints)
{
    if (prints && held.count)
        fputs(held.items, stderr);
    vector_free(&held);
    is_holding = false;
}
