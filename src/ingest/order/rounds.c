#include "ingest/order/rounds.h"

#include "ingest/limits.h"
#include "ingest/records/decode.h"

enum { ONE_BUFFER_ROUND_BYTES = 1 << 18 };

/* The lane that holds the others back, or NULL when all have ended. */
static struct lane *slowest_lane(const struct rounds *rounds)
{
    struct lane *slowest = NULL;
    vector_each (lane, &rounds->lanes)
        if (!lane->has_ended && (!slowest || lane->certain_ns < slowest->certain_ns))
            slowest = lane;
    return slowest;
}

static void end_round(struct rounds *rounds)
{
    struct lane *lane = rounds->reading;
    /* --overwrite dumps buffers that reach back any distance. */
    if (!rounds->order.catalog->writes_backward)
        lane->certain_ns = lane->marked_ns;
    lane->marked_ns = lane->latest_ns;
    lane->round_bytes = 0;

    const struct lane *slowest = slowest_lane(rounds);
    rounds->certain_ns = slowest ? slowest->certain_ns : UINT64_MAX;
    rounds->reading = NULL;
}

static bool uses_more_than(const struct rounds *rounds, uint64_t bytes, size_t runs)
{
    return rounds->usage.buffer_bytes > bytes || rounds->order.heap.count > runs;
}

/* Reads on until a round ends, or there is a record that need not wait, which makes it true. */
static bool read_round(struct rounds *rounds, struct stored_record *record)
{
    struct lane *lane = rounds->reading;
    while (lane->round_bytes < ONE_BUFFER_ROUND_BYTES) {
        lane->has_ended = !source_next(lane->source, record);
        if (lane->has_ended)
            break;
        const uint32_t type = raw_record_at(record->bytes, rounds->order.catalog->swap).type;
        if (type == TYPE_FINISHED_ROUND)
            break;

        uint64_t time_ns = decode_time(rounds->order.catalog, record->bytes);
        /* A sample without a time must still not overtake the maps that were written before it. */
        if (!time_ns && type == PERF_RECORD_SAMPLE)
            time_ns = lane->latest_ns;
        if (!time_ns)
            return true;
        order_add(&rounds->order, record, time_ns);
        const size_t skipped = order_add_samples(&rounds->order, source_ahead(lane->source));
        source_skip(lane->source, skipped);
        lane->latest_ns = MAX(lane->latest_ns, rounds->order.growing_end_ns);
        lane->round_bytes += lane->is_one_buffer ? record->bytes.size + skipped : 0;
        rounds->is_overfull = uses_more_than(rounds, LIMIT_WAITING_BYTES, LIMIT_WAITING_RUNS);
        if (rounds->is_overfull)
            return false;
    }
    end_round(rounds);
    return false;
}

bool rounds_next(struct rounds *rounds, struct stored_record *record)
{
    while (!audit_has_refused(rounds->audit)) {
        if (rounds->is_overfull) {
            rounds->is_overfull = uses_more_than(rounds, LIMIT_WAITING_BYTES / 2, LIMIT_WAITING_RUNS / 2);
            if (order_take(&rounds->order, UINT64_MAX, record))
                return true;
        }
        if (!rounds->reading) {
            if (order_take(&rounds->order, rounds->certain_ns, record))
                return true;
            if (!(rounds->reading = slowest_lane(rounds)))
                return false;
        }
        if (read_round(rounds, record))
            return true;
    }
    return false;
}

size_t rounds_next_plain(struct rounds *rounds, struct record *samples, size_t most)
{
    return rounds->reading || rounds->is_overfull || audit_has_refused(rounds->audit)
               ? 0
               : order_take_plain(&rounds->order, rounds->certain_ns, samples, most);
}

void rounds_free(struct rounds *rounds)
{
    order_free(&rounds->order);
    vector_each (lane, &rounds->lanes)
        source_free(lane->source);
    vector_free(&rounds->lanes);
}
