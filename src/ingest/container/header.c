#include "ingest/container/header.h"

#include <inttypes.h>

#include "ingest/events/metadata.h"

struct section {
    uint64_t offset, size;
};

struct header {
    uint64_t attr_entry_size;
    struct section attrs, data;
    uint64_t features[FEATURE_BITS / 64];
};

static struct section take_section(struct cursor *cursor)
{
    const uint64_t offset = cursor_u64(cursor);
    return (struct section){offset, cursor_u64(cursor)};
}

static struct cursor section_content(struct cursor file, struct section section)
{
    return cursor_slice(file, section.offset, section.size);
}

static bool has_feature(const struct header *header, unsigned feature)
{
    return header->features[feature / 64] >> feature % 64 & 1;
}

static struct header take_header(struct cursor *cursor, bool is_big_endian)
{
    struct header header;
    cursor_skip(cursor, 2 * sizeof(uint64_t)); /* magic, size */
    header.attr_entry_size = cursor_u64(cursor);
    header.attrs = take_section(cursor);
    header.data = take_section(cursor);
    take_section(cursor); /* event types, long unused */
    for (size_t i = 0; i < COUNT_OF(header.features); i++)
        header.features[i] = cursor_u64(cursor);

    /* The bitmap is an array of longs. Every perf records the host name, which shows how long those were. */
    if (is_big_endian && !has_feature(&header, FEATURE_HOSTNAME) &&
        has_feature(&header, FEATURE_HOSTNAME + 32))
        for (size_t i = 0; i < COUNT_OF(header.features); i++)
            header.features[i] = header.features[i] << 32 | header.features[i] >> 32;
    return header;
}

static bool read_events(struct cursor file, const struct header *header, struct catalog *catalog,
                        struct error *error)
{
    struct cursor entries = section_content(file, header->attrs);
    if (entries.failed)
        return FAIL(error, "it is cut short (truncated) or damaged: its list of events lies past its end");
    size_t id_bytes = 0;
    do {
        const uint64_t offset = header->attrs.offset + header->attrs.size - entries.left;
        struct cursor entry = cursor_take(&entries, header->attr_entry_size);
        struct cursor attr_bytes = cursor_take(&entry, entry.left - sizeof(struct section));
        const struct attr attr = attr_take(&attr_bytes);
        const struct cursor ids = section_content(file, take_section(&entry));
        id_bytes += ids.left;
        if (attr_bytes.failed || ids.failed || id_bytes > file.left)
            return FAIL(error, "it is damaged at offset %" PRIu64 ", in its list of events", offset);
        if (!catalog_add_event(catalog, &attr, ids, error))
            return false;
    } while (entries.left);
    return true;
}

static void read_features(struct cursor file, const struct header *header, struct catalog *catalog,
                          struct audit *audit)
{
    const uint64_t table_offset = header->data.offset + header->data.size;
    struct cursor table = file;
    cursor_skip(&table, table_offset);
    bool is_whole = true;
    for (unsigned feature = 0; feature < FEATURE_BITS; feature++) {
        if (has_feature(header, feature)) {
            const struct cursor content = section_content(file, take_section(&table));
            is_whole &= !table.failed && metadata_read_feature(catalog, feature, content);
        }
    }
    if (!is_whole)
        audit_note(audit, (struct finding){.code = FINDING_DESCRIPTION_DAMAGED, .size = table_offset});
}

bool header_read(struct cursor file, struct catalog *catalog, struct audit *audit, struct file_layout *layout)
{
    struct cursor cursor = file;
    const struct header header = take_header(&cursor, catalog->info.is_big_endian);
    if (cursor.failed)
        return FAIL(&audit->refusal, "it is cut short (truncated) inside its header");
    if (has_feature(&header, FEATURE_STAT)) {
        audit_refuse_counts(audit);
        return false;
    }
    if (!read_events(file, &header, catalog, &audit->refusal))
        return false;

    cursor = file;
    cursor_skip(&cursor, header.data.offset);
    if (cursor.failed)
        return FAIL(&audit->refusal, "it is cut short (truncated) or damaged: its records lie past its end");
    /* perf fills in the size, and writes the features, only as it exits. */
    const bool is_unfinished = header.data.size == 0;
    *layout = (struct file_layout){
        .records_offset = header.data.offset,
        .is_cut = header.data.size > cursor.left,
        .is_directory = has_feature(&header, FEATURE_DIRECTORY),
    };
    layout->records = cursor_bytes(&cursor, is_unfinished || layout->is_cut ? cursor.left : header.data.size);
    if (is_unfinished)
        audit_note(audit, (struct finding){.code = FINDING_UNFINISHED});
    else if (!layout->is_cut)
        read_features(file, &header, catalog, audit);
    return true;
}
