/* The parts of V8's name for a function, such as "JS:*handle /srv/app.js:12:7". */
#pragma once

#include "base/string_table.h"

struct v8_name {
    string_id kind;     /* without the tier: "JS", "Script" or "Eval" */
    string_id function; /* empty if it is anonymous */
    string_id path;
    uint32_t line, column; /* 0 where they were dropped earlier */
};

/* False for any other name. */
MUST_CHECK bool v8_name_parse(const char *text, struct string_table *strings, struct v8_name *name);
