/*
 * What makes Node.js, Java, CPython and .NET write a perf map. It goes in the environment, so that it also
 * reaches a runtime below a shell or a build tool. The user's own settings come later, and so overrule it.
 */
#pragma once

#include "base/arena.h"
#include "record/request.h"

struct launch {
    string_vector command;
    string_vector settings; /* NAME=VALUE, to be put in its environment */
};

bool runtime_flags_apply_to(const struct record_request *request);

/* The caller frees both vectors. */
struct launch runtime_flags_launch(const struct record_request *request, struct arena *arena);

/* Whether the command or the environment asks for perf maps already, which are then not ours to remove. */
bool runtime_flags_user_wants_maps(const struct record_request *request);
