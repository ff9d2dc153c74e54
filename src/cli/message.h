/* Lines on standard error. Names from a recording pass through here, so control characters are made visible.
 */
#pragma once

#include <stdbool.h>

#include "base/attributes.h"

PRINTF_LIKE(1) void message(const char *format, ...);

/* Messages wait in memory from the one call until the other, which prints or drops them and needs no more. */
void messages_hold(void);
void messages_release(bool prints);
