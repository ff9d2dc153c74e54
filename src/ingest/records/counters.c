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
        const uint32_t event = catalog_event_of_id(catalog, id);
        if (event == NO_ID)
            continue;
        const int32_t tid = catalog->attrs.items[event].inherits ? record->tid : NOT_RECORDED;
        record->event = event;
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
