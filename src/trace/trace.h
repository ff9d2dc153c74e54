/*
 * Hardware traces: gathers one from the records as they pass, and decodes it at the end.
 *
 *   a decoder -> replay -> call_stack, tallies -> profile
 *       |
 *   chronicle
 */
#pragma once

#include "resolve/resolve.h"

extern const struct record_follower trace_follower;
