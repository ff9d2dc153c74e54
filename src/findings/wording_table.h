/* What each code is called, is about and says. wording.c fills in the words between braces. */
#pragma once

#include "findings/finding.h"

struct wording {
    const char *name;
    enum finding_topic topic;
    const char *sentence;
};

extern const struct wording wordings[FINDING_CODE_COUNT];
