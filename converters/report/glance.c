#include "converters/report/glance.h"

#include "converters/report/figures.h"
#include "converters/report/ranking.h"
#include "views/tree/path.h"

enum {
    MOST_PROGRAMS = 5,
    FEWEST_FUNCTIONS = 3,
    MOST_FUNCTIONS = 20,
    PATH_LINES = 2,
    LINES_AROUND_A_TABLE = 2,
    LINES_AT_THE_END = 1 + PATH_LINES + 2, /* a blank one, the path, the hint and the prompt */
};

struct program {
    uint64_t weight;
    const char *name;
};

static int compare_busiest_first(const void *left, const void *right)
{
    const struct program *a = left, *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : strcmp(a->name, b->name);
}

/* Returns how many lines it took. */
static size_t add_programs(struct sheet *sheet, const struct write_request *request, size_t most)
{
    const struct profile *profile = request->profile;
    AUTO_FREE uint64_t *by_name = memory_new(string_count(&profile->strings), sizeof *by_name);
    vector_each (total, &profile->totals) {
        uint64_t *sum = &by_name[profile->threads.items[total->thread].process_name];
        *sum = weight_add(
            *sum, total->metric == request->view.metric ? total_weight(total, request->view.weight) : 0);
    }
    const uint64_t whole = series_whole(request_series(request), request->view.weight);
    AUTO_FREE VECTOR(struct program) programs = {0};
    for (string_id name = 0; name < string_count(&profile->strings); name++)
        if (by_name[name] > whole / 200)
            vector_push(&programs,
                        (struct program){by_name[name], name ? profile_text(profile, name) : "[unknown]"});
    vector_sort(&programs, compare_busiest_first);
    if (programs.count <= 1)
        return 0;
    programs.count = MIN(programs.count, most);
    struct row_maker maker = row_maker_start(sheet, request, NULL);
    vector_each (program, &programs) {
        add_cost(&maker, "Total", program->weight, false);
        add_name(&maker, "Program", COLUMN_NAME, program->name);
        end_row(&maker);
    }
    return programs.count + LINES_AROUND_A_TABLE;
}

static void add_hottest_path(struct sheet *sheet, const struct write_request *request,
                             const struct call_tree *tree)
{
    const struct series series = request_series(request);
    /* Breaking between words wastes some of a line. */
    const size_t room = PATH_LINES * request->terminal.columns * 7 / 8,
                 taken = strlen("Hottest path, 100.00%: ");
    const struct hot_path path =
        path_hottest(tree, series, request->view.weight, room - MIN(room, taken), &sheet->arena);
    if (*path.text)
        sheet->closing = arena_format(
            &sheet->arena, "Hottest path, %s: %s",
            sheet_share(sheet, path.weight, series_whole(series, request->view.weight)), path.text);
}

void sheet_add_glance(struct sheet *sheet, const struct write_request *request, size_t lines)
{
    lines -= MIN(lines, LINES_AROUND_A_TABLE + LINES_AT_THE_END);
    const size_t taken = add_programs(sheet, request, MIN(MAX(lines / 4, FEWEST_FUNCTIONS), MOST_PROGRAMS));
    lines -= MIN(lines, taken);

    struct write_request by_self = *request;
    by_self.report.sort = SORT_SELF;
    struct costs *costs = ranking_costs_new(&by_self, NULL);
    AUTO_FREE struct cost *rows = costs_by_row(costs, request_series(request), request->view.weight);
    size_t with_self = 0;
    for (size_t row = 0; row < costs->rows.count; row++)
        with_self += rows[row].self > 0;
    sheet_add_ranking(sheet, &by_self, costs,
                      MIN(MIN(MAX(lines, FEWEST_FUNCTIONS), MOST_FUNCTIONS), with_self));
    vector_last(&sheet->tables)->footer = NULL;
    add_hottest_path(sheet, request, costs->tree);
    sheet->hint = "More: --browse, --tree, --callers, --by KEY, --source REGEX, or -o app.html";
    costs_free(costs);
}
