#include "binary/kernel/kernel.h"

#include <sys/utsname.h>

#include "base/arena.h"
#include "base/text.h"
#include "binary/find/directory_index.h"
#include "binary/kernel/kallsyms.h"
#include "io/file.h"

/* In order of preference. The kernel takes far longer to print its list than we take to read a copy. */
enum origin { GIVEN, PACKED, CACHED, RUNNING, ORIGIN_COUNT };

enum { SMALLEST_PAGE_BYTES = 4096 };

struct source {
    bool tried;
    struct kallsyms *list; /* NULL if it is missing or refused */
    uint64_t slide;
};

struct kernel {
    const struct search_options *search;
    struct kernel_identity identity;
    bool prepared;
    struct source sources[ORIGIN_COUNT];
    const struct source *core; /* the list that names the kernel proper */
    struct finding problem;    /* the first that was met */
    struct arena arena;
};

struct kernel *kernel_new(const struct search_options *search, const struct kernel_identity *identity)
{
    struct kernel *kernel = memory_new(1, sizeof *kernel);
    kernel->search = search;
    kernel->identity = *identity;
    return kernel;
}

void kernel_free(struct kernel *kernel)
{
    if (!kernel)
        return;
    for (enum origin origin = 0; origin < ORIGIN_COUNT; origin++)
        kallsyms_free(kernel->sources[origin].list);
    arena_free(&kernel->arena);
    free(kernel);
}

static bool refuse(struct kernel *kernel, const char *path, const char *reason)
{
    if (!kernel->problem.code)
        kernel->problem =
            (struct finding){.code = FINDING_KALLSYMS_REFUSED, .subject = path, .detail = reason};
    return false;
}

/* ---- kallsyms ---- */

static const char *list_in_cache(struct kernel *kernel, const char *parent, const char *name)
{
    const struct build_id_text id = build_id_format(&kernel->identity.build_id);
    /* In old caches, the entry is the file itself. */
    const char *entry = arena_format(&kernel->arena, "%s%s/[kernel.kallsyms]/%s", parent, name, id.hex);
    const char *path = file_is_regular(entry) ? entry : arena_format(&kernel->arena, "%s/kallsyms", entry);
    return id.hex[0] && file_is_regular(path) ? path : NULL;
}

static const char *cached_list_path(struct kernel *kernel)
{
    const struct {
        const char *parent, *name;
    } caches[] = {
        {getenv("PERF_BUILDID_DIR"), ""}, {getenv("HOME"), "/.debug"}, {kernel->search->symfs, "/.debug"}};
    const char *path = NULL;
    for (size_t i = 0; !path && i < kernel->search->binary_dirs.count; i++)
        path = list_in_cache(kernel, kernel->search->binary_dirs.items[i], "");
    for (size_t i = 0; !path && i < COUNT_OF(caches); i++)
        path = caches[i].parent ? list_in_cache(kernel, caches[i].parent, caches[i].name) : NULL;
    return path;
}

/* Without a build id this is only likely, and the size of the kernel has to bear it out. */
static bool may_be_running(const struct kernel_identity *identity)
{
    if (identity->build_id.size) {
        const struct build_id running = running_kernel_build_id();
        return build_id_equal(&running, &identity->build_id);
    }
    struct utsname system;
    return !*identity->release || (uname(&system) == 0 && text_equal(system.release, identity->release));
}

static const char *list_path(struct kernel *kernel, enum origin origin, struct bytes *packed)
{
    if (origin == GIVEN)
        return kernel->search->kallsyms;
    if (kernel->search->kallsyms || !kernel->identity.reference_addr)
        return NULL;
    const char *name = NULL;
    if (origin == PACKED) {
        *packed =
            directory_index_kallsyms(kernel->search->directory_index, &kernel->identity.build_id, &name);
        return name;
    }
    if (origin == CACHED)
        return cached_list_path(kernel);
    return may_be_running(&kernel->identity) ? "/proc/kallsyms" : NULL;
}

