#include "resolve/machine/maps.h"

#include "base/text.h"
#include "io/file.h"
#include "resolve/machine/inodes.h"
#include "resolve/machine/jit_files.h"
#include "resolve/machine/moved_text.h"

static struct mapping mapping_over(uint64_t start, uint64_t size, uint64_t file_offset)
{
    return (struct mapping){start, size > UINT64_MAX - start ? UINT64_MAX : start + size, file_offset};
}

/* ---- The kernel ---- */

static struct mapping map_generated_code(struct modules *modules, const struct ksymbol_record *symbol)
{
    struct mapping mapping = mapping_over(symbol->start, symbol->size, 0);
    if (!symbol->is_removed)
        mapping.module =
            modules_intern(modules, SOURCE_KERNEL_GENERATED, (struct wanted_file){symbol->name}, 0, mapping);
    return mapping;
}

static struct mapping map_kernel_code(struct modules *modules, const struct mmap_record *map)
{
    struct mapping mapping = mapping_over(map->start, map->size, map->file_offset);
    if (text_starts_with(map->path, KERNEL_PATH)) {
        struct kernel_identity identity = modules_recorded_kernel(modules, map->path);
        identity.build_id = map->build_id.size ? map->build_id : identity.build_id;
        /* perf inject -B leaves out the symbol and its address. The map still begins there. */
        const bool lacks_reference =
            !map->file_offset && map->build_id.size && text_equal(map->path, KERNEL_PATH);
        identity.reference_addr = lacks_reference ? map->start : map->file_offset;
        identity.map_size = map->size;
        mapping.file_offset = map->start;
        mapping.module = modules_add_kernel(modules, identity, mapping);
    } else if (map->path[0] == '/' || map->path[0] == '[') {
        const struct build_id id =
            map->build_id.size ? map->build_id : recording_build_id(modules->recording, map->path);
        mapping.file_offset = 0;
        mapping.module = modules_intern(modules, SOURCE_KERNEL_MODULE,
                                        (struct wanted_file){map->path, .build_id = id}, 0, mapping);
    } else {
        /* An entry trampoline: part of the kernel, mapped a second time. Its offset is the first address. */
        mapping.module = modules_kernel(modules);
    }
    return mapping;
}

void maps_apply_to_kernel(struct modules *modules, struct address_space *space, const struct record *record)
{
    address_space_map(space, record->type == RECORD_KSYMBOL ? map_generated_code(modules, &record->ksymbol)
                                                            : map_kernel_code(modules, &record->mmap));
}

/* ---- Processes ---- */

/* Executable memory with no file behind it, under the names that the kernel and libhugetlbfs give it. */
static bool is_anonymous(const char *path)
{
    return !*path || text_starts_with(path_base_name(path), "libhugetlbfs.tmp.") ||
           text_starts_with_any(path, TEXTS("//anon", "/dev/zero", "/anon_hugepage", "/SYSV",
                                            "/memfd:", "[anon", "[heap]", "[stack"));
}

static struct wanted_file describe_file(const struct modules *modules, const struct address_space *space,
                                        const struct record *record, struct mapping mapping)
{
    const struct mmap_record *map = &record->mmap;
    /* A 64-bit kernel gives 32-bit processes another vdso under the same name. perf lists it as "[vdso32]".
     */
    const bool is_narrow_vdso = map->start <= UINT32_MAX && text_equal(map->path, "[vdso]") &&
                                strstr(recording_info(modules->recording)->arch, "64");
    const char *path = is_narrow_vdso ? "[vdso32]" : map->path;
    /* perf inject writes its files after they "ran", and makes up their generations. */
    const bool is_injected = jitdump_is_injected_path(path);
    struct file_identity identity = is_injected ? (struct file_identity){0} : map->file;
    /* In the maps that perf itself lists, old versions leave the generation unset. */
    identity.generation = record->time_ns ? identity.generation : 0;
    return (struct wanted_file){
        .path = path,
        .build_id = map->build_id.size ? map->build_id : recording_build_id(modules->recording, path),
        .id_origin = map->build_id.size || is_injected ? ID_FROM_MAPPING : ID_FROM_PATH,
        .identity = identity,
        .mappers = {{process_of_space(space, record->pid), mapping.start, mapping.end}},
    };
}

/* Android maps libraries straight out of an APK. Nothing but its content shows a file to be a zip. */
static void enter_zip(struct modules *modules, struct wanted_file *file, struct mapping *mapping)
{
    if (file->build_id.size || !mapping->file_offset || file->path[0] != '/' ||
        strstr(path_base_name(file->path), ".so"))
        return;
    const size_t known = modules->zips.count;
    const struct known_zip key = {file->identity.inode, profile_string(modules->profile, file->path)};
    const uint32_t id = table_intern(&modules->zips, &key, KEY_THROUGH(struct known_zip, path));
    zip_member_vector *members = &modules->zips.items[id].members;
    AUTO_FREE char *found =
        id == known ? plain_file_find(file->path, &file->mappers[0].process, modules->search).path : NULL;
    if (found)
        zip_list_stored(found, members, &modules->arena);
    const size_t rank = vector_rank(members, mapping->file_offset);
    if (rank && mapping->file_offset - members->items[rank - 1].offset < members->items[rank - 1].size) {
        file->member = members->items[rank - 1];
        mapping->file_offset -= file->member.offset;
    }
}

