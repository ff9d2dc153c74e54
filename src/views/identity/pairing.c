#include "views/identity/pairing.h"

string_id path_tail(struct string_table *strings, string_id path, unsigned parts)
{
    if (parts > LONGEST_TAIL)
        return path;
    const char *start = string_text(strings, path), *tail = strchr(start, '\0');
    while (tail > start && (parts -= tail[-1] == '/') > 0)
        tail--;
    return string_intern(strings, tail);
}
