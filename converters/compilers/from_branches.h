/* Executions as the processor's branch records count them. */
#pragma once

#include "converters/compilers/executions.h"

struct executions executions_from_branches(const struct program *program, const struct machine_code *code);
