#include "base/string_table.h"

/* One address for the empty string too, as for every other. */
const char no_text[] = "";

string_id string_intern_bytes(struct string_table *table, const char *text, size_t length)
{
    if (length == 0)
        return 0;
    const struct interned_string entry = {.digest = XXH3_128bits(text, length), .length = length};
    const uint32_t id = table_intern(&table->entries, &entry, sizeof entry.digest);
    if (!table->entries.items[id].text)
        table->entries.items[id].text = arena_copy(&table->arena, text, length);
    return id + 1;
}

string_id string_intern(struct string_table *table, const char *text)
{
    return string_intern_bytes(table, text, strlen(text));
}

string_id string_find(const struct string_table *table, const char *text)
{
    const XXH128_hash_t digest = XXH3_128bits(text, strlen(text));
    const uint32_t id = table_find(&table->entries, &digest, sizeof digest);
    return id == NO_ID ? 0 : id + 1;
}

void string_table_free(struct string_table *table)
{
    table_free(&table->entries);
    arena_free(&table->arena);
}
