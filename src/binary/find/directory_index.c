#include "binary/find/directory_index.h"

#include <errno.h>
#include <fts.h>
#include <pthread.h>

#include "base/arena.h"
#include "base/table.h"
#include "base/text.h"
#include "binary/find/tarball.h"
#include "io/file.h"
#include "io/file_identity.h"

struct indexed_file {
    const char *path;
    struct bytes unpacked; /* if it is in a tarball */
};

struct file_key {
    uint64_t inode; /* or the id */
    uint8_t id[BUILD_ID_MAX_SIZE];
};

struct like_files {
    struct file_key key;
    VECTOR(struct indexed_file) files;
};

#define FILE_KEY_BYTES KEY_THROUGH(struct file_key, id)

struct directory_index {
    string_vector directories;
    VECTOR(struct tarball) tarballs;
    pthread_mutex_t lock;
    bool is_read;
    TABLE(struct like_files) groups;
    struct arena arena;
};

struct directory_index *directory_index_new(const string_vector *places, struct error *error)
{
    struct directory_index *index = memory_new(1, sizeof *index);
    pthread_mutex_init(&index->lock, NULL);
    vector_each (place, places) {
        if (!file_is_regular(*place)) {
            vector_push(&index->directories, *place);
            continue;
        }
        vector_push(&index->tarballs, (struct tarball){0});
        if (!tarball_unpack(vector_last(&index->tarballs), *place, error)) {
            error_prefix(error, arena_format(&index->arena, "--binary-dir %s", *place));
            directory_index_free(index);
            return NULL;
        }
    }
    return index;
}

void directory_index_free(struct directory_index *index)
{
    if (!index)
        return;
    vector_each (group, &index->groups)
        vector_free(&group->files);
    vector_each (tarball, &index->tarballs)
        tarball_free(tarball);
    table_free(&index->groups);
    vector_free(&index->tarballs);
    vector_free(&index->directories);
    arena_free(&index->arena);
    pthread_mutex_destroy(&index->lock);
    free(index);
}

static struct file_key key_of_build(const struct build_id *id)
{
    struct file_key key = {0};
    memcpy(key.id, id->bytes, sizeof key.id);
    return key;
}

static struct elf_file *open_indexed(struct indexed_file file)
{
    return file.unpacked.size ? elf_file_copy_of(file.unpacked, file.path) : elf_file_open(file.path);
}

static void add_under(struct directory_index *index, struct file_key key, struct indexed_file file)
{
    const uint32_t id = table_intern(&index->groups, &(struct like_files){key}, FILE_KEY_BYTES);
    vector_push(&index->groups.items[id].files, file);
}

static void add_file(struct directory_index *index, struct indexed_file indexed)
{
    struct elf_file *file = open_indexed(indexed);
    if (!file)
        return;
    indexed.path = arena_string(&index->arena, indexed.path);
    if (file->build_id.size)
        add_under(index, key_of_build(&file->build_id), indexed);
    if (file->status.st_ino)
        add_under(index, (struct file_key){file_inode_number(file->status.st_ino)}, indexed);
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
    shortage_check();
    if (!tree)
        return;
    for (const FTSENT *entry; (entry = fts_read(tree));) {
        errno = entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR ? entry->fts_errno : errno;
        shortage_check();
        if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL)
            add_file(index, (struct indexed_file){entry->fts_path});
    }
    shortage_check();
    fts_close(tree);
}

static void read_once(struct directory_index *index)
{
    pthread_mutex_lock(&index->lock);
    if (!index->is_read) {
        vector_each (directory, &index->directories)
            add_tree(index, *directory);
        vector_each (tarball, &index->tarballs)
            vector_each (member, &tarball->members)
                add_file(index, (struct indexed_file){member->name, tarball_bytes(tarball, member)});
    }
    index->is_read = true;
    pthread_mutex_unlock(&index->lock);
}

static struct elf_file *open_ranked(struct directory_index *index, struct file_key key, size_t rank)
{
    if (!index)
        return NULL;
    read_once(index);
    const uint32_t id = table_find(&index->groups, &key, FILE_KEY_BYTES);
    return id != NO_ID && rank < index->groups.items[id].files.count
               ? open_indexed(index->groups.items[id].files.items[rank])
               : NULL;
}

struct elf_file *directory_index_open_build(struct directory_index *index, const struct build_id *id,
                                            size_t rank)
{
    return open_ranked(index, key_of_build(id), rank);
}

struct elf_file *directory_index_open_inode(struct directory_index *index, uint64_t inode, size_t rank)
{
    return open_ranked(index, (struct file_key){file_inode_number(inode)}, rank);
}

struct bytes directory_index_kallsyms(const struct directory_index *index, const struct build_id *id,
                                      const char **name)
{
    AUTO_FREE char *ending = string_format("[kernel.kallsyms]/%s/kallsyms", build_id_format(id).hex);
    for (size_t i = 0; index && i < index->tarballs.count; i++) {
        vector_each (member, &index->tarballs.items[i].members) {
            if (text_ends_with(member->name, ending)) {
                *name = member->name;
                return tarball_bytes(&index->tarballs.items[i], member);
            }
        }
    }
    return (struct bytes){0};
}
