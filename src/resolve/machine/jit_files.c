#include "resolve/machine/jit_files.h"

#include "base/text.h"
#include "io/code_journal.h"
#include "io/file.h"
#include "resolve/machine/wall_clock.h"

enum { MOST_HELD_FILES = 256 };

module_id jit_files_perf_map_of(struct modules *modules, const struct address_space *space, int32_t pid,
                                struct mapping mapping)
{
    AUTO_FREE char *path = string_format(PERF_MAP_PATH, pid);
    const size_t known = modules->sources.count;
    const module_id module =
        modules_intern(modules, SOURCE_PERF_MAP,
                       (struct wanted_file){path, .mappers = {{process_of_space(space, pid)}}}, 0, mapping);
    /* Of the processes that have had this pid, the map is the last one's at best. */
    struct module_source *source = modules_source(modules, module);
    source->started_ns = MAX(source->started_ns, space->started_ns);
    source->program = space->program;
    if (module >= known)
        code_journal_append(modules->search->code_journal_fd, (struct journal_entry){.pid = pid}, "");
    return module;
}

static struct plain_file find_file(const struct modules *modules, const struct module_source *source)
{
    const struct recorded_process *process = &source->file.mappers[0].process;
    return source->kind == SOURCE_PERF_MAP && process->pid
               ? plain_file_find_perf_map(process, modules->search)
               : plain_file_find(source->file.path, process, modules->search);
}

void jit_files_hold(struct modules *modules, module_id module)
{
    struct module_source *source = modules_source(modules, module);
    /* A runtime may make its file late, and may map memory very often. So it is sought ever more rarely. */
    const uint32_t tries = ++source->jit_file_tries;
    if (!modules->search->copy_budget || source->jit_file_is_held || tries & (tries - 1) ||
        modules->held_files.count == MOST_HELD_FILES)
        return;
    AUTO_FREE char *path = find_file(modules, source).path;
    const int fd = path && text_starts_with(path, "/proc/") ? file_open_regular(path) : -1;
    if (fd < 0)
        return;
    vector_push(&modules->held_files, fd);
    free(source->jit_file.path);
    source->jit_file = (struct plain_file){string_format("/proc/self/fd/%d", fd)};
    source->jit_file_was_sought = source->jit_file_is_held = true;
    source->jit_file_was_read = source->jitdump || source->perf_map;
}

bool jit_files_exist(struct modules *modules, module_id module)
{
    struct module_source *source = modules_source(modules, module);
    if (!source->jit_file_was_sought)
        source->jit_file = find_file(modules, source);
    source->jit_file_was_sought = true;
    return source->jit_file.path;
}

static struct module_source *read_once(struct modules *modules, module_id module)
{
    struct module_source *source = modules_source(modules, module);
    if (source->jit_file_was_read)
        return source;
    const bool exists = jit_files_exist(modules, module);
    if (exists && source->kind == SOURCE_JITDUMP)
        source->jitdump = jitdump_open(source->jit_file.path);
    else if (exists)
        source->perf_map = perf_map_open(source->jit_file.path);
    source->jit_file_was_read = true;
    return source;
}

struct jitdump *jit_files_dump(struct modules *modules, module_id module)
{
    return read_once(modules, module)->jitdump;
}

struct perf_map *jit_files_map(struct modules *modules, module_id module)
{
    return read_once(modules, module)->perf_map;
}

void jit_files_refresh_map(struct modules *modules, module_id module)
{
    struct module_source *source = modules_source(modules, module);
    if (!source->jit_file.path)
        source->jit_file_was_sought = false;
    if (!source->jit_file.path || modules->search->copy_budget) {
        perf_map_free(source->perf_map);
        source->perf_map = NULL;
        source->jit_file_was_read = false;
    }
}

bool jit_files_predate_samples(const struct modules *modules, module_id module)
{
    struct stat status;
    return modules->first_sample_ns && !modules->search->other_host &&
           stat(modules_source(modules, module)->jit_file.path, &status) == 0 &&
           file_time_ns(status.st_mtim) < wall_clock_earliest(modules, modules->first_sample_ns);
}

/* The earliest that the process can have started, since 1970; 0 if nothing tells. */
static int64_t earliest_start_ns(const struct modules *modules, const struct module_source *source)
{
    struct live_process live;
    if (source->started_ns)
        return wall_clock_earliest(modules, source->started_ns);
    if (live_process_find(&source->file.mappers[0].process, modules->search, &live))
        return live.started_ns - WALL_CLOCK_SLACK_NS;
    return wall_clock_earliest(modules, 0);
}

enum finding_code jit_files_doubt(struct modules *modules, module_id module)
{
    const struct module_source *source = modules_source(modules, module);
    struct stat status;
    if (source->jit_file.is_given || stat(source->jit_file.path, &status) != 0)
        return FINDING_NONE;
    if (modules->search->other_host)
        return FINDING_FILE_FROM_OTHER_HOST;
    return file_time_ns(status.st_mtim) < earliest_start_ns(modules, source) ? FINDING_PERF_MAP_STALE
                                                                             : FINDING_NONE;
}
