#include "ingest/events/metadata.h"

#include "base/text.h"
#include "ingest/record.h"

enum { BUILD_ID_FIELD_BYTES = 24, EVENT_UPDATE_NAME = 2 };

/* A length, and that many bytes of which the first are a terminated string. */
static const char *take_string(struct cursor *cursor)
{
    struct cursor field = cursor_take(cursor, cursor_u32(cursor));
    return cursor_string(&field);
}

static const char *keep_string(struct catalog *catalog, struct cursor *cursor)
{
    return arena_string(&catalog->arena, take_string(cursor));
}

static void read_command_line(struct catalog *catalog, struct cursor *content)
{
    char_vector line = {0};
    for (uint32_t left = cursor_u32(content); left && content->left; left--)
        text_append(&line, "%s%s", line.count ? " " : "", take_string(content));
    if (line.count)
        catalog->info.command_line = arena_string(&catalog->arena, line.items);
    vector_free(&line);
}

static bool read_build_id(struct catalog *catalog, struct raw_record raw)
{
    cursor_skip(&raw.body, sizeof(int32_t)); /* the machine's pid */
    struct bytes id = cursor_bytes(&raw.body, BUILD_ID_FIELD_BYTES);
    const char *path = cursor_string(&raw.body);
    if (raw.body.failed)
        return false;
    id.size = raw.misc & MISC_BUILD_ID_HAS_SIZE ? MIN(id.data[BUILD_ID_MAX_SIZE], BUILD_ID_MAX_SIZE)
                                                : BUILD_ID_MAX_SIZE;
    const enum cpu_mode mode = raw.misc & PERF_RECORD_MISC_CPUMODE_MASK;
    if (mode != CPU_MODE_GUEST_KERNEL && mode != CPU_MODE_GUEST_USER)
        catalog_add_binary(catalog,
                           (struct recorded_binary){path, build_id_from(id), mode == CPU_MODE_KERNEL});
    return true;
}

static void read_build_ids(struct catalog *catalog, struct cursor *content)
{
    while (content->left)
        if (!read_build_id(catalog, raw_record_take(content)))
            cursor_fail(content);
}

static void read_event_names(struct catalog *catalog, struct cursor *content)
{
    const uint32_t count = cursor_u32(content), attr_size = cursor_u32(content);
    for (uint32_t i = 0; i < count && !content->failed; i++) {
        cursor_skip(content, attr_size);
        const uint32_t id_count = cursor_u32(content);
        const char *name = take_string(content);
        struct cursor ids = cursor_array(content, id_count, sizeof(uint64_t));
        const uint32_t event = catalog_event_of_id(catalog, cursor_u64(&ids));
        catalog_name_event(catalog, event == NO_ID ? i : event, name);
    }
}

static void read_groups(struct catalog *catalog, struct cursor *content)
{
    uint64_t first_free = 0;
    for (uint32_t left = cursor_u32(content); left && !content->failed; left--) {
        take_string(content);
        const uint32_t leader = cursor_u32(content), count = cursor_u32(content);
        if (leader < first_free)
            continue;
        catalog_group_events(catalog, leader, count);
        first_free = (uint64_t)leader + count;
    }
}

static void read_clock(struct recording_info *info, struct cursor *content)
{
    cursor_skip(content, 2 * sizeof(uint32_t)); /* version, clock id */
    info->wall_ns = cursor_u64(content);
    info->wall_reference_ns = cursor_u64(content);
}

bool metadata_read_feature(struct catalog *catalog, struct audit *audit, uint64_t feature,
                           struct cursor content)
{
    struct recording_info *info = &catalog->info;
    /* A pipe ends its features with an empty one, whose number is one past the last that its perf knows. */
    if (!content.left)
        return !content.failed;
    switch (feature) {
    case FEATURE_BUILD_ID:
        read_build_ids(catalog, &content);
        break;
    case FEATURE_HOSTNAME:
        info->host = keep_string(catalog, &content);
        break;
    case FEATURE_OS_RELEASE:
        info->kernel_release = keep_string(catalog, &content);
        break;
    case FEATURE_VERSION:
        info->perf_version = keep_string(catalog, &content);
        break;
    case FEATURE_ARCH:
        info->arch = keep_string(catalog, &content);
        break;
    case FEATURE_CPU_ID:
        info->cpu_id = keep_string(catalog, &content);
        break;
    case FEATURE_COMMAND_LINE:
        read_command_line(catalog, &content);
        break;
    case FEATURE_EVENT_DESC:
        read_event_names(catalog, &content);
        break;
    case FEATURE_GROUP_DESC:
        read_groups(catalog, &content);
        break;
    case FEATURE_CLOCK_DATA:
        read_clock(info, &content);
        break;
    default:
        audit->skipped += feature > FEATURE_LAST_KNOWN;
    }
    return !content.failed;
}

static bool read_attr(struct catalog *catalog, struct audit *audit, struct cursor body)
{
    const struct attr attr = attr_take(&body);
    return !body.failed && catalog_add_event(catalog, &attr, body, &audit->refusal);
}

static bool read_event_update(struct catalog *catalog, struct cursor body)
{
    const uint64_t kind = cursor_u64(&body), id = cursor_u64(&body);
    if (kind == EVENT_UPDATE_NAME)
        catalog_name_event(catalog, catalog_event_of_id(catalog, id), cursor_string(&body));
    return !body.failed;
}

bool metadata_read_record(struct catalog *catalog, struct audit *audit, struct raw_record raw)
{
    switch (raw.type) {
    case TYPE_ATTR:
        return read_attr(catalog, audit, raw.body);
    case TYPE_BUILD_ID:
        return read_build_id(catalog, raw);
    case TYPE_EVENT_UPDATE:
        return read_event_update(catalog, raw.body);
    case TYPE_FEATURE: {
        const uint64_t feature = cursor_u64(&raw.body);
        return metadata_read_feature(catalog, audit, feature, raw.body);
    }
    case TYPE_STAT_CONFIG:
    case TYPE_STAT:
        audit_refuse_counts(audit);
        return true;
    default:
        audit->skipped += raw.type > TYPE_LAST_OF_PERF;
        return true;
    }
}
