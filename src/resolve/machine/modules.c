#include "resolve/machine/modules.h"

#include "base/file.h"
#include "base/text.h"

/* A warmed-up binary holds its debug sections in memory, and the first few are the ones that matter. */
enum { MOST_WARM_UPS = 24 };

static enum module_kind module_kind_of(enum source_kind kind, const char *path)
{
    if (kind == SOURCE_KERNEL || kind == SOURCE_KERNEL_MODULE || kind == SOURCE_KERNEL_GENERATED)
        return MODULE_KERNEL;

    return kind == SOURCE_PERF_MAP || kind == SOURCE_JITDUMP || kind == SOURCE_RECORDED_JIT ||
                   jitdump_is_injected_path(path)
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
            .detail = modules->detail};
        vector_push(&modules->sources, source);
    }
    return id;
}

void modules_init(struct modules *modules)
{
    modules_nameless(modules, "");
}

void modules_free(struct modules *modules)
{
    task_cancel(modules->workers, &modules->kernel_warm_up);
    vector_each (source, &modules->sources)
        task_cancel(modules->workers, &(*source)->warm_up);
    kernel_free(modules->kernel);
    binary_free(modules->vmlinux.binary);
    arena_free(&modules->arena);
    vector_each (source, &modules->sources) {
        binary_free((*source)->binary);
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
    table_free(&modules->inodes);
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

struct binary *modules_binary(struct modules *modules, module_id module)
{
    struct module_source *source = modules->sources.items[module];
    if (source->kind == SOURCE_ELF && !source->binary)
        source->binary = binary_new(source->file);
    return source->binary;
}

static void warm_up_binary(void *argument)
{
    struct module_source *source = argument;
    binary_prepare(source->binary, source->detail);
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
    if (!source->was_hit) {
        source->was_hit = true;
        if (source->kind == SOURCE_KERNEL)
            task_start(modules->workers, &modules->kernel_warm_up, warm_up_kernel, modules);
        else if (modules_binary(modules, module) && modules->warm_ups++ < MOST_WARM_UPS)
            task_start(modules->workers, &source->warm_up, warm_up_binary, source);
    }
    return profile_location(modules->profile, module, offset, kind);
}

void modules_reopen(struct modules *modules, module_id module)
{
    struct module_source *source = modules->sources.items[module];
    task_cancel(modules->workers, &source->warm_up);
    binary_free(source->binary);
    source->binary = NULL;
}
