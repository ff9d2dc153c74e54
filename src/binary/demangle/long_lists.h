/*
 * C++ names with over a thousand template arguments in one list. libiberty parses them, but prints a list by
 * a recursion that has a fixed limit.
 */
#pragma once

#define HAVE_DECL_BASENAME 1 /* or libiberty.h declares a basename that clashes with the C library's */
#include <libiberty/demangle.h>

/* Both are the caller's to free, since the callback may never return. */
struct long_lists_storage {
    void *tree;
    struct demangle_component *links;
};

/* Like cplus_demangle_v3_callback, without parameters. */
int demangle_with_long_lists(const char *symbol, struct long_lists_storage *storage,
                             demangle_callbackref callback, void *context);
