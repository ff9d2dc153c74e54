#include "compare/jit/line_up.h"

/* Past this many pairs, anonymous functions are only sought where their named neighbours predict them. */
enum { MOST_PAIRS = 1 << 22 };

/* A function where it is expected outweighs several that merely have the right column. */
enum { WORTH_OF_COLUMN = 8, WORTH_OF_SAME_LINE = 1, WORTH_OF_EXPECTED_LINE = 32 };

#define NO_SHIFT INT64_MAX

struct lists {
    const struct v8_name *before, *now;
    size_t before_count, now_count;
    uint32_t *likes;
    int64_t *shifts; /* by function of `now`: how many lines the nearest named one has moved down */
};

struct landmark {
    string_id function;
    uint32_t line, column; /* these two only of an anonymous one; the key ends here */
    uint32_t index;
    bool is_repeated;
};

typedef TABLE(struct landmark) landmark_table;

static landmark_table find_landmarks(const struct v8_name *names, size_t count)
{
    landmark_table landmarks = {0};
    for (uint32_t i = 0; i < count; i++) {
        const struct landmark landmark = {names[i].function, names[i].function ? 0 : names[i].line,
                                          names[i].function ? 0 : names[i].column, i};
        const uint32_t id = table_intern(&landmarks, &landmark, KEY_THROUGH(struct landmark, column));
        landmarks.items[id].is_repeated |= landmarks.items[id].index != i;
    }
    return landmarks;
}

static const struct landmark *look_up(const landmark_table *landmarks, struct landmark key)
{
    const uint32_t id = table_find(landmarks, &key, KEY_THROUGH(struct landmark, column));
    return id == NO_ID ? NULL : &landmarks->items[id];
}

static void pair_named(const struct lists *lists, const landmark_table *before)
{
    AUTO(table_cleanup) landmark_table now = find_landmarks(lists->now, lists->now_count);
    int64_t shift = NO_SHIFT;
    for (size_t i = 0; i < lists->now_count; i++) {
        const struct landmark key = {lists->now[i].function},
                              *like = key.function ? look_up(before, key) : NULL;
        lists->likes[i] = like ? like->index : NO_ID;
        if (like && !like->is_repeated && !look_up(&now, key)->is_repeated && lists->now[i].line &&
            lists->before[like->index].line)
            shift = (int64_t)lists->now[i].line - lists->before[like->index].line;
        lists->shifts[i] = shift;
    }
    for (size_t i = lists->now_count; i-- > 1;)
        lists->shifts[i - 1] = lists->shifts[i - 1] == NO_SHIFT ? lists->shifts[i] : lists->shifts[i - 1];
}

static uint32_t worth(const struct lists *lists, size_t in_before, size_t in_now)
{
    const struct v8_name *a = &lists->before[in_before], *b = &lists->now[in_now];
    if (a->function || b->function)
        return lists->likes[in_now] == in_before ? WORTH_OF_EXPECTED_LINE : 0;
    if (a->column != b->column || a->kind != b->kind)
        return 0;
    return (int64_t)b->line - a->line == lists->shifts[in_now]
               ? WORTH_OF_EXPECTED_LINE
               : WORTH_OF_COLUMN + (a->line == b->line ? WORTH_OF_SAME_LINE : 0);
}

/* The common subsequence of the greatest worth. */
static void pair_anonymous(const struct lists *lists)
{
    const size_t width = lists->now_count + 1;
    AUTO_FREE uint32_t *best = memory_new((lists->before_count + 1) * width, sizeof *best);
    for (size_t i = 1; i <= lists->before_count; i++)
        for (size_t j = 1, at = i * width + 1; j < width; j++, at++)
            best[at] =
                MAX(MAX(best[at - 1], best[at - width]), best[at - width - 1] + worth(lists, i - 1, j - 1));
    for (size_t i = lists->before_count, j = lists->now_count; i && j;) {
        const size_t at = i * width + j;
        if (best[at] == best[at - 1])
            j--;
        else if (best[at] == best[at - width])
            i--;
        else
            lists->likes[--j] = (uint32_t)--i;
    }
}

static void pair_as_predicted(const struct lists *lists, const landmark_table *before)
{
    for (size_t i = 0; i < lists->now_count; i++) {
        const struct v8_name *name = &lists->now[i];
        const int64_t line = name->line - (lists->shifts[i] == NO_SHIFT ? 0 : lists->shifts[i]);
        const struct landmark *like =
            name->function ? NULL : look_up(before, (struct landmark){0, (uint32_t)line, name->column});
        lists->likes[i] = like ? like->index : lists->likes[i];
    }
}

uint32_t *line_up(const struct v8_name *before, size_t before_count, const struct v8_name *now,
                  size_t now_count)
{
    AUTO_FREE int64_t *shifts = memory_new(now_count, sizeof *shifts);
    const struct lists lists = {before, now, before_count, now_count, memory_new(now_count, sizeof(uint32_t)),
                                shifts};
    AUTO(table_cleanup) landmark_table landmarks = find_landmarks(before, before_count);
    pair_named(&lists, &landmarks);
    if (before_count * now_count <= MOST_PAIRS)
        pair_anonymous(&lists);
    else
        pair_as_predicted(&lists, &landmarks);
    return lists.likes;
}
