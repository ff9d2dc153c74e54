#include "binary/find/directory_index.h"

#include <fts.h>
#include <pthread.h>

#include "base/arena.h"
#include "base/table.h"
#include "binary/elf/elf_file.h"

struct same_build {
    uint8_t id[BUILD_ID_MAX_SIZE]; /* the key */
    string_vector paths;
};

struct directory_index {
    const string_vector *directories;
    pthread_mutex_t lock;
    bool is_read;
    TABLE(struct same_build) builds;
    struct arena arena;
};

struct directory_index *directory_index_new(const string_vector *directories)
{
    struct directory_index *index = memory_new(1, sizeof *index);
    index->directories = directories;
    pthread_mutex_init(&index->lock, NULL);
    return index;
}

void directory_index_free(struct directory_index *index)
{
    if (!index)
        return;
    vector_each (build, &index->builds)
        vector_free(&build->paths);
    table_free(&index->builds);
    arena_free(&index->arena);
    pthread_mutex_destroy(&index->lock);
    free(index);
}

static void add_file(struct directory_index *index, const char *path)
{
    struct elf_file *file = elf_file_open(path);
    if (file && file->build_id.size) {
        struct same_build build = {0};
        memcpy(build.id, file->build_id.bytes, sizeof build.id);
        const uint32_t id = table_intern(&index->builds, &build, sizeof build.id);
        vector_push(&index->builds.items[id].paths, arena_string(&index->arena, path));
    }
    elf_file_free(file);
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Links to files are followed, but not links to directories, which may lead anywhere. */
static void add_tree(struct directory_index *index, const char *directory)
{
    char *const roots[] = {(char *)directory, NULL};
    FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
    if (!tree)
        return;
    for (const FTSENT *entry; (entry = fts_read(tree));)
        if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL)
            add_file(index, entry->fts_path);
    fts_close(tree);
}

void directory_index_find(struct directory_index *index, const struct build_id *id, string_vector *paths)
{
    pthread_mutex_lock(&index->lock);
    if (!index->is_read)
        vector_each (directory, index->directories)
            add_tree(index, *directory);
    index->is_read = true;
    pthread_mutex_unlock(&index->lock);

    const uint32_t found = table_find(&index->builds, id->bytes, sizeof id->bytes);
    if (found != NO_ID)
        vector_append(paths, index->builds.items[found].paths.items, index->builds.items[found].paths.count);
}
