/* Turns a step into the request from which the report would show the same. */
#pragma once

#include "converters/writer.h"
#include "terminal/step.h"
#include "views/costs/line_costs.h"

/* What is slow to work out, and the same for every step. */
struct stock {
    const struct write_request *opening;
    struct costs **costs; /* by metric, each made when it is first needed */
    struct line_index lines;
    struct task indexing;
};

/* The stock must stay in place. */
void stock_init(struct stock *stock, const struct write_request *opening);
void stock_free(struct stock *stock);
const struct line_index *stock_lines(struct stock *stock);

/* It points into itself, and must stay in place too. */
struct scene {
    struct write_request request;
    const struct costs *costs;
    struct lens lenses[SIDES];
    struct comparison comparison;
    bool has_verdict; /* the comparison is the one that was judged */
};

void scene_init(struct scene *scene, struct stock *stock, const struct step *step);
void scene_free(struct scene *scene);

/* The report narrows both sides before it scales the base, which cannot be done afterwards. */
bool base_is_scaled(const struct write_request *request);
