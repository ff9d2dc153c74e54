#include "resolve/machine/modules.h"

#include <unistd.h>

#include "base/text.h"
#include "io/file.h"

/* A warmed-up binary holds its debug sections in memory, and the first few are the ones that matter. */
enum { MOST_WARM_UPS = 24 };

/* While a recording is under way, a file that is closed may be gone when it is next needed. */
enum { MOST_OPEN = 1024, MOST_OPEN_WHILE_RECORDING = 12000 };

static enum module_kind module_kind_of(enum source_kind kind, const char *path)
{
    if (kind == SOURCE_KERNEL || kind == SOURCE_KERNEL_MODULE || kind == SOURCE_KERNEL_GENERATED)
        return MODULE_KERNEL;

    return kind == SOURCE_PERF_MAP || kind == SOURCE_TIMED_LINES || kind == SOURCE_JITDUMP ||
                   kind == SOURCE_RECORDED_JIT || jitdump_is_injected_path(path)
               ? MODULE_JIT
               : MODULE_USER;
}

module_id modules_intern(struct modules *modules, enum source_kind kind, struct wanted_file file,
                         uint32_t variant, struct mapping mapping)
{
    struct profile *profile = modules->profile;
    AUTO_FREE char *member_path =
        file.member.name ? string_format("%s!/%s", file.path, file.member.name) : NULL;
    const struct module module = {
        .path = profile_string(profile, member_path ? member_path : file.path),
        .build_id = profile_string(profile, build_id_format(&file.build_id).hex),
        .variant = variant,
        .kind = module_kind_of(kind, file.path),
    };
    const module_id id = profile_module(profile, module);
    if (id == modules->sources.count) {
        file.path = arena_string(&modules->arena, file.path);
        file.options = modules->search;
        struct module_source *source = memory_new(1, sizeof *source);
        *source = (struct module_source){
            kind, file, mapping,
            .is_c_library = kind == SOURCE_ELF && text_starts_with(path_base_name(file.path), "libc.so"),
            .modules = modules};
        pthread_mutex_init(&source->lock, NULL);
        vector_push(&modules->sources, source);
    }
    return id;
}

void modules_init(struct modules *modules)
{
    pthread_mutex_init(&modules->lock, NULL);
    modules_nameless(modules, "");
}

void modules_free(struct modules *modules)
{
    task_cancel(modules->workers, &modules->kernel_warm_up);
    modules_close_binaries(modules);
    kernel_free(modules->kernel);
    binary_free(modules->vmlinux.binary);
    arena_free(&modules->arena);
    vector_each (source, &modules->sources) {
        jitdump_free((*source)->jitdump);
        perf_map_free((*source)->perf_map);
        free((*source)->jit_file.path);
        vector_free(&(*source)->rivals);
        free(*source);
    }
    vector_free(&modules->sources);
    vector_each (zip, &modules->zips)
        vector_free(&zip->members);
    table_free(&modules->zips);
    vector_each (fd, &modules->held_files)
        close(*fd);
    vector_free(&modules->held_files);
    table_free(&modules->inodes);
    timed_lines_free(&modules->timed_lines);
    vector_free(&modules->warming);
}

module_id modules_nameless(struct modules *modules, const char *name)
{
    return modules_intern(modules, SOURCE_NONE, (struct wanted_file){name}, 0, (struct mapping){0});
}

/* perf lists the kernel under the path of its vmlinux if it had one. */
static struct build_id recorded_kernel_id(const struct recording *recording)
{
    const struct recorded_binary *binary;
    for (size_t i = 0; (binary = recording_binary(recording, i)); i++)
        if (binary->is_kernel && (text_equal(binary->path, KERNEL_PATH) ||
                                  (binary->path[0] != '[' && !strstr(binary->path, ".ko"))))
            return binary->build_id;
    return (struct build_id){0};
}

struct kernel_identity modules_recorded_kernel(struct modules *modules, const char *path)
{
    const char *reference = path + strlen(KERNEL_PATH);
    return (struct kernel_identity){
        .build_id = recorded_kernel_id(modules->recording),
        .release = recording_info(modules->recording)->kernel_release,
        .reference_symbol = arena_string(&modules->arena, *reference ? reference : "_text"),
    };
}

