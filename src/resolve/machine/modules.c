#include "resolve/machine/modules.h"

#include "base/file.h"
#include "base/text.h"

#define KERNEL_PATH "[kernel.kallsyms]"

/* A warmed-up binary holds its debug sections in memory, and the first few are the ones that matter. */
enum { MOST_WARM_UPS = 24 };

static enum module_kind module_kind_of(enum source_kind kind)
{
    if (kind == SOURCE_PERF_MAP || kind == SOURCE_JITDUMP)
        return MODULE_JIT;
    return kind == SOURCE_NONE || kind == SOURCE_ELF ? MODULE_USER : MODULE_KERNEL;
}

static module_id intern(struct modules *modules, enum source_kind kind, const char *path,
                        struct build_id build_id, struct mapping mapping)
{
    struct profile *profile = modules->profile;
    const struct module module = {
        .path = profile_string(profile, path),
        .build_id = profile_string(profile, build_id_format(&build_id).hex),
        .kind = module_kind_of(kind),
    };
    const module_id id = profile_module(profile, module);
    if (id == modules->sources.count) {
        struct module_source *source = memory_new(1, sizeof *source);
        *source = (struct module_source){kind,
                                         string_format("%s", path),
                                         build_id,
                                         mapping,
                                         .is_c_library = kind == SOURCE_ELF &&
                                                         text_starts_with(path_base_name(path), "libc.so"),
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
        free((*source)->path);
        free(*source);
    }
    vector_free(&modules->sources);
}

module_id modules_nameless(struct modules *modules, const char *name)
{
    return intern(modules, SOURCE_NONE, name, (struct build_id){0}, (struct mapping){0});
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

static module_id add_kernel(struct modules *modules, const struct mmap_record *map, struct mapping mapping)
{
    if (modules->kernel)
        return modules->kernel_id;
    const char *reference = map->path + strlen(KERNEL_PATH);
    const struct kernel_identity identity = {
        .build_id = map->build_id.size ? map->build_id : recorded_kernel_id(modules->recording),
        .release = recording_info(modules->recording)->kernel_release,
        .reference_symbol = arena_string(&modules->arena, *reference ? reference : "_text"),
        .reference_addr = map->file_offset,
        .map_size = map->size,
    };
    modules->kernel_identity = identity;
    modules->kernel = kernel_new(modules->search, &identity);
    return modules->kernel_id = intern(modules, SOURCE_KERNEL, KERNEL_PATH, identity.build_id, mapping);
}

module_id modules_kernel(struct modules *modules)
{
    return add_kernel(modules, &(struct mmap_record){.path = KERNEL_PATH}, (struct mapping){0});
}

/* Executable memory with no file behind it, under the names that the kernel gives it. */
static bool is_anonymous(const char *path)
{
    static const char *const prefixes[] = {"//anon",  "/dev/zero", "/anon_hugepage", "/SYSV",
                                           "/memfd:", "[anon",     "[heap]",         "[stack"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(path, prefixes[i]))
            return true;
    return !*path;
}

static struct mapping mapping_over(uint64_t start, uint64_t size, uint64_t file_offset)
{
    return (struct mapping){start, size > UINT64_MAX - start ? UINT64_MAX : start + size, file_offset};
}

static struct mapping map_generated_code(struct modules *modules, const struct ksymbol_record *symbol)
{
    struct mapping mapping = mapping_over(symbol->start, symbol->size, 0);
    if (!symbol->is_removed)
        mapping.module =
            intern(modules, SOURCE_KERNEL_GENERATED, symbol->name, (struct build_id){0}, mapping);
    return mapping;
}

/* A 64-bit kernel gives 32-bit processes another vdso under the same name. perf lists it as "[vdso32]". */
static const char *mapped_path(const struct modules *modules, const struct mmap_record *map)
{
    const bool is_narrow_vdso = map->start <= UINT32_MAX && text_equal(map->path, "[vdso]") &&
                                strstr(recording_info(modules->recording)->arch, "64");
    return is_narrow_vdso ? "[vdso32]" : map->path;
}

struct mapping modules_map(struct modules *modules, const struct record *record)
{
    if (record->type == RECORD_KSYMBOL)
        return map_generated_code(modules, &record->ksymbol);
    const struct mmap_record *map = &record->mmap;
    const bool in_kernel = record->mode == CPU_MODE_KERNEL;
    struct mapping mapping = mapping_over(map->start, map->size, map->file_offset);
    if (!in_kernel && !map->is_executable)
        return mapping;

    const char *file = mapped_path(modules, map);
    const struct build_id id =
        map->build_id.size ? map->build_id : recording_build_id(modules->recording, file);
    if (in_kernel && text_starts_with(map->path, KERNEL_PATH)) {
        mapping.file_offset = map->start;
        mapping.module = add_kernel(modules, map, mapping);
    } else if (in_kernel && (map->path[0] == '/' || map->path[0] == '[')) {
        mapping.file_offset = 0;
        mapping.module = intern(modules, SOURCE_KERNEL_MODULE, map->path, id, mapping);
    } else if (in_kernel) {
        /* An entry trampoline: part of the kernel, mapped a second time. Its offset is the first address. */
        mapping.module = modules_kernel(modules);
    } else if (is_anonymous(map->path) && !id.size) {
        AUTO_FREE char *path = string_format("/tmp/perf-%d.map", record->pid);
        mapping.file_offset = map->start;
        mapping.module = intern(modules, SOURCE_PERF_MAP, path, id, mapping);
    } else {
        mapping.module =
            intern(modules, jitdump_is_path(file) ? SOURCE_JITDUMP : SOURCE_ELF, file, id, mapping);
        int32_t *first_pid = &modules->sources.items[mapping.module]->first_pid;
        *first_pid = *first_pid ? *first_pid : record->pid;
    }
    return mapping;
}

struct binary *modules_binary(struct modules *modules, module_id module)
{
    struct module_source *source = modules->sources.items[module];
    if (source->kind == SOURCE_ELF && !source->binary)
        source->binary = binary_new(source->path, source->build_id, modules->search);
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

char *modules_find_jit_file(const struct modules *modules, module_id module)
{
    const struct search_options *search = modules->search;
    const char *recorded = modules->sources.items[module]->path;
    for (size_t i = 0; i < search->binary_dirs.count + 2; i++) {
        const bool in_directory = i < search->binary_dirs.count;
        const char *root = i == search->binary_dirs.count && search->symfs ? search->symfs : "";
        char *path = in_directory
                         ? string_format("%s/%s", search->binary_dirs.items[i], path_base_name(recorded))
                         : string_format("%s%s", root, recorded);
        if (file_is_regular(path))
            return path;
        free(path);
    }
    return NULL;
}

struct jitdump *modules_jitdump(struct modules *modules, module_id module)
{
    struct module_source *source = modules->sources.items[module];
    if (!source->jitdump_was_sought) {
        AUTO_FREE char *path = modules_find_jit_file(modules, module);
        source->jitdump = path ? jitdump_open(path) : NULL;
        source->jitdump_was_sought = true;
    }
    return source->jitdump;
}
