#include "binary/find/file_set.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <link.h>
#include <sys/auxv.h>
#include <zlib.h>

#include "base/file.h"
#include "base/text.h"
#include "binary/find/debuginfod.h"
#include "binary/find/directory_index.h"

#define SYSTEM_DEBUG_DIRECTORY "/usr/lib/debug"
#define DELETED_SUFFIX " (deleted)"

struct search {
    struct file_set *set;
    const struct search_options *options;
    const char *path;
    const char *root;         /* the symfs, or "" */
    struct build_id build_id; /* as recorded, else that of the image */
    bool wants_only_dwarf, is_following_link;
};

static bool is_complete(const struct search *search)
{
    const struct file_set *set = search->set;
    return set->dwarf && (search->wants_only_dwarf || (set->image && set->symbols));
}

/* Gives the file every part that it can fill. */
static void take(struct search *search, struct elf_file *file)
{
    struct file_set *set = search->set;
    if (file->has_code && (!set->image || (set->image->is_cut_short && !file->is_cut_short)))
        set->image = file;
    if (!set->dwarf && (file->has_dwarf || search->wants_only_dwarf))
        set->dwarf = file;
    /* The table beside the DWARF is whole, whereas another may have lost its local symbols. */
    if (file->has_symtab && (!set->symbols || set->dwarf == file))
        set->symbols = file;
    if (!search->build_id.size)
        search->build_id = file->build_id;
    if (file == set->image || file == set->dwarf || file == set->symbols)
        vector_push(&set->owned, file);
    else
        elf_file_free(file);
}

PRINTF_LIKE(3) static void refuse(struct search *search, struct elf_file *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *reason = string_vformat(format, arguments);
    va_end(arguments);
    struct finding *first = search->is_following_link ? &search->set->link_refusal : &search->set->refusal;
    if (!first->code)
        *first = (struct finding){.code = search->is_following_link ? FINDING_DEBUG_FILE_REFUSED
                                                                    : FINDING_FILE_REFUSED,
                                  .subject = arena_string(&search->set->arena, file->path),
                                  .detail = arena_string(&search->set->arena, reason)};
    elf_file_free(file);
}

/* With no build id to go by, the first image is believed, and then its id is the wanted one. */
static void consider(struct search *search, struct elf_file *file)
{
    if (!file)
        return;
    if (!search->build_id.size && search->set->owned.count)
        elf_file_free(file);
    else if (!search->build_id.size || build_id_equal(&search->build_id, &file->build_id))
        take(search, file);
    else
        refuse(search, file, "has %s%s instead of %s", file->build_id.size ? "build id " : "no build id",
               build_id_format(&file->build_id).hex, build_id_format(&search->build_id).hex);
}

PRINTF_LIKE(2) static void try_path(struct search *search, const char *format, ...)
{
    if (is_complete(search))
        return;
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *path = string_vformat(format, arguments);
    va_end(arguments);
    consider(search, elf_file_open(path));
}

/* ---- By name ---- */

static bool is_newer_than_recording(const struct elf_file *file, const struct search_options *options)
{
    const struct timespec modified = file->status.st_mtim;
    const int64_t seconds = options->recording_modified_ns / 1000000000;
    return options->recording_modified_ns &&
           (modified.tv_sec != seconds ? modified.tv_sec > seconds
                                       : modified.tv_nsec > options->recording_modified_ns % 1000000000);
}

/* The one place where a file may be an unrelated one of the same name, without the user having chosen it. */
static void try_recorded_path(struct search *search, const char *root, bool was_deleted)
{
    struct file_set *set = search->set;
    if (is_complete(search))
        return;
    AUTO_FREE char *path = string_format("%s%s", root, search->path);
    struct elf_file *file = elf_file_open(path);
    if (!file) {
        const char *cause = errno == ENOEXEC  ? "is not an ELF file"
                            : errno == EACCES ? "may not be read"
                                              : "was not found";
        if (!set->absence.code)
            set->absence = (struct finding){
                .code = FINDING_FILE_ABSENT, .subject = arena_string(&set->arena, path), .detail = cause};
    } else if (search->build_id.size || *root || set->owned.count) {
        consider(search, file);
    } else if (was_deleted) {
        refuse(search, file, "was replaced while it ran, and the recording has no build id for it");
    } else if (search->options->same_host && is_newer_than_recording(file, search->options)) {
        refuse(search, file, "was modified after the recording, which has no build id for it");
    } else {
        if (search->options->other_host)
            set->doubt.code = FINDING_FILE_FROM_OTHER_HOST;
        take(search, file);
    }
}

/* The kernel maps the whole file of the vdso, whose section headers come last. */
static struct elf_file *open_own_vdso(void)
{
    const uint8_t *start = (const uint8_t *)getauxval(AT_SYSINFO_EHDR); // NOLINT(performance-no-int-to-ptr)
    if (!start)
        return NULL;
    const ElfW(Ehdr) *header = (const void *)start;
    const size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    return elf_file_copy_of((struct bytes){start, size}, "this kernel's vdso");
}

