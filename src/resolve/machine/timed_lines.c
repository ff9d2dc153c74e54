#include "resolve/machine/timed_lines.h"

struct perf_map_line timed_lines_at(const struct timed_lines *lines, uint64_t offset)
{
    const struct timed_line *timed = &lines->all.items[vector_rank(&lines->all, offset) - 1];
    return (struct perf_map_line){timed->offset, timed->line.size, timed->line.name};
}

void timed_lines_free(struct timed_lines *lines)
{
    vector_free(&lines->all);
    vector_free(&lines->text);
    arena_free(&lines->names);
}
