/*
 * A comment of ours is "#", a keyword and fields, with tabs between. pprof's tools keep it and do not show
 * it.
 *
 * It refers to things by name and never by id, so that it outlives pprof's renumbering. Readers skip keywords
 * and trailing fields that they do not know: the version rises only if an older reader would misread the
 * file. docs/pprof.md lists the keywords.
 */
#pragma once

#include "base/string_table.h"
#include "base/weight.h"

enum { COMMENT_FIELDS = 12 };

/* Zeroed but for the file's strings, it is empty. */
struct comment_list {
    struct string_table *strings;
    u64_vector ids;
    struct arena arena; /* for fields in the making */
};

/* `fields` ends with NULL. */
void comment_add(struct comment_list *list, const char *const *fields);
#define ADD_COMMENT(list, ...) comment_add(list, (const char *const[]){__VA_ARGS__, NULL})

const char *comment_number(struct comment_list *list, uint64_t number);

/* Cuts `text` up and undoes its escapes, in place. Fields that it lacks are empty. */
void comment_split(char *text, const char *fields[COMMENT_FIELDS]);

static inline uint64_t comment_parse_number(const char *field)
{
    return weight_add(0, strtoull(field, NULL, 10));
}
