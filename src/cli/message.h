/* Lines on standard error. Names from a recording pass through here, so control characters are made visible.
 */
#pragma once

#include "base/attributes.h"

PRINTF_LIKE(1) void message(const char *format, ...);
