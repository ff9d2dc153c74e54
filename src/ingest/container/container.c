#include "ingest/container/container.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>

#include "base/text.h"
#include "ingest/container/header.h"
#include "ingest/limits.h"
#include "io/file.h"

enum { MAGIC_BYTES = 8, PIPE_HEADER_BYTES = 16 };

static const char little_endian_magic[] = "PERFILE2", big_endian_magic[] = "2ELIFREP";
static const char part_prefix[] = "data.";

/* What the steps of opening share. A failure is the audit's refusal. */
struct opening {
    struct container *container;
    struct catalog *catalog;
    struct rounds *rounds;
    struct audit *audit;
    struct error *error;
};

static bool starts_with(struct bytes start, const char *magic)
{
    return start.size >= MAGIC_BYTES && memcmp(start.data, magic, MAGIC_BYTES) == 0;
}

static bool is_first_version(struct bytes start)
{
    return starts_with(start, "PERFFILE") || starts_with(start, "ELIFFREP");
}

bool container_has_magic(struct bytes start)
{
    return starts_with(start, little_endian_magic) || starts_with(start, big_endian_magic) ||
           is_first_version(start);
}

static struct source_options source_options(const struct opening *opening, struct position start)
{
    return (struct source_options){.start = start,
                                   .swap = opening->catalog->swap,
                                   .usage = &opening->rounds->usage,
                                   .audit = opening->audit};
}

static void add_mapped_lane(const struct opening *opening, struct input *input, struct bytes records,
                            struct source_options options)
{
    struct source *source = source_new_mapped(input, records, options);
    vector_push(&opening->rounds->lanes, (struct lane){source, .is_one_buffer = *options.start.file != '\0'});
    opening->container->total_bytes += options.start.offset + records.size;
}

static bool map_whole(const struct opening *opening, struct input *input, struct bytes *content)
{
    if (!input_map(input, LIMIT_SPOOLED_BYTES, content, opening->error))
        return false;
    if (input_failure(input))
        audit_note(opening->audit,
                   (struct finding){.code = FINDING_END_UNREADABLE, .detail = input_failure(input)});
    return true;
}

static bool open_part(const struct opening *opening, const char *name)
{
    AUTO_FREE char *path = string_format("%s/%s", opening->catalog->info.directory, name);
    if (!file_is_regular(path))
        return FAIL(opening->error, "%s is not a regular file", name);
    struct input *input = input_open(path, opening->error);
    struct bytes records;
    vector_push(&opening->container->inputs, input);
    if (!input || !map_whole(opening, input, &records)) {
        error_prefix(opening->error, name);
        return false;
    }
    const struct position start = {arena_string(&opening->catalog->arena, name), 0};
    add_mapped_lane(opening, input, records, source_options(opening, start));
    return true;
}

static int is_part(const struct dirent *entry)
{
    if (!text_starts_with(entry->d_name, part_prefix))
        return false;
    const char *number = entry->d_name + strlen(part_prefix);
    return *number && number[strspn(number, "0123456789")] == '\0';
}

static bool open_listed_parts(const struct opening *opening, struct dirent **entries, int count)
{
    if (count == 0)
        return FAIL(opening->error, "its samples are in the files data.0, data.1 and so on that perf record "
                                    "--threads wrote beside it; name the directory that holds them all");
    if (count > LIMIT_DIRECTORY_FILES)
        return FAIL(opening->error, "it has more than the limit of %d files", LIMIT_DIRECTORY_FILES);
    AUTO_FREE char *expected_last = string_format("%s%d", part_prefix, count - 1);
    if (!text_equal(entries[count - 1]->d_name, expected_last))
        audit_note(opening->audit,
                   (struct finding){.code = FINDING_PARTS_MISSING, .subject = entries[count - 1]->d_name});
    for (int i = 0; i < count; i++)
        if (!open_part(opening, entries[i]->d_name))
            return false;
    return true;
}

static bool open_parts(const struct opening *opening)
{
    const char *directory = opening->catalog->info.directory;
    AUTO_FREE struct dirent **entries = NULL;
    const int count = *directory ? scandir(directory, &entries, is_part, versionsort) : 0;
    if (count < 0)
        return FAIL(opening->error, "cannot list its directory: %s", strerror(errno));
    const bool opened = open_listed_parts(opening, entries, count);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    return opened;
}

static bool open_file(const struct opening *opening, struct input *input)
{
    struct bytes content;
    struct file_layout layout;
    if (!map_whole(opening, input, &content) ||
        !header_read(cursor_over(content, opening->catalog->swap), opening->catalog, opening->audit, &layout))
        return false;
    struct source_options options = source_options(opening, (struct position){"", layout.records_offset});
    options.is_cut = layout.is_cut;
    add_mapped_lane(opening, input, layout.records, options);
    return !layout.is_directory || open_parts(opening);
}

static bool open_pipe(const struct opening *opening, struct input *input)
{
    const struct source_options options = source_options(opening, (struct position){"", PIPE_HEADER_BYTES});
    opening->catalog->info.is_pipe = true;
    if (input_is_plain_file(input)) {
        struct bytes content;
        if (!map_whole(opening, input, &content))
            return false;
        struct cursor records = cursor_over(content, false);
        cursor_skip(&records, PIPE_HEADER_BYTES);
        add_mapped_lane(opening, input, cursor_bytes(&records, records.left), options);
    } else {
        uint8_t header[PIPE_HEADER_BYTES];
        input_read(input, header, sizeof header);
        vector_push(&opening->rounds->lanes, (struct lane){source_new_stream(input, options)});
    }
    return true;
}

bool container_open(struct container *container, struct input *input, const char *path,
                    struct catalog *catalog, struct rounds *rounds)
{
    const struct opening opening = {container, catalog, rounds, rounds->audit, &rounds->audit->refusal};
    const struct bytes start = input_peek(input);
    const bool is_big_endian = starts_with(start, big_endian_magic);
    catalog_init(catalog, is_big_endian);
    rounds->order.catalog = catalog;
    if (text_equal(path_base_name(path), "data")) {
        AUTO_FREE char *directory = path_directory(path);
        catalog->info.directory = arena_string(&catalog->arena, directory);
    }

    if (!container_has_magic(start))
        return FAIL(opening.error, "it is not a perf recording");
    if (is_first_version(start))
        return FAIL(opening.error, "it is in perf's first format (PERFFILE), which is not supported");
    struct cursor cursor = cursor_over(start, catalog->swap);
    cursor_skip(&cursor, MAGIC_BYTES);
    const uint64_t header_size = cursor_u64(&cursor);
    if (cursor.failed)
        return FAIL(opening.error, "it is cut short (truncated) inside its header");
    if (header_size == PIPE_HEADER_BYTES)
        return open_pipe(&opening, input);
    if (header_size < FILE_HEADER_BYTES)
        return FAIL(opening.error, "it is damaged at offset 8: no header is %" PRIu64 " bytes long",
                    header_size);
    return open_file(&opening, input);
}

void container_free(struct container *container)
{
    vector_each (input, &container->inputs)
        input_free(*input);
    vector_free(&container->inputs);
}
