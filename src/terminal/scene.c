#include "terminal/scene.h"

#include "converters/report/ranking.h"
#include "profile/filter.h"

static void index_lines(void *argument)
{
    struct stock *stock = argument;
    stock->lines = line_index_new(stock->opening->profile, stock->opening->view, NO_ID);
}

void stock_init(struct stock *stock, const struct write_request *opening)
{
    *stock = (struct stock){opening, memory_new(opening->profile->metrics.count, sizeof(struct costs *))};
    task_start(opening->workers, &stock->indexing, index_lines, stock);
}

void stock_free(struct stock *stock)
{
    task_cancel(stock->opening->workers, &stock->indexing);
    line_index_free(&stock->lines);
    for (metric_id id = 0; id < stock->opening->profile->metrics.count; id++)
        costs_free(stock->costs[id]);
    free((void *)stock->costs);
}

const struct line_index *stock_lines(struct stock *stock)
{
    task_wait(stock->opening->workers, &stock->indexing);
    return &stock->lines;
}

static const struct lens *make_lens(struct lens *lens, const struct profile *profile, const struct step *step)
{
    struct label_pair owner = step->owner;
    const struct filter filter = {.labels = {&owner, owner.key != NULL}, .focus = step->focus.pattern};
    lens->keeps_total = filter_keeps_all(&filter) ? NULL : filter_totals(profile, &filter);
    for (size_t i = 0; i < step->hidden_count; i++)
        vector_push(&lens->hidden, step->hidden[i].name);
    return lens;
}

static void compare_anew(struct scene *scene, const struct profile *base, const struct step *step)
{
    struct write_request *request = &scene->request;
    request->base = series_in(base, request_series(request));
    request->base.lens = make_lens(&scene->lenses[BEFORE], base, step);
    const struct noise *judged = &request->comparison->noise;
    struct noise *noise = &scene->comparison.noise;
    noise->weight = judged->weight;
    noise_observe(noise, (struct series[]){request->base, request_series(request)},
                  (uint32_t[]){judged->sides[BEFORE].runs, judged->sides[AFTER].runs});
    request->comparison = &scene->comparison;
}

void scene_init(struct scene *scene, struct stock *stock, const struct step *step)
{
    const struct write_request *opening = stock->opening;
    *scene = (struct scene){*opening};
    struct write_request *request = &scene->request;
    request->view.metric = step->metric;
    request->report = (struct report_options){.sort = step->by_self ? SORT_SELF : SORT_TOTAL};
    if (step_narrows(step))
        request->lens = make_lens(&scene->lenses[AFTER], request->profile, step);
    scene->has_verdict = request_base(opening) && !step_narrows(step) && step->metric == opening->view.metric;
    if (request_base(opening) && !scene->has_verdict)
        compare_anew(scene, request_base(opening), step);
    if (!stock->costs[step->metric])
        stock->costs[step->metric] = ranking_costs_new(request, NULL);
    scene->costs = stock->costs[step->metric];
}

void scene_free(struct scene *scene)
{
    for (enum side side = BEFORE; side < SIDES; side++) {
        free((void *)scene->lenses[side].keeps_total);
        vector_free(&scene->lenses[side].hidden);
    }
    comparison_free(&scene->comparison);
}

bool base_is_scaled(const struct write_request *request)
{
    const struct noise *noise = &request->comparison->noise;
    return request_base(request) &&
           (noise->of_shares || noise->sides[BEFORE].runs != noise->sides[AFTER].runs);
}
