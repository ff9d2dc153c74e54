#include "compare/noise.h"

#include <math.h>

#include "profile/periods.h"
#include "profile/runs.h"

/* Every function is tested twice in every comparison, so the usual two or three deviations would cry wolf. */
enum { SAMPLING_DEVIATIONS = 4 };

static int compare_runs(const void *left, const void *right)
{
    const struct observation *a = left, *b = right;
    return a->run != b->run ? COMPARE(a->run, b->run) : COMPARE(a->total, b->total);
}

/* What one sample weighs in a metric that has no count of them; 0 if its weights are exact. */
static uint64_t period_of_bare_counts(const struct observations *side)
{
    const struct profile *profile = side->series.profile;
    const struct metric *metric = &profile->metrics.items[side->series.metric];
    if (!text_equal(profile_text(profile, metric->unit), "count"))
        return 0;
    if (text_equal(profile_text(profile, metric->event), FOLDED_EVENT))
        return MAX(profile_guess_period(profile, side->series.metric), 1);
    return text_equal(profile_text(profile, metric->name), "samples");
}

/*
 * A sleep is timed, not sampled: one of a second is as sure as a thousand samples. Its length may be luck,
 * which only the spread between runs can tell, so without runs it keeps the wide allowance of a single
 * sample.
 */
static void count_sleeps_as_time(struct observations *side)
{
    const struct profile *profile = side->series.profile;
    const enum metric_kind kind = profile->metrics.items[side->series.metric].kind;
    if (kind != METRIC_OFF_CPU && kind != METRIC_WALL)
        return;
    struct total running = {0};
    vector_each (one, &side->all) {
        if (kind == METRIC_WALL && !(profile->totals.items[one->total].marks & MARK_ASLEEP)) {
            running.weight = weight_add(running.weight, one->weight);
            running.samples = weight_add(running.samples, one->samples);
        }
    }
    const uint64_t period = running.samples ? MAX(running.weight / running.samples, 1) : 1;
    vector_each (one, &side->all)
        one->samples = MAX(one->weight / period, 1);
}

static void observe(struct noise *noise, enum side side)
{
    struct observations *seen = &noise->sides[side];
    const struct series series = seen->series;
    const uint32_t runs = seen->runs;
    const struct profile *profile = series.profile;
    const struct metric *metric = &profile->metrics.items[series.metric];
    const bool is_sampled = metric->counts_samples && metric->kind != METRIC_TRACED;
    vector_each (total, &profile->totals)
        if (series_has_total(series, (total_id)(total - profile->totals.items)))
            vector_push(&seen->all, (struct observation){runs > 1 ? total_run(profile, total) : 0,
                                                         (total_id)(total - profile->totals.items),
                                                         total_weight(total, noise->weight),
                                                         is_sampled ? total->samples : 0});
    if (runs > 1)
        vector_sort(&seen->all, compare_runs);
    const uint64_t period = metric->counts_samples ? 0 : period_of_bare_counts(seen);
    vector_each (one, &seen->all) {
        one->samples = period ? MAX(one->weight / period, 1) : one->samples;
        seen->weight += (double)one->weight;
        seen->samples += (double)one->samples;
    }
    if (noise_has_runs(noise))
        count_sleeps_as_time(seen);
}

void noise_observe(struct noise *noise, const struct series sides[SIDES], const uint32_t runs[SIDES])
{
    for (enum side side = BEFORE; side < SIDES; side++)
        noise->sides[side] = (struct observations){sides[side], runs[side]};
    for (enum side side = BEFORE; side < SIDES; side++)
        observe(noise, side);
}

void noise_free(struct noise *noise)
{
    for (enum side side = BEFORE; side < SIDES; side++)
        vector_free(&noise->sides[side].all);
}

/*
 * Student's t for a 99% interval. It is 64 for one degree of freedom and 10 for two, which would make three
 * runs tell less than two, so those take the value for three.
 */
static double student_t(uint32_t degrees)
{
    static const double first[] = {5.841, 4.604, 4.032, 3.707, 3.499, 3.355, 3.250, 3.169};
    const uint32_t index = MAX(degrees, 3) - 3;
    return index < COUNT_OF(first) ? first[index] : 2.576 + 4.92 / degrees + 10.1 / degrees / degrees;
}

/* Of one cost on one side. */
struct tally {
    double weight, samples;
    double mean, squares; /* over the runs so far, by Welford's method */
};

struct row_tally {
    struct tally self, total;
};

struct run {
    const struct observation *first, *end;
    uint32_t ordinal; /* from 1 */
    double scale;     /* makes its weights those that a view would show if all runs were like it */
};

