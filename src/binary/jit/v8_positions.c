#include "binary/jit/v8_positions.h"

#include "base/sort.h"

#define POSITION_KEY_BYTES KEY_THROUGH(struct v8_position, function)

/* A function that never had baseline code is taken to end where its lines leave a wider gap. */
enum { WIDEST_GAP_LINES = 8 };

static uint32_t find_last_line(struct v8_positions *positions, struct v8_code code, u64_vector *lines)
{
    vector_sort_by_key(lines);
    if (!code.is_optimized) {
        const struct v8_extent extent = {code.function, (uint32_t)*vector_last(lines)};
        table_intern(&positions->extents, &extent, sizeof extent.function);
    }
    const uint32_t id = table_find(&positions->extents, &code.function, sizeof code.function);
    if (id != NO_ID)
        return positions->extents.items[id].last_line;
    uint64_t last = code.first_line;
    vector_each (line, lines)
        last = *line > last && *line - last <= WIDEST_GAP_LINES ? *line : last;
    return (uint32_t)last;
}

/* Names are like "JS:*handle /srv/app.js:12:7", where "*" and "+" mark the optimizing compilers. */
struct v8_code v8_positions_code(struct v8_positions *positions, const char *code_name, const char *script,
                                 u64_vector *lines)
{
    const char *colon = strchr(code_name, ':'), *mark = colon ? colon + 1 : code_name;
    struct v8_code code = {.is_optimized = *mark == '*' || *mark == '+',
                           .first_line = (uint32_t)lines->items[0]};
    code.function = string_intern(&positions->strings, mark + strspn(mark, "~^+*'"));
    code.script = string_intern(&positions->strings, script);
    code.last_line = find_last_line(positions, code, lines);
    return code;
}

bool v8_positions_vouch(struct v8_positions *positions, struct v8_code code, uint32_t line, uint32_t column)
{
    const struct v8_position own = {line, column, code.function, code.script},
                             anyones = {line, column, 0, code.script};
    if (code.is_optimized) {
        const uint32_t id = table_find(&positions->known, &anyones, POSITION_KEY_BYTES);
        if (id == NO_ID)
            return line >= code.first_line && line <= code.last_line;
        return positions->known.items[id].script == code.script ||
               table_find(&positions->known, &own, POSITION_KEY_BYTES) != NO_ID;
    }
    table_intern(&positions->known, &own, POSITION_KEY_BYTES);
    const uint32_t id = table_intern(&positions->known, &anyones, POSITION_KEY_BYTES);
    if (positions->known.items[id].script != code.script)
        positions->known.items[id].script = NO_ID;
    return true;
}

void v8_positions_free(struct v8_positions *positions)
{
    string_table_free(&positions->strings);
    table_free(&positions->known);
    table_free(&positions->extents);
}
