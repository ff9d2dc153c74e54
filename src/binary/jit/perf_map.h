/*
 * Names for generated code from /tmp/perf-PID.map: lines of "START SIZE NAME". It has no times, so where
 * lines overlap the later wins. Damage costs the lines that it touches. Names live as long as the map.
 */
#pragma once

#include "base/cursor.h"
#include "findings/finding.h"

struct perf_map;

/* NULL if there is no such regular file. */
struct perf_map *perf_map_open(const char *path);
struct perf_map *perf_map_parse(struct bytes text);
void perf_map_free(struct perf_map *map);

/* NULL where no line covers the address. */
const char *perf_map_name(const struct perf_map *map, uint64_t runtime_addr);

/* What was wrong with the file, or FINDING_NONE; it has no subject. */
struct finding perf_map_problem(const struct perf_map *map);
