/* Shorter forms of a function's name, for where the whole does not fit. Each keeps the method. */
#pragma once

#include <stddef.h>

/* Of "int std::vector<long>::find(long const&, bool)": */
struct abbreviation {
    char *scoped;         /* "int std::vector<…>::find(…)"; the caller frees it */
    const char *unscoped; /* "find(…)", the end of `scoped`. If it is still too long, cut its end */
};

/* Works on text alone, as names come from any language and any tool. What it cannot parse, it keeps. */
struct abbreviation abbreviate(const char *name);

/* The fullest form that fits so many columns, with "..." for what is left out. The caller frees it. */
char *abbreviate_to_fit(const char *name, size_t columns);
