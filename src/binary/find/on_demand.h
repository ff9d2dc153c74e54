/* For libraries that only some runs need. */
#pragma once

#include <dlfcn.h>

#include "base/memory.h"

/* NULL if it is not installed. A static program could only load one built for its very own C library. */
static inline void *library_load(__attribute__((unused)) const char *name)
{
#ifdef PERFCONV_STATIC
    return NULL;
#else
    shortage_check();
    void *library = dlopen(name, RTLD_LAZY);
    shortage_check();
    return library;
#endif
}

/* One of its functions, with the type that its header declares. */
#define LIBRARY_FUNCTION(library, name) ((__typeof__(&(name)))dlsym(library, #name))
