/* Whether text is perf script's, and by what its samples are known, as its first lines show. */
#pragma once

#include "converters/perf_script/sample_line.h"

bool dialect_find(struct bytes start, enum landmark *landmark);
