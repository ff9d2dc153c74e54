/* simpleperf's tables of files, its facts and its own records. The first byte says which. */
#include "fuzz.h"
#include "ingest/events/simpleperf.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct catalog catalog;
    struct error error;
    struct cursor content = cursor_over((struct bytes){data, size}, false);
    const uint8_t part = cursor_u8(&content) % 4;
    catalog_init(&catalog, HOST_IS_BIG_ENDIAN);
    const bool has_event =
        catalog_add_event(&catalog, &(struct attr){.type = PERF_TYPE_SOFTWARE}, (struct cursor){0}, &error);
    assert(has_event);
    if (part < 2)
        simpleperf_read_files(&catalog, content, part);
    else if (part == 2)
        simpleperf_read_facts(&catalog, content);
    else
        simpleperf_read_record(&catalog, (struct bytes){content.at, content.left}, &error);

    vector_each (symbols, &catalog.symbols) {
        vector_each (symbol, &symbols->all) {
            const char *name = recorded_symbol_at(symbols, symbol->address + symbol->size / 2);
            fuzz_touch(name ? name : symbol->name);
        }
    }
    vector_each (id, &catalog.ids)
        assert(id->event == 0);
    fuzz_touch(catalog.info.events.items[0].comparable_name);
    fuzz_touch(catalog.info.host);
    catalog_free(&catalog);
    return 0;
}
