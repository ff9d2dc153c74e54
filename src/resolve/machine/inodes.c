#include "resolve/machine/inodes.h"

#include "binary/find/by_name.h"
#include "io/file.h"
#include "resolve/machine/wall_clock.h"

static struct known_inode *know(struct modules *modules, module_id first, uint64_t inode, uint32_t generation)
{
    const struct known_inode key = {file_inode_number(inode), generation, first, NO_MODULE};
    const uint32_t id = table_intern(&modules->inodes, &key, KEY_THROUGH(struct known_inode, first_at_path));
    return &modules->inodes.items[id];
}

static module_id add_rival(struct modules *modules, module_id first, struct wanted_file file,
                           struct mapping mapping)
{
    id_vector *rivals = &modules_source(modules, first)->rivals;
    file.has_rivals = true;
    const module_id module = modules_intern(modules, SOURCE_ELF, file, (uint32_t)rivals->count + 1, mapping);
    vector_push(rivals, module);
    return module;
}

/* The maps that perf lists of a process that was already running have no generations, and so fit any. */
module_id inodes_module(struct modules *modules, struct wanted_file file, struct mapping mapping)
{
    const size_t known = modules->sources.count;
    const module_id first = modules_intern(modules, SOURCE_ELF, file, 0, mapping);
    const struct file_identity identity = file.identity;
    if (!identity.inode)
        return first;
    module_id module = know(modules, first, identity.inode, identity.generation)->module;
    if (module)
        return module;
    const module_id earlier = know(modules, first, identity.inode, 0)->module;
    if (earlier && !modules_source(modules, earlier)->file.identity.generation)
        module = earlier;
    else if (first == known || !modules_source(modules, first)->file.identity.inode)
        module = first;
    else
        module = add_rival(modules, first, file, mapping);
    struct module_source *source = modules_source(modules, module);
    pthread_mutex_lock(&source->lock);
    source->file.identity = identity;
    pthread_mutex_unlock(&source->lock);
    know(modules, first, identity.inode, 0)->module = earlier ? earlier : module;
    return know(modules, first, identity.inode, identity.generation)->module = module;
}

static void settle(struct modules *modules, module_id module, bool owns_id)
{
    struct module_source *source = modules_source(modules, module);
    struct wanted_file *file = &source->file;
    pthread_mutex_lock(&source->lock);
    /* A file that was opened while it ran may be gone by now. */
    const bool is_proven =
        modules->search->copy_budget && source->binary && binary_identify(source->binary).is_recorded_inode;
    source->is_stale = !is_proven && (!file->has_rivals || (!owns_id && file->build_id.size));
    file->has_rivals = true;
    file->id_origin = owns_id || !file->build_id.size ? file->id_origin : ID_OF_RIVAL;
    pthread_mutex_unlock(&source->lock);
}

/* cp over a program keeps its inode, so only the times show that two builds may have run from it. */
static void notice_rewriting(const struct modules *modules, struct module_source *source)
{
    struct stat status;
    if (source->kind != SOURCE_ELF || !source->first_mapped_ns || source->file.id_origin != ID_FROM_PATH ||
        !modules->search->same_host || stat(source->file.path, &status) != 0)
        return;
    const int64_t modified_ns = file_time_ns(status.st_mtim);
    if (modified_ns > modules->search->recording_modified_ns ||
        modified_ns <= wall_clock_latest(modules, source->first_mapped_ns) ||
        !wanted_file_is_in_place(&source->file))
        return;
    pthread_mutex_lock(&source->lock);
    source->is_stale = source->file.was_rewritten = true;
    pthread_mutex_unlock(&source->lock);
}

/* The id is of the one that is still at the path, or failing that, of the last to come. */
void inodes_settle(struct modules *modules)
{
    for (module_id first = 0; first < modules->sources.count; first++) {
        const struct module_source *source = modules_source(modules, first);
        if (!source->rivals.count)
            continue;
        module_id owner = wanted_file_is_in_place(&source->file) ? first : *vector_last(&source->rivals);
        vector_each (rival, &source->rivals)
            owner = wanted_file_is_in_place(&modules_source(modules, *rival)->file) ? *rival : owner;
        settle(modules, first, owner == first);
        vector_each (rival, &source->rivals)
            settle(modules, *rival, owner == *rival);
    }
    vector_each (source, &modules->sources)
        notice_rewriting(modules, *source);
    modules_close_stale(modules);
}
