#include "binary/find/plain_file.h"

#include "io/file.h"

PRINTF_LIKE(2) static void try_path(char **found, const char *format, ...)
{
    if (*found)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *path = string_vformat(format, arguments);
    va_end(arguments);
    if (file_is_regular(path))
        *found = path;
    else
        free(path);
}

static struct plain_file find(const char *path, const char *live_root, const char *live_path,
                              const struct search_options *options)
{
    char *found = NULL;
    vector_each (directory, &options->binary_dirs)
        try_path(&found, "%s/%s", *directory, path_base_name(path));
    if (options->symfs)
        try_path(&found, "%s%s", options->symfs, path);
    if (found || options->is_for_archive)
        return (struct plain_file){found, true};
    try_path(&found, "%s%s", live_root, live_path);
    try_path(&found, "%s", path);
    return (struct plain_file){found, false};
}

struct plain_file plain_file_find(const char *path, const struct recorded_process *process,
                                  const struct search_options *options)
{
    struct live_process live;
    return find(path, live_process_find(process, options, &live) ? live.root : "", path, options);
}

struct plain_file plain_file_find_perf_map(const struct recorded_process *process,
                                           const struct search_options *options)
{
    struct live_process live;
    if (!live_process_find(process, options, &live))
        live = (struct live_process){.inner_pid = process->pid};
    AUTO_FREE char *outer = string_format(PERF_MAP_PATH, process->pid),
                   *inner = string_format(PERF_MAP_PATH, live.inner_pid);
    return find(outer, live.root, inner, options);
}
