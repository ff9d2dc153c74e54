#include "cli/message.h"

#include <stdio.h>

#include "base/text.h"

void message(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = string_vformat(format, arguments);
    va_end(arguments);
    AUTO_FREE char *visible = text_escape(text, TEXT_VISIBLE);
    fprintf(stderr, "perfconv: %s\n", visible);
}
