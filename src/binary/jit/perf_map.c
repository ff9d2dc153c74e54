#include "binary/jit/perf_map.h"

#include "base/line_words.h"
#include "base/text.h"
#include "binary/jit/history.h"
#include "io/file.h"

struct perf_map {
    struct string_table names;
    struct jit_history history; /* a range's value is the id of its name */
    struct finding problem;
};

bool perf_map_line_parse(char *text, struct perf_map_line *line)
{
    for (char *end = strchr(text, '\0'); end > text && !*skip_blanks(end - 1);)
        *--end = '\0';
    const bool has_numbers = take_hex_field(&text, &line->start) && take_hex_field(&text, &line->size);
    line->name = text;
    return has_numbers && *text && line->size <= UINT64_MAX - line->start;
}

bool perf_map_line_is_python(struct perf_map_line line)
{
    return line.name && text_starts_with(line.name, "py::");
}

static bool add_line(struct perf_map *map, char *text)
{
    struct perf_map_line line;
    return perf_map_line_parse(text, &line) &&
           jit_history_add(&map->history, (struct jit_range){.start = line.start,
                                                             .end = line.start + line.size,
                                                             .value = string_intern(&map->names, line.name)});
}

/* Frees `text`, which has a NUL after its `size` bytes. */
static struct perf_map *perf_map_new(char *text, size_t size)
{
    struct perf_map *map = memory_new(1, sizeof *map);
    size_t number = 0, bad_count = 0, first_bad = 0;
    for (char *rest = text, *line; (line = text_next_line(&rest, text + size));) {
        number++;
        if (*skip_blanks(line) && !add_line(map, line) && bad_count++ == 0)
            first_bad = number;
    }
    free(text);
    jit_history_seal(&map->history);
    if (bad_count)
        map->problem =
            (struct finding){.code = FINDING_PERF_MAP_DAMAGED, .size = first_bad, .count = bad_count};
    return map;
}

struct perf_map *perf_map_open(const char *path)
{
    char_vector text = {0};
    if (file_read_text(path, &text))
        return perf_map_new(text.items, text.count);
    vector_free(&text);
    return NULL;
}

struct perf_map *perf_map_parse(struct bytes text)
{
    return perf_map_new(terminated_copy(text), text.size);
}

void perf_map_free(struct perf_map *map)
{
    if (!map)
        return;
    jit_history_free(&map->history);
    string_table_free(&map->names);
    free(map);
}

static const char *name_of(const struct perf_map *map, const struct jit_range *range)
{
    return range ? string_text(&map->names, (string_id)range->value) : NULL;
}

struct perf_map_line perf_map_last_line(const struct perf_map *map, uint64_t runtime_addr)
{
    const struct jit_range *range = jit_history_find(&map->history, runtime_addr, 0).latest;
    return range ? (struct perf_map_line){range->start, range->end - range->start, name_of(map, range)}
                 : (struct perf_map_line){0};
}

struct perf_map_rivals perf_map_rivals(struct perf_map *map, uint64_t runtime_addr)
{
    const struct jit_match match = jit_history_find(&map->history, runtime_addr, 0);
    const struct jit_range *first =
        match.count > 1 ? jit_history_first_unlike(&map->history, runtime_addr, match.latest->value) : NULL;
    return (struct perf_map_rivals){name_of(map, first), match.count > 2};
}

struct finding perf_map_problem(const struct perf_map *map)
{
    return map->problem;
}