static bool load_list(struct kernel *kernel, enum origin origin, const char *path, struct bytes packed)
{
    struct source *source = &kernel->sources[origin];
    source->list = packed.size ? kallsyms_parse(packed) : kallsyms_open(path);
    if (!source->list)
        return refuse(kernel, path, "cannot be read");
    if (kallsyms_is_zeroed(source->list))
        return refuse(kernel, path, "has only zeros for addresses (kernel.kptr_restrict hides them)");

    const struct kernel_landmarks landmarks = {
        .reference = kallsyms_address_of(source->list, kernel->identity.reference_symbol),
        .text_end = kallsyms_address_of(source->list, "_etext"),
        .data_end = kallsyms_address_of(source->list, "_edata"),
    };
    source->slide = kernel_slide(&kernel->identity, landmarks);
    if (!landmarks.reference)
        return refuse(kernel, path,
                      arena_format(&kernel->arena, "does not list %s", kernel->identity.reference_symbol));
    const enum kernel_fit fit = kernel_fit(&kernel->identity, landmarks);
    if (origin == RUNNING ? !kernel->identity.build_id.size && fit != KERNEL_FITS : fit == KERNEL_DIFFERS)
        return refuse(kernel, path, landmarks.text_end ? "is from another kernel" : "is cut short");

    const size_t bad_line = kallsyms_first_bad_line(source->list);
    if (bad_line)
        refuse(kernel, path, arena_format(&kernel->arena, "is damaged at line %zu", bad_line));
    return true;
}

/* NULL if that origin has no list of the recorded kernel. */
static const struct source *source_from(struct kernel *kernel, enum origin origin)
{
    struct source *source = &kernel->sources[origin];
    if (!source->tried) {
        source->tried = true;
        struct bytes packed = {0};
        const char *path = list_path(kernel, origin, &packed);
        if (path && !load_list(kernel, origin, path, packed)) {
            kallsyms_free(source->list);
            source->list = NULL;
        }
    }
    return source->list ? source : NULL;
}

void kernel_prepare(struct kernel *kernel)
{
    if (kernel->prepared)
        return;
    kernel->prepared = true;
    for (enum origin origin = 0; origin < ORIGIN_COUNT && !kernel->core; origin++)
        kernel->core = source_from(kernel, origin);
    if (kernel->core && !kallsyms_first_bad_line(kernel->core->list))
        kernel->problem = (struct finding){0};
    else if (!kernel->identity.reference_addr)
        refuse(kernel, "the recording", "does not say where the kernel lay (kernel.kptr_restrict hides it)");
    else
        refuse(kernel, "the recorded kernel", "is not the running one, and is not in perf's cache");
}

const char *kernel_symbol(struct kernel *kernel, uint64_t runtime_addr)
{
    kernel_prepare(kernel);
    return kernel->core ? kallsyms_function_at(kernel->core->list, runtime_addr - kernel->core->slide) : NULL;
}

struct finding kernel_problem(struct kernel *kernel)
{
    kernel_prepare(kernel);
    return kernel->problem;
}

/* ---- Modules ---- */

/* "snd_hda" for "/lib/modules/6.1.0/snd-hda.ko.xz" and for "[snd_hda]". The caller frees it. */
static char *module_list_name(const struct kernel_module *module)
{
    const char *base = path_base_name(module->path);
    base += *base == '[';
    char *name = string_copy(base, strcspn(base, ".]"));
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    return name;
}

/* Each load puts a module on pages of its own choosing, so no slide applies: a list either has the module's
 * first function on the first page of the map, or dates from another load. */
static const struct kallsyms *list_for_module(struct kernel *kernel, const struct kernel_module *module,
                                              const char *name)
{
    for (enum origin origin = 0; origin < ORIGIN_COUNT; origin++) {
        const struct source *source = source_from(kernel, origin);
        const uint64_t start = source ? kallsyms_module_start(source->list, name) : 0;
        if (start && start - module->runtime_start < SMALLEST_PAGE_BYTES)
            return source->list;
    }
    return NULL;
}

uint64_t kernel_module_place(struct kernel *kernel, const char *path)
{
    AUTO_FREE char *name = module_list_name(&(struct kernel_module){path});
    for (enum origin origin = GIVEN; origin <= PACKED; origin++) {
        const struct source *source = source_from(kernel, origin);
        if (source)
            return kallsyms_module_start(source->list, name) & -(uint64_t)SMALLEST_PAGE_BYTES;
    }
    return 0;
}

const char *kernel_module_symbol(struct kernel *kernel, const struct kernel_module *module,
                                 uint64_t runtime_addr)
{
    AUTO_FREE char *name = module_list_name(module);
    const struct kallsyms *list = list_for_module(kernel, module, name);
    return list && runtime_addr < module->runtime_end ? kallsyms_module_function_at(list, name, runtime_addr)
                                                      : NULL;
}

struct finding kernel_module_problem(struct kernel *kernel, const struct kernel_module *module)
{
    AUTO_FREE char *name = module_list_name(module);
    return (struct finding){.code = list_for_module(kernel, module, name) ? FINDING_NONE
                                                                          : FINDING_KERNEL_MODULE_UNLISTED};
}
