#include "binary/jit/perf_map.h"

#include "base/fields.h"
#include "base/text.h"
#include "binary/jit/history.h"
#include "io/file.h"

struct perf_map {
    char *text;                 /* cut into lines */
    struct jit_history history; /* a range's value is where its name lies in `text` */
    struct finding problem;
};

static bool add_line(struct perf_map *map, char *line)
{
    for (char *end = strchr(line, '\0'); end > line && !*skip_blanks(end - 1);)
        *--end = '\0';
    uint64_t start, size;
    return take_hex_field(&line, &start) && take_hex_field(&line, &size) && *line &&
           jit_history_add(&map->history, (struct jit_range){.start = start,
                                                             .end = start + size,
                                                             .value = (uint64_t)(line - map->text)});
}

/* Takes over `text`, which has a NUL after its `size` bytes. */
static struct perf_map *perf_map_new(char *text, size_t size)
{
    struct perf_map *map = memory_new(1, sizeof *map);
    map->text = text;
    size_t number = 0, bad_count = 0, first_bad = 0;
    for (char *rest = text, *line; (line = text_next_line(&rest, text + size));) {
        number++;
        if (*skip_blanks(line) && !add_line(map, line) && bad_count++ == 0)
            first_bad = number;
    }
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
    free(map->text);
    free(map);
}

const char *perf_map_name(const struct perf_map *map, uint64_t runtime_addr)
{
    const struct jit_range *range = jit_history_find(&map->history, runtime_addr, 0).latest;
    return range ? map->text + range->value : NULL;
}

struct finding perf_map_problem(const struct perf_map *map)
{
    return map->problem;
}
