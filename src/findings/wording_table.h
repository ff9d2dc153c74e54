/* What each code is called and says. wording.c fills in the words between braces. */
#pragma once

#include "findings/finding.h"

struct wording {
    const char *name, *sentence;
};

extern const struct wording wordings[FINDING_CODE_COUNT];
