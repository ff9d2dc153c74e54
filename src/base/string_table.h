/* Interned strings. A zeroed table is ready for use, id 0 is the empty string, and text never moves. */
#pragma once

#include "base/arena.h"
#include "base/table.h"

typedef uint32_t string_id;

struct interned_string {
    XXH128_hash_t digest;
    const char *text;
    size_t length;
};

struct string_table {
    TABLE(struct interned_string) entries;
    struct arena arena;
};

string_id string_intern_bytes(struct string_table *table, const char *text, size_t length);
string_id string_intern(struct string_table *table, const char *text);
/* 0 if the text was never interned. */
string_id string_find(const struct string_table *table, const char *text);
void string_table_free(struct string_table *table);

extern const char no_text[];

static inline const char *string_text(const struct string_table *table, string_id id)
{
    return id ? table->entries.items[id - 1].text : no_text;
}

static inline size_t string_length(const struct string_table *table, string_id id)
{
    return id ? table->entries.items[id - 1].length : 0;
}

/* One more than the highest id. */
static inline size_t string_count(const struct string_table *table)
{
    return table->entries.count + 1;
}
