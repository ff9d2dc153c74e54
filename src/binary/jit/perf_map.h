/*
 * Names for generated code from /tmp/perf-PID.map: lines of "START SIZE NAME". It has no times, so where
 * lines overlap it can only say who the rivals are. Damage costs the lines that it touches. Names live as
 * long as the map.
 */
#pragma once

#include "base/cursor.h"
#include "findings/finding.h"

struct perf_map;

struct perf_map_line {
    uint64_t start, size;
    const char *name;
};

/* False if it is no such line. The name is a part of `text`, which loses its trailing blanks. */
bool perf_map_line_parse(char *text, struct perf_map_line *line);

/* CPython calls each function through a few instructions of its own, only so that they can be named. */
bool perf_map_line_is_python(struct perf_map_line line);

/* NULL if there is no such regular file. */
struct perf_map *perf_map_open(const char *path);
struct perf_map *perf_map_parse(struct bytes text);
void perf_map_free(struct perf_map *map);

/* The last line that covers the address. Its name is NULL if none does. */
struct perf_map_line perf_map_last_line(const struct perf_map *map, uint64_t runtime_addr);

static inline const char *perf_map_name(const struct perf_map *map, uint64_t runtime_addr)
{
    return perf_map_last_line(map, runtime_addr).name;
}

struct perf_map_rivals {
    const char *first; /* the first name at the address that is not that of the last line, or NULL */
    bool may_be_more;  /* over two lines cover it */
};
struct perf_map_rivals perf_map_rivals(struct perf_map *map, uint64_t runtime_addr);

/* What was wrong with the file, or FINDING_NONE; it has no subject. */
struct finding perf_map_problem(const struct perf_map *map);
