/* For libraries that only some runs need. */
#pragma once

#include <dlfcn.h>

/* A function of a library from dlopen, with the type that its header declares. */
#define LIBRARY_FUNCTION(library, name) ((__typeof__(&(name)))dlsym(library, #name))
