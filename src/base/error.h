/* The one error convention: a fallible call returns false and leaves a line for the user in `struct error`.
 */
#pragma once

#include <stdbool.h>

#include "base/attributes.h"

struct error {
    char message[1024];
};

PRINTF_LIKE(2) void error_format(struct error *error, const char *format, ...);

/* Sets the message and is false, so that a failure reads `return FAIL(error, ...)`. */
#define FAIL(error, ...) (error_format(error, __VA_ARGS__), false)

/* Puts "context: " before the message. */
void error_prefix(struct error *error, const char *context);