static void try_by_name(struct search *search, bool was_deleted)
{
    const struct search_options *options = search->options;
    vector_each (directory, &options->binary_dirs) {
        try_path(search, "%s/%s", *directory, search->path);
        try_path(search, "%s/%s", *directory, path_base_name(search->path));
    }
    if (text_equal(search->path, "[vdso]")) {
        if (search->build_id.size || options->same_kernel)
            consider(search, open_own_vdso());
    } else if (search->path[0] == '/') {
        try_recorded_path(search, search->root, was_deleted);
        if (*search->root && search->build_id.size)
            try_recorded_path(search, "", was_deleted);
    }
}

/* ---- By build id ---- */

static const char *to_hex(struct search *search, struct bytes id)
{
    char_vector hex = {0};
    for (size_t i = 0; i < id.size; i++)
        text_append(&hex, "%02x", id.data[i]);
    const char *copy = arena_string(&search->set->arena, hex.count ? hex.items : "");
    vector_free(&hex);
    return copy;
}

static void try_perf_cache(struct search *search, const char *parent, const char *name)
{
    /* In old caches, the entry is the file itself. */
    static const char *const members[] = {"/elf", "/debug", "/vdso", ""};
    const struct build_id_text id = build_id_format(&search->build_id);
    for (size_t i = 0; parent && *parent && i < COUNT_OF(members); i++)
        try_path(search, "%s%s/.build-id/%.2s/%s%s", parent, name, id.hex, id.hex + 2, members[i]);
}

static void try_debug_directory(struct search *search, const char *root, const char *hex)
{
    try_path(search, "%s" SYSTEM_DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug", root, hex, hex + 2);
    try_path(search, "%s" SYSTEM_DEBUG_DIRECTORY "/.build-id/%.2s/%s", root, hex, hex + 2);
}

static void try_by_build_id(struct search *search, const char *hex)
{
    if (*search->root)
        try_debug_directory(search, search->root, hex);
    try_debug_directory(search, "", hex);
    if (is_complete(search) || !search->options->directory_index)
        return;
    string_vector paths = {0};
    directory_index_find(search->options->directory_index, &search->build_id, &paths);
    vector_each (path, &paths)
        try_path(search, "%s", *path);
    vector_free(&paths);
}

static void try_debuginfod(struct search *search, const char *hex)
{
    if (!search->options->debuginfod)
        return;
    if (!search->set->dwarf) {
        AUTO_FREE char *path = debuginfod_fetch(hex, FETCH_DEBUG_FILE);
        consider(search, path ? elf_file_open(path) : NULL);
    }
    if (!search->set->image && !search->wants_only_dwarf) {
        AUTO_FREE char *path = debuginfod_fetch(hex, FETCH_IMAGE);
        consider(search, path ? elf_file_open(path) : NULL);
    }
}

/* ---- By debuglink ---- */

static void try_linked_path(struct search *search, const char *path, uint32_t checksum)
{
    struct elf_file *file = is_complete(search) ? NULL : elf_file_open(path);
    /* A debug file often has the name of its image, in another directory. */
    if (!file || file->status.st_ino == search->set->image->status.st_ino)
        elf_file_free(file);
    else if (search->build_id.size)
        consider(search, file);
    else if (crc32_z(0, file->contents.data, file->contents.size) == checksum)
        take(search, file);
    else
        refuse(search, file, "does not have the checksum that its debuglink asks for");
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
    const bool was_deleted = text_ends_with(wanted->path, DELETED_SUFFIX);
    search.path = arena_copy(&set->arena, wanted->path,
                             strlen(wanted->path) - (was_deleted ? strlen(DELETED_SUFFIX) : 0));
    search.build_id = wanted->build_id;
    if (wanted->is_named_by_user)
        try_path(&search, "%s", wanted->path);
    else
        try_by_name(&search, was_deleted);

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
        try_path(&search, "%s" SYSTEM_DEBUG_DIRECTORY "%s.debug", search.root, search.path);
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
        try_path(&search, "%s%s", search.root, search.path);
        try_path(&search, "%s", search.path);
    } else {
        /* The link is relative to the file itself, not to the .build-id entry that led to it. */
        AUTO_FREE char *real_path = realpath(debug_file->path, NULL);
        AUTO_FREE char *directory = path_directory(real_path ? real_path : debug_file->path);
        try_path(&search, "%s/%s", directory, search.path);
    }
    const char *hex = to_hex(&search, id);
    try_by_build_id(&search, hex);
    try_debuginfod(&search, hex);
}

void file_set_free(struct file_set *set)
{
    vector_each (file, &set->owned)
        elf_file_free(*file);
    vector_free(&set->owned);
    arena_free(&set->arena);
    *set = (struct file_set){0};
}
