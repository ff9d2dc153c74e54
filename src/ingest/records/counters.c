#include "ingest/records/counters.h"

static uint64_t advance(struct counters *counters, struct counter reading)
{
    struct counter first = reading;
    first.value = 0;
    const uint32_t at = table_intern(&counters->latest, &first, KEY_THROUGH(struct counter, tid));
    const uint64_t before = counters->latest.items[at].value;
    counters->latest.items[at].value = reading.value;
    /* A total falls when a new thread takes over a tid, or when the counter is reset. */
    return reading.value >= before ? reading.value - before : reading.value;
}

bool counters_next(struct counters *counters, const struct catalog *catalog, struct record *record)
{
    struct counter_values *unread = &counters->unread;
    while (unread->entries.left) {
        const struct cursor entry = cursor_take(&unread->entries, unread->entry_size);
        const uint64_t id = cursor_u64_at(entry, unread->id_offset / sizeof id);
        const struct event_id *known = catalog_find_id(catalog, id);
        if (!known)
            continue;
        /* perf asks for inheritance even where there is no task to inherit from. */
        const int32_t tid =
            catalog->attrs.items[known->event].inherits && !known->is_cpu_wide ? record->tid : NOT_RECORDED;
        record->event = known->event;
        record->sample.period = advance(counters, (struct counter){id, tid, cursor_u64_at(entry, 0)});
        if (record->sample.period)
            return true;
    }
    return false;
}

void counters_free(struct counters *counters)
{
    table_free(&counters->latest);
}
