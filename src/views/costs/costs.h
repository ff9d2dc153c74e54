/*
 * Self and total cost by row: by function, or by any other breakdown.
 *
 * A stack's weight is the self cost of its innermost frame's row, and counts once in the total of every row
 * that it runs through, however often it does.
 */
#pragma once

#include <regex.h>

#include "base/text.h"
#include "views/costs/breakdown.h"
#include "views/tree/call_tree.h"

struct cost {
    uint64_t self, total;
};

struct costs_options {
    const metric_id *metrics; /* these three as for a call tree */
    size_t metric_count;
    const struct profile *base;
    struct breakdown breakdown;
    const regex_t *parent;        /* a stack counts only for its innermost frame that matches; or NULL */
    bool bills_sleep_to_own_code; /* a sleep is the self cost of the user's function that began it */
};

struct row {
    caption_id group;             /* NO_ID unless the breakdown has thread keys */
    string_id text, module, file; /* zero where the breakdown ignores it; the key ends here */
    caption_id frame; /* one of its frames; NO_ID for a whole group, or for what has no `parent` */
};

/* By function or line alone, a row's id is its caption's. */
struct costs {
    struct call_tree *tree; /* never reversed, and with group frames only for thread keys */
    struct costs_options options;
    TABLE(struct row) rows;
    struct string_table strings;
    uint32_t *row_of_node;
    bool *takes_total; /* by node: it is its row's outermost frame, or it matches `parent` */
};

struct costs *costs_new(const struct profile *profile, const struct view *view, struct costs_options options);
void costs_free(struct costs *costs);

/* What each node adds to its row, and the sum for each row. The caller frees the result. */
struct cost *costs_by_node(const struct costs *costs, struct series series, enum weight_kind weight);
struct cost *costs_by_row(const struct costs *costs, struct series series, enum weight_kind weight);

/* The sum for each row of some part of a series, given as self weights by node. The caller frees it. */
struct cost *costs_of_weights(const struct costs *costs, struct series series, const uint64_t *weights);

/* Such as "1.50 ms" for nanoseconds; any other unit gives the bare number. */
struct short_text weight_text(const char *unit, uint64_t weight);
/* The same for the mean of a sum over runs. */
struct short_text mean_weight_text(const char *unit, double sum, uint32_t runs);