module_id modules_add_kernel(struct modules *modules, struct kernel_identity identity, struct mapping mapping)
{
    if (!modules->kernel) {
        modules->kernel_identity = identity;
        modules->kernel = kernel_new(modules->search, &identity);
        modules->kernel_id =
            modules_intern(modules, SOURCE_KERNEL,
                           (struct wanted_file){KERNEL_PATH, .build_id = identity.build_id}, 0, mapping);
    }
    return modules->kernel_id;
}

module_id modules_kernel(struct modules *modules)
{
    return modules->kernel ? modules->kernel_id
                           : modules_add_kernel(modules, modules_recorded_kernel(modules, KERNEL_PATH),
                                                (struct mapping){0});
}

static struct binary *share(struct modules *modules, struct binary *own)
{
    const struct known_binary key = {binary_likeness(own), own};
    struct binary *like = own;
    if (key.likeness.build_id.size) {
        pthread_mutex_lock(&modules->lock);
        const uint32_t at = table_intern(&modules->binaries, &key, sizeof key.likeness);
        struct binary **known = &modules->binaries.items[at].binary;
        like = *known = *known ? *known : own;
        pthread_mutex_unlock(&modules->lock);
    }
    if (like != own)
        binary_close(own);
    modules->open_binaries += like == own;
    return like;
}

static struct binary *open_binary(struct module_source *source)
{
    pthread_mutex_lock(&source->lock);
    if (!source->like) {
        source->binary = binary_new(source->file);
        source->like = share(source->modules, source->binary);
    }
    pthread_mutex_unlock(&source->lock);
    return source->like;
}

struct binary *modules_binary(struct modules *modules, module_id module)
{
    struct module_source *source = modules->sources.items[module];
    struct binary *like = atomic_load_explicit(&source->like, memory_order_acquire);
    return like || source->kind != SOURCE_ELF ? like : open_binary(source);
}

bool modules_have_too_many_open(const struct modules *modules)
{
    return modules->open_binaries > (modules->search->copy_budget ? MOST_OPEN_WHILE_RECORDING : MOST_OPEN);
}

static void close_binary(struct module_source *source)
{
    binary_free(source->binary);
    source->like = source->binary = NULL;
}

static void stop_warm_ups(struct modules *modules)
{
    vector_each (module, &modules->warming)
        task_cancel(modules->workers, &modules_source(modules, *module)->warm_up);
}

void modules_close_binaries(struct modules *modules)
{
    stop_warm_ups(modules);
    vector_each (source, &modules->sources)
        close_binary(*source);
    table_free(&modules->binaries);
    modules->open_binaries = 0;
}

void modules_close_stale(struct modules *modules)
{
    bool any = false;
    vector_each (source, &modules->sources)
        any |= (*source)->is_stale;
    if (!any)
        return;
    stop_warm_ups(modules);
    AUTO(table_cleanup) TABLE(struct binary *) stale = {0};
    vector_each (source, &modules->sources)
        if ((*source)->is_stale && (*source)->binary)
            table_intern(&stale, &(*source)->binary, sizeof(struct binary *));
    vector_each (known, &modules->binaries)
        if (table_find(&stale, &known->binary, sizeof known->binary) != NO_ID)
            known->binary = NULL;
    for (size_t i = 0; stale.count && i < modules->sources.count; i++) {
        struct module_source *source = modules->sources.items[i];
        const struct binary *like = source->like;
        if (source->is_stale || table_find(&stale, &like, sizeof like) != NO_ID)
            close_binary(source);
    }
}

static void warm_up_binary(void *argument)
{
    struct module_source *source = argument;
    binary_prepare(open_binary(source), source->modules->detail, source->modules->workers);
}

static void warm_up_kernel(void *argument)
{
    struct modules *modules = argument;
    modules->vmlinux = vmlinux_find(modules->search, &modules->kernel_identity);
    if (!modules->vmlinux.binary && !modules->search->vmlinux)
        kernel_prepare(modules->kernel);
}

location_id modules_locate(struct modules *modules, module_id module, uint64_t offset,
                           enum location_kind kind)
{
    struct module_source *source = modules->sources.items[module];
    if (!source->was_hit && source->kind == SOURCE_KERNEL) {
        task_start(modules->workers, &modules->kernel_warm_up, warm_up_kernel, modules);
    } else if (!source->was_hit && source->kind == SOURCE_ELF && modules->warming.count < MOST_WARM_UPS) {
        vector_push(&modules->warming, module);
        task_start(modules->workers, &source->warm_up, warm_up_binary, source);
    }
    source->was_hit = true;
    return profile_location(modules->profile, module, offset, kind);
}
