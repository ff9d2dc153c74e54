#include "converters/pprof/comment_syntax.h"

#include <inttypes.h>

void comment_add(struct comment_list *list, const char *const *fields)
{
    AUTO_FREE char_vector text = {0};
    for (const char *const *field = fields; *field; field++) {
        vector_push(&text, field == fields ? '#' : '\t');
        for (const char *at = *field; *at; at++) {
            if (*at == '\t' || *at == '\\')
                vector_push(&text, '\\');
            vector_push(&text, *at == '\t' ? 't' : *at);
        }
    }
    vector_push(&list->ids, string_intern_bytes(list->strings, text.items, text.count));
}

const char *comment_number(struct comment_list *list, uint64_t number)
{
    return arena_format(&list->arena, "%" PRIu64, number);
}

void comment_split(char *text, const char *fields[COMMENT_FIELDS])
{
    for (size_t i = 0; i < COMMENT_FIELDS; i++) {
        char *field = strsep(&text, "\t");
        fields[i] = field ? field : "";
        if (!field)
            continue;
        for (const char *at = field; *at; at++) {
            const bool escaped = *at == '\\' && at[1];
            at += escaped;
            *field++ = (char)(escaped && *at == 't' ? '\t' : *at);
        }
        *field = '\0';
    }
}