static void tally_run(struct tally *tally, struct run run, uint64_t weight, uint64_t samples)
{
    const double value = run.scale * (double)weight, step = value - tally->mean;
    tally->weight += (double)weight;
    tally->samples += (double)samples;
    tally->mean += step / run.ordinal;
    tally->squares += step * (value - tally->mean);
}

static void tally_rows(const struct costs *costs, struct series series, struct run run,
                       struct row_tally *rows)
{
    const node_id *ends = call_tree_ends(costs->tree, series.profile);
    AUTO_FREE uint64_t *weights = memory_new(costs->tree->nodes.count, sizeof *weights);
    AUTO_FREE uint64_t *samples = memory_new(costs->tree->nodes.count, sizeof *samples);
    for (const struct observation *seen = run.first; seen != run.end; seen++) {
        weights[ends[seen->total]] = weight_add(weights[ends[seen->total]], seen->weight);
        samples[ends[seen->total]] = weight_add(samples[ends[seen->total]], seen->samples);
    }
    AUTO_FREE struct cost *of_weights = costs_of_weights(costs, series, weights);
    AUTO_FREE struct cost *of_samples = costs_of_weights(costs, series, samples);
    for (size_t row = 0; row < costs->rows.count; row++) {
        tally_run(&rows[row].self, run, of_weights[row].self, of_samples[row].self);
        tally_run(&rows[row].total, run, of_weights[row].total, of_samples[row].total);
    }
}

/* What its weights have been multiplied by since they were observed. */
static double scale_of(const struct noise *noise, enum side side)
{
    const struct observations *seen = &noise->sides[side];
    return seen->weight > 0 ? (double)series_whole(seen->series, noise->weight) / seen->weight : 1;
}

/* Without costs, there is one row, whose total is the whole. The caller frees the result. */
static struct row_tally *tally_side(const struct noise *noise, enum side side, const struct costs *costs)
{
    const struct observations *seen = &noise->sides[side];
    const struct observation *end = seen->all.count ? seen->all.items + seen->all.count : seen->all.items;
    const double scale = scale_of(noise, side);
    struct row_tally *rows = memory_new(costs ? costs->rows.count : 1, sizeof *rows);
    for (struct run run = {.end = seen->all.items, .ordinal = 1}; run.ordinal <= seen->runs; run.ordinal++) {
        uint64_t weight = 0, samples = 0;
        for (run.first = run.end; run.end != end && run.end->run == run.first->run; run.end++) {
            weight = weight_add(weight, run.end->weight);
            samples = weight_add(samples, run.end->samples);
        }
        run.scale = scale * (noise->of_shares && weight ? seen->weight / (double)weight : seen->runs);
        if (costs)
            tally_rows(costs, seen->series, run, rows);
        else
            tally_run(&rows->total, run, weight, samples);
    }
    return rows;
}

static double margin_of(const struct noise *noise, const double scales[SIDES],
                        const struct tally tallies[SIDES])
{
    double sampling = 0, squares = 0, inverse_runs = 0;
    uint32_t degrees = 0;
    for (enum side side = BEFORE; side < SIDES; side++) {
        /* A count of n samples varies by the root of n, and its weight in proportion. */
        if (noise->sides[side].samples > 0)
            sampling += pow(scales[side] * tallies[side].weight, 2) / fmax(tallies[side].samples, 1);
        squares += tallies[side].squares;
        inverse_runs += 1.0 / noise->sides[side].runs;
        degrees += noise->sides[side].runs - 1;
    }
    /* Unchanged code spreads alike on both sides, so they pool what they know. One of them may be a single
     * run. */
    const double spread = degrees ? student_t(degrees) * sqrt(squares / degrees * inverse_runs) : 0;
    return fmax(SAMPLING_DEVIATIONS * sqrt(sampling), spread);
}

static struct margin *margins_of(const struct noise *noise, const struct costs *costs)
{
    const size_t count = costs ? costs->rows.count : 1;
    const double scales[SIDES] = {scale_of(noise, BEFORE), scale_of(noise, AFTER)};
    AUTO_FREE struct row_tally *before = tally_side(noise, BEFORE, costs);
    AUTO_FREE struct row_tally *after = tally_side(noise, AFTER, costs);
    struct margin *margins = memory_new(count, sizeof *margins);
    for (size_t row = 0; row < count; row++)
        margins[row] =
            (struct margin){margin_of(noise, scales, (struct tally[]){before[row].self, after[row].self}),
                            margin_of(noise, scales, (struct tally[]){before[row].total, after[row].total})};
    return margins;
}

struct margin *noise_by_row(const struct noise *noise, const struct costs *costs)
{
    return margins_of(noise, costs);
}

double noise_of_whole(const struct noise *noise)
{
    AUTO_FREE struct margin *margin = margins_of(noise, NULL);
    return margin->total;
}
