/* Tells the code that a user would look at, and could change, from the system's and the language's. */
#pragma once

#include "profile/profile.h"

/*
 * False for the kernel, the C and C++ runtimes, the standard libraries of Rust, Go, Java and Node.js, and
 * frames that are no code. It goes by names and paths, so it is a guess, fit only for choosing what to show
 * first.
 */
bool frame_is_own_code(const struct profile *profile, module_id module, function_id function);
