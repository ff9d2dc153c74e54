#include "binary/find/file_set.h"

#include <elfutils/libdwelf.h>
#include <libdeflate.h>

#include "base/text.h"
#include "binary/find/by_name.h"
#include "binary/find/debuginfod.h"
#include "binary/find/directory_index.h"
#include "io/file.h"

#define SYSTEM_DEBUG_DIRECTORY "/usr/lib/debug"

/* ---- By build id ---- */

static const char *to_hex(struct search *search, struct bytes id)
{
    AUTO_FREE char_vector hex = {0};
    for (size_t i = 0; i < id.size; i++)
        text_append(&hex, "%02x", id.data[i]);
    return arena_string(&search->set->arena, hex.count ? hex.items : "");
}

static void try_perf_cache(struct search *search, const char *parent, const char *name)
{
    /* In old caches, the entry is the file itself. */
    static const char *const members[] = {"/elf", "/debug", "/vdso", ""};
    const struct build_id_text id = build_id_format(&search->build_id);
    for (size_t i = 0; parent && *parent && i < COUNT_OF(members); i++)
        search_try(search, "%s%s/.build-id/%.2s/%s%s", parent, name, id.hex, id.hex + 2, members[i]);
}

static void try_debug_directory(struct search *search, const char *root, const char *hex)
{
    search_try(search, "%s" SYSTEM_DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug", root, hex, hex + 2);
    search_try(search, "%s" SYSTEM_DEBUG_DIRECTORY "/.build-id/%.2s/%s", root, hex, hex + 2);
}

static void try_by_build_id(struct search *search, const char *hex)
{
    if (*search->root)
        try_debug_directory(search, search->root, hex);
    try_debug_directory(search, "", hex);
    struct elf_file *file;
    for (size_t rank = 0;
         !search_is_complete(search) &&
         (file = directory_index_open_build(search->options->directory_index, &search->build_id, rank));
         rank++)
        search_consider(search, file);
}

static void try_debuginfod(struct search *search, const char *hex)
{
    if (!search->options->debuginfod)
        return;
    if (!search->set->dwarf) {
        AUTO_FREE char *path = debuginfod_fetch(hex, FETCH_DEBUG_FILE);
        search_consider(search, path ? elf_file_open(path) : NULL);
    }
    if (!search->set->image && !search->wants_only_dwarf) {
        AUTO_FREE char *path = debuginfod_fetch(hex, FETCH_IMAGE);
        search_consider(search, path ? elf_file_open(path) : NULL);
    }
}

/* ---- By debuglink ---- */

static void try_linked_path(struct search *search, const char *path, uint32_t checksum)
{
    struct elf_file *file = search_is_complete(search) ? NULL : elf_file_open(path);
    /* A debug file often has the name of its image, in another directory. */
    if (!file || (file->status.st_ino == search->set->image->status.st_ino &&
                  file->status.st_dev == search->set->image->status.st_dev))
        elf_file_free(file);
    else if (search->build_id.size)
        search_consider(search, file);
    else if (libdeflate_crc32(0, file->contents.data, file->contents.size) == checksum)
        search_take(search, file);
    else
        search_refuse(search, file, "does not have the checksum that its debuglink asks for");
}

static void try_debuglink(struct search *search)
{
    GElf_Word checksum;
    const struct elf_file *image = search->set->image;
    const char *name = image ? dwelf_elf_gnu_debuglink(image->elf, &checksum) : NULL;
    if (!name)
        return;
    struct arena *arena = &search->set->arena;
    AUTO_FREE char *found = path_directory(image->path);
    AUTO_FREE char *recorded = path_directory(search->path);
    const char *const directories[] = {
        found,
        arena_format(arena, "%s/.debug", found),
        arena_format(arena, "%s%s", search->root, recorded),
        arena_format(arena, "%s%s/.debug", search->root, recorded),
        arena_format(arena, "%s" SYSTEM_DEBUG_DIRECTORY "%s", search->root, recorded),
    };
    search->is_following_link = true;
    for (size_t i = 0; i < COUNT_OF(directories); i++)
        try_linked_path(search, arena_format(arena, "%s/%s", directories[i], name), checksum);
    vector_each (directory, &search->options->binary_dirs)
        try_linked_path(search, arena_format(arena, "%s/%s", *directory, name), checksum);
    search->is_following_link = false;
}

/* ---- The searches ---- */

static struct search search_begin(struct file_set *set, const struct search_options *options)
{
    return (struct search){.set = set, .options = options, .root = options->symfs ? options->symfs : ""};
}

void file_set_find(struct file_set *set, const struct wanted_file *wanted)
{
    struct search search = search_begin(set, wanted->options);
    search.wanted = wanted;
    search_by_name(&search);
    if (search.build_id.size) {
        try_perf_cache(&search, getenv("PERF_BUILDID_DIR"), "");
        try_perf_cache(&search, getenv("HOME"), "/.debug");
        try_perf_cache(&search, search.root, "/.debug");
        /* perf pads or cuts ids to its own size, and other tools do not. */
        const char *hex =
            to_hex(&search, set->image ? set->image->whole_build_id
                                       : (struct bytes){search.build_id.bytes, search.build_id.size});
        try_by_build_id(&search, hex);
        try_debuglink(&search);
        search_try(&search, "%s" SYSTEM_DEBUG_DIRECTORY "%s.debug", search.root, search.path);
        try_debuginfod(&search, hex);
    } else {
        try_debuglink(&search);
    }
}

void file_set_find_supplement(struct file_set *set, const struct elf_file *debug_file, struct bytes link,
                              const struct search_options *options)
{
    struct search search = search_begin(set, options);
    struct cursor cursor = cursor_over(link, false);
    search.path = cursor_string(&cursor);
    const struct bytes id = cursor_bytes(&cursor, cursor.left);
    search.build_id = build_id_from(id);
    search.wants_only_dwarf = true;
    if (!search.build_id.size)
        return;
    if (search.path[0] == '/') {
        search_try(&search, "%s%s", search.root, search.path);
        search_try(&search, "%s", search.path);
    } else {
        /* The link is relative to the file itself, not to the .build-id entry that led to it. */
        AUTO_FREE char *real_path = realpath(debug_file->path, NULL);
        AUTO_FREE char *directory = path_directory(real_path ? real_path : debug_file->path);
        search_try(&search, "%s/%s", directory, search.path);
    }
    const char *hex = to_hex(&search, id);
    try_by_build_id(&search, hex);
    try_debuginfod(&search, hex);
}

void file_set_close(struct file_set *set)
{
    vector_each (file, &set->owned)
        elf_file_free(*file);
    vector_free(&set->owned);
    set->image = set->symbols = set->dwarf = NULL;
}

void file_set_free(struct file_set *set)
{
    file_set_close(set);
    arena_free(&set->arena);
    *set = (struct file_set){0};
}
