#include "ingest/events/metadata.h"

#include <elf.h>

#include "base/text.h"
#include "ingest/events/simpleperf.h"
#include "ingest/record.h"

enum { BUILD_ID_FIELD_BYTES = 24 };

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
    AUTO_FREE char_vector line = {0};
    for (uint32_t left = cursor_u32(content); left && content->left; left--)
        text_append(&line, "%s%s", line.count ? " " : "", take_string(content));
    if (line.count)
        catalog->info.command_line = arena_string(&catalog->arena, line.items);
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

/* In a file these are only the times of two samples. perf leaves them zero in a pipe, where we add our own.
 */
static void read_span(struct recording_info *info, struct cursor *content)
{
    const uint64_t began_ns = cursor_u64(content), ended_ns = cursor_u64(content);
    if (info->is_pipe && began_ns && began_ns <= ended_ns && ended_ns <= INT64_MAX) {
        info->began_ns = began_ns;
        info->ended_ns = ended_ns;
    }
}

static void read_clock(struct recording_info *info, struct cursor *content)
{
    cursor_skip(content, 2 * sizeof(uint32_t)); /* version, clock id */
    info->wall_ns = cursor_u64(content);
    info->wall_reference_ns = cursor_u64(content);
}

/* A 32-bit perf gives its own type, so there the kernel's name for the machine says more. */
static void read_elf_machine(struct recording_info *info, struct cursor *content)
{
    static const struct {
        uint32_t machine;
        bool may_be_wider;
        const char *name;
    } names[] = {{EM_X86_64, false, "x86_64"}, {EM_AARCH64, false, "aarch64"}, {EM_S390, false, "s390x"},
                 {EM_RISCV, true, "riscv64"},  {EM_386, true, "i686"},         {EM_ARM, true, "armv7l"}};
    const uint32_t machine = cursor_u32(content);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].machine == machine && !(names[i].may_be_wider && strpbrk(info->arch, "0123456789")))
            info->arch = names[i].name;
}

static void read_capabilities(struct recording_info *info, struct cursor *content)
{
    for (uint32_t left = cursor_u32(content); left && !content->failed; left--) {
        const char *name = take_string(content), *value = take_string(content);
        if (text_equal(name, "branches"))
            info->lbr_depth = MAX(info->lbr_depth, (uint32_t)strtoul(value, NULL, 10));
    }
}

static void read_capabilities_of_pmus(struct recording_info *info, struct cursor *content)
{
    for (uint32_t left = cursor_u32(content); left && !content->failed; left--) {
        read_capabilities(info, content);
        take_string(content);
    }
}

bool metadata_read_feature(struct catalog *catalog, uint64_t feature, struct cursor content)
{
    struct recording_info *info = &catalog->info;
    /* A pipe ends its features with an empty one, whose number is one past the last that its perf knows. */
    if (!content.left)
        return !content.failed;
    switch (feature) {
    case FEATURE_TRACING_DATA:
        catalog_read_tracing_data(catalog, cursor_bytes(&content, content.left));
        break;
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
    case FEATURE_SAMPLE_TIME:
        read_span(info, &content);
        break;
    case FEATURE_CLOCK_DATA:
        read_clock(info, &content);
        break;
    case FEATURE_ELF_MACHINE:
        read_elf_machine(info, &content);
        break;
    case FEATURE_CPU_CAPS:
        read_capabilities(info, &content);
        break;
    case FEATURE_PMU_CAPS:
        read_capabilities_of_pmus(info, &content);
        break;
    case FEATURE_SIMPLEPERF_FILES:
    case FEATURE_SIMPLEPERF_FILES_2:
        return simpleperf_read_files(catalog, content, feature == FEATURE_SIMPLEPERF_FILES_2);
    case FEATURE_SIMPLEPERF_FACTS:
        return simpleperf_read_facts(catalog, content);
    default: /* perf adds one with most releases, and none has yet changed what a sample means */
        break;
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

/* Each entry is an id, an index, a CPU and a tid. */
static bool read_id_index(struct catalog *catalog, struct cursor body)
{
    enum { ENTRY_BYTES = 32, TID = 3 };
    for (struct cursor entries = cursor_array(&body, cursor_u64(&body), ENTRY_BYTES); entries.left;) {
        const struct cursor entry = cursor_take(&entries, ENTRY_BYTES);
        struct event_id *known = catalog_find_id(catalog, cursor_u64_at(entry, 0));
        if (known) {
            known->is_cpu_wide = (int32_t)cursor_u64_at(entry, TID) == NOT_RECORDED;
            catalog->info.events.items[known->event].is_cpu_wide = known->is_cpu_wide;
        }
    }
    return !body.failed;
}

bool metadata_read_record(struct catalog *catalog, struct audit *audit, struct raw_record raw)
{
    switch (raw.type) {
    case TYPE_ATTR:
        return read_attr(catalog, audit, raw.body);
    case TYPE_BUILD_ID:
        return read_build_id(catalog, raw);
    case TYPE_ID_INDEX:
        return read_id_index(catalog, raw.body);
    case TYPE_EVENT_UPDATE:
        return read_event_update(catalog, raw.body);
    case TYPE_FEATURE: {
        const uint64_t feature = cursor_u64(&raw.body);
        return metadata_read_feature(catalog, feature, raw.body);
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
