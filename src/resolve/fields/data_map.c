#include "resolve/fields/data_map.h"

#include "base/text.h"
#include "resolve/fields/variables.h"

enum {
    /* The kernel maps nothing else this far below the main stack. */
    STACK_ROOM_BYTES = 128 << 20,
    LARGEST_GUARD_BYTES = 64 << 10,
    LARGEST_HEAP_GAP_BYTES = 1 << 30, /* that randomization leaves after the program */
};

struct data_process {
    int32_t pid; /* the key */
    /* The `module` of these mappings is the string of their name. */
    struct address_space space;
};

/* The memory that a thread last opened up behind a guard page. */
struct guarded_memory {
    int32_t tid; /* the key */
    uint64_t start;
};

struct data_map {
    struct machine *machine;
    struct profile *profile;
    TABLE(struct data_process) processes;
    TABLE(struct guarded_memory) guarded;
    struct variables variables;
    string_id anonymous, heap, stack, thread_stack, kernel, unknown;
};

struct data_map *data_map_new(struct machine *machine)
{
    struct profile *profile = machine->modules->profile;
    struct data_map *map = memory_new(1, sizeof *map);
    *map = (struct data_map){
        machine,
        profile,
        .variables.modules = machine->modules,
        .anonymous = profile_string(profile, "[anon]"),
        .heap = profile_string(profile, "[heap]"),
        .stack = profile_string(profile, "[stack]"),
        .thread_stack = profile_string(profile, "[thread stack]"),
        .kernel = profile_string(profile, "[kernel]"),
        .unknown = profile_string(profile, "[unknown]"),
    };
    return map;
}

void data_map_free(struct data_map *map)
{
    if (!map)
        return;
    vector_each (process, &map->processes)
        address_space_clear(&process->space);
    table_free(&map->processes);
    table_free(&map->guarded);
    variables_free(&map->variables);
    free(map);
}

static struct address_space *space_of(struct data_map *map, int32_t pid)
{
    const uint32_t at = table_intern(&map->processes, &(struct data_process){pid}, sizeof pid);
    return &map->processes.items[at].space;
}

static uint64_t *guarded_by(struct data_map *map, int32_t tid)
{
    const uint32_t at = table_intern(&map->guarded, &(struct guarded_memory){tid}, sizeof tid);
    return &map->guarded.items[at].start;
}

/* The kernel calls it "[heap]" only once it has grown. It is the first memory after the program's own. */
static bool is_new_heap(struct data_map *map, const struct address_space *space, const struct record *record)
{
    const uint64_t start = record->mmap.start;
    const struct mapping *below = address_space_neighbours(space, start).below;
    if (!below || below->end > start || start - below->end > LARGEST_HEAP_GAP_BYTES)
        return false;
    const module_id program = machine_thread(map->machine, record->pid, record->tid)->process->space.program;
    const struct mapping *of_file =
        below->module == map->anonymous ? address_space_find(space, below->start - 1) : below;
    return of_file && of_file->module == map->profile->modules.items[program].path && of_file->end < start;
}

static void add_mapping(struct data_map *map, const struct record *record)
{
    const struct mmap_record *mapped = &record->mmap;
    struct address_space *space = space_of(map, record->pid);
    const bool is_anonymous = !*mapped->path || text_equal(mapped->path, "//anon");
    const struct mapping *before = address_space_find(space, mapped->start);
    if (is_anonymous && before && before->module == map->anonymous && before->start < mapped->start &&
        mapped->start - before->start <= LARGEST_GUARD_BYTES)
        *guarded_by(map, record->tid) = mapped->start;
    const string_id name = !is_anonymous                     ? profile_string(map->profile, mapped->path)
                           : is_new_heap(map, space, record) ? map->heap
                                                             : map->anonymous;
    address_space_map(
        space, (struct mapping){mapped->start, mapped->start + mapped->size, mapped->file_offset, name});
}

/* No record tells a stack from other memory. But C libraries put a guard below it, and then start its thread.
 */
static void mark_thread_stack(struct data_map *map, const struct record *fork)
{
    struct address_space *space = space_of(map, fork->pid);
    uint64_t *start = guarded_by(map, fork->task.parent_tid);
    const struct mapping *memory = address_space_find(space, *start);
    if (memory && memory->start == *start && memory->module == map->anonymous)
        address_space_map(space, (struct mapping){memory->start, memory->end, .module = map->thread_stack});
    *start = 0;
}

static void replace_space(struct data_map *map, int32_t pid, struct address_space with)
{
    struct address_space *space = space_of(map, pid);
    address_space_clear(space);
    *space = with;
}

void data_map_apply(struct data_map *map, const struct record *record)
{
    const bool is_fork = record->type == RECORD_FORK && !record->task.is_synthesized;
    if (record->type == RECORD_MMAP && record->mode == CPU_MODE_USER)
        add_mapping(map, record);
    else if (record->type == RECORD_COMM && record->comm.is_exec)
        replace_space(map, record->pid, (struct address_space){0});
    else if (is_fork && record->pid == record->task.parent_pid)
        mark_thread_stack(map, record);
    else if (is_fork && record->pid == record->tid)
        replace_space(map, record->pid, address_space_copy(space_of(map, record->task.parent_pid)));
}

/* The stack grows after the fault that makes it. */
static string_id name_unmapped(const struct data_map *map, const struct address_space *space, uint64_t addr)
{
    const struct mapping *above = address_space_neighbours(space, addr).above;
    return above && above->module == map->stack && above->start - addr < STACK_ROOM_BYTES ? map->stack
           : addr > INT64_MAX                                                             ? map->kernel
                                                                                          : map->unknown;
}

string_id data_map_name(struct data_map *map, const struct record *sample)
{
    const uint64_t addr = sample->sample.data_addr;
    const struct address_space *space = space_of(map, sample->pid);
    const struct mapping *mapping = address_space_find(space, addr);
    if (!mapping)
        return name_unmapped(map, space, addr);
    /* Variables that start as zero go on past the end of their file's mapping, in memory of their own. */
    const bool may_follow_file = mapping->module == map->anonymous || mapping->module == map->heap;
    const struct mapping *of_file = may_follow_file ? address_space_find(space, mapping->start - 1) : mapping;
    const struct process *process = machine_thread(map->machine, sample->pid, sample->tid)->process;
    const string_id variable = of_file ? variables_name(&map->variables, &process->space, *of_file, addr) : 0;
    return variable ? variable : mapping->module;
}
