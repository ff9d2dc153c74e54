/*
 * Intel PT.
 *
 *   packets -> stream -> walk -> the replay
 *                         |
 *                       blocks
 */
#pragma once

#include "trace/decoder.h"

extern const struct trace_decoder intel_pt_decoder;
