#include "binary/jit/v8_positions.h"

#define POSITION_KEY_BYTES KEY_THROUGH(struct v8_position, function)

/* Names are like "JS:*handle /srv/app.js:12:7", where "*" and "+" mark the optimizing compilers. */
struct v8_code v8_positions_code(struct v8_positions *positions, const char *code_name, const char *script)
{
    const char *colon = strchr(code_name, ':'), *mark = colon ? colon + 1 : code_name;
    return (struct v8_code){string_intern(&positions->strings, mark + strspn(mark, "~^+*'")),
                            string_intern(&positions->strings, script), *mark == '*' || *mark == '+'};
}

bool v8_positions_vouch(struct v8_positions *positions, struct v8_code code, uint32_t line, uint32_t column)
{
    const struct v8_position own = {line, column, code.function, code.script},
                             anyones = {line, column, 0, code.script};
    if (code.is_optimized) {
        const uint32_t id = table_find(&positions->known, &anyones, POSITION_KEY_BYTES);
        return id != NO_ID && (positions->known.items[id].script == code.script ||
                               table_find(&positions->known, &own, POSITION_KEY_BYTES) != NO_ID);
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
}