static struct mapping map_elf(struct modules *modules, struct wanted_file file, struct mapping mapping,
                              uint64_t time_ns)
{
    enter_zip(modules, &file, &mapping);
    const size_t known = modules->sources.count;
    mapping.module = inodes_module(modules, file, mapping);
    struct module_source *source = modules_source(modules, mapping.module);
    pthread_mutex_lock(&source->lock);
    source->file.mappers[1] = file.mappers[0];
    pthread_mutex_unlock(&source->lock);
    if (mapping.module >= known)
        source->first_mapped_ns = time_ns;
    /* While a recording is under way, a file may not outlast its process. No server is asked before a sample.
     */
    if (mapping.module >= known && modules->search->copy_budget && !modules->search->debuginfod)
        modules_binary(modules, mapping.module);
    return mapping;
}

/* A memfd may hold a library as well as generated code. It keeps its own name unless a JIT's files can do
 * better. */
static struct mapping map_anonymous(struct modules *modules, struct address_space *space,
                                    const struct record *record, struct wanted_file file,
                                    struct mapping mapping)
{
    struct mapping anonymous = {mapping.start, mapping.end, mapping.start};
    const module_id perf_map = anonymous.module =
        jit_files_perf_map_of(modules, space, record->pid, anonymous);
    /* .NET compiles into this one, and into no other. */
    if (text_starts_with(file.path, "/memfd:") && !text_starts_with(file.path, "/memfd:doublemapper")) {
        const struct mapping of_file = map_elf(modules, file, mapping, record->time_ns);
        if (binary_identify(modules_binary(modules, of_file.module)).machine != EM_NONE)
            return of_file;
        /* A library that takes the place of another is no copy of it. */
        if (!mapping.file_offset)
            moved_text_claim(modules, space, &anonymous);
        if (anonymous.module == perf_map && !jit_files_exist(modules, perf_map))
            return of_file;
    } else {
        moved_text_claim(modules, space, &anonymous);
    }
    if (anonymous.module == perf_map) {
        space->perf_map = perf_map;
        jit_files_hold(modules, perf_map);
    }
    return anonymous;
}

static void announce_jitdump(struct modules *modules, struct address_space *space, struct wanted_file file,
                             struct mapping mapping)
{
    const module_id dump = modules_intern(modules, SOURCE_JITDUMP, file, 0, mapping);
    if (space->jitdump != dump)
        space->inherited_jitdump = space->jitdump;
    space->jitdump = dump;
    /* A runtime buffers its dump until it exits, and without it its stacks can be neither unwound nor named.
     */
    jit_files_hold(modules, dump);
    recording_await_end(modules->recording);
}

bool maps_apply_data(struct address_space *space, const struct mmap_record *map)
{
    const struct mapping range = mapping_over(map->start, map->size, map->file_offset);
    const bool covers_code = address_space_has_code_in(space, range);
    if (covers_code)
        address_space_map(space, range);
    return covers_code;
}

void maps_apply_to_process(struct modules *modules, struct address_space *space, const struct record *record)
{
    const struct mmap_record *map = &record->mmap;
    struct mapping mapping = mapping_over(map->start, map->size, map->file_offset);
    const bool is_program = !space->program_addr && (map->file.inode || map->build_id.size);
    if (is_program) {
        space->program_addr = map->start;
        space->program_inode = map->file.inode;
        space->started_ns = record->time_ns;
    }
    const struct wanted_file file = describe_file(modules, space, record, mapping);
    if (jitdump_is_path(file.path)) {
        announce_jitdump(modules, space, file, mapping);
        return;
    }
    if (map->is_generated || (!file.build_id.size && recording_symbols(modules->recording, file.path))) {
        mapping.file_offset = map->is_generated ? mapping.start : mapping.file_offset;
        mapping.module = modules_intern(
            modules, map->is_generated ? SOURCE_RECORDED_JIT : SOURCE_RECORDED_SYMBOLS, file, 0, mapping);
        address_space_map(space, mapping);
        return;
    }
    const bool has_file = file.build_id.size || !is_anonymous(file.path);
    mapping = has_file ? map_elf(modules, file, mapping, record->time_ns)
                       : map_anonymous(modules, space, record, file, mapping);
    space->program = is_program ? mapping.module : space->program;
    address_space_map(space, mapping);
    if (has_file && !record->time_ns)
        moved_text_claim_before(modules, space, mapping);
}

void maps_start_child(struct modules *modules, struct address_space *space, const struct record *record)
{
    space->started_ns = record->time_ns;
    /* A pre-forked worker goes on compiling into the memory that it inherited, and lists that in a map of its
     * own. */
    if (space->perf_map)
        space->perf_map = jit_files_perf_map_of(modules, space, record->pid, (struct mapping){0});
}
