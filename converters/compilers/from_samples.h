/* Executions as estimated from samples of time, and from the call chains that they have. */
#pragma once

#include "converters/compilers/executions.h"

struct executions executions_from_samples(const struct program *program, const struct machine_code *code);
