#include "resolve/machine/code.h"

#include <time.h>

#include "resolve/machine/jit_files.h"

/* The moment on the clock that the JIT compiler stamped its dump with. */
static uint64_t jitdump_time(const struct code_map *map, const struct jitdump *dump)
{
    const struct recording_info *info = recording_info(map->modules->recording);
    const struct time_conv_record *conversion = &map->modules->time_conv;
    if (!map->time_ns)
        return JITDUMP_ANY_TIME;
    if (!jitdump_counts_ticks(dump))
        return info->has_clock_id && info->clock_id == CLOCK_MONOTONIC ? map->time_ns : JITDUMP_ANY_TIME;
    if (info->has_clock_id || !conversion->multiplier || conversion->shift >= 64)
        return JITDUMP_ANY_TIME;
    const uint64_t elapsed_ns = map->time_ns - conversion->zero;
    return (elapsed_ns / conversion->multiplier << conversion->shift) +
           (elapsed_ns % conversion->multiplier << conversion->shift) / conversion->multiplier;
}

static bool find_in_dump(struct code_map map, module_id module, uint64_t runtime_addr,
                         struct code_address *found)
{
    const struct jitdump *dump = module ? jit_files_dump(map.modules, module) : NULL;
    *found = (struct code_address){.module = module};
    return dump && jitdump_locate(dump, runtime_addr, jitdump_time(&map, dump), &found->offset);
}

static bool has_symbol(struct code_map *map, struct code_address address)
{
    struct binary *binary = modules_binary(map->modules, address.module);
    uint64_t elf_vaddr;
    return binary && binary_vaddr_of_offset(binary, address.offset, &elf_vaddr) &&
           binary_symbol_at(binary, elf_vaddr);
}

/* Runtimes also list code that they compiled ahead of time and mapped from a file, which may have better
 * names. */
static struct code_address consult_jitdumps(struct code_map *map, uint64_t runtime_addr,
                                            struct code_address mapped)
{
    const struct address_space *space = map->space;
    struct code_address listed;
    if (find_in_dump(*map, space->jitdump, runtime_addr, &listed) ||
        find_in_dump((struct code_map){map->modules, space, space->started_ns}, space->inherited_jitdump,
                     runtime_addr, &listed))
        return has_symbol(map, mapped) ? mapped : listed;
    struct module_source *source = modules_source(map->modules, space->jitdump);
    if (source->jitdump && modules_source(map->modules, mapped.module)->kind != SOURCE_ELF &&
        jitdump_time(map, source->jitdump) == JITDUMP_ANY_TIME)
        source->jitdump_lacked_time = true;
    return mapped;
}

/* In memory that came with a fork, the process's own map goes before that of the one that mapped it. */
static bool may_be_in_own_perf_map(const struct code_map *map, module_id mapped)
{
    const module_id own = map->space->perf_map;
    return own && own != mapped && modules_source(map->modules, mapped)->kind == SOURCE_PERF_MAP;
}

uint32_t code_map_version(const struct code_map *map)
{
    return code_depends_on_time(map->space) ? 0 : (uint32_t)map->space->version;
}

struct code_address code_find(struct code_map *map, uint64_t runtime_addr)
{
    if (mapping_holds(&map->last, runtime_addr))
        return code_in_mapping(&map->last, runtime_addr);
    const struct mapping *mapping = address_space_find(map->space, runtime_addr);
    struct code_address mapped = {.offset = runtime_addr, .module = NO_MODULE};
    if (mapping)
        mapped = code_in_mapping(mapping, runtime_addr);
    const bool may_have_line =
        map->space->lines && modules_source(map->modules, mapped.module)->kind == SOURCE_PERF_MAP;
    const struct mapping *line = may_have_line ? address_space_find_line(map->space, runtime_addr) : NULL;
    if (line) {
        mapped = code_in_mapping(line, runtime_addr);
    } else if (may_be_in_own_perf_map(map, mapped.module)) {
        const struct perf_map *own = jit_files_map(map->modules, map->space->perf_map);
        mapped.module = own && perf_map_name(own, mapped.offset) ? map->space->perf_map : mapped.module;
    } else if (mapping && !may_have_line && !code_depends_on_time(map->space)) {
        map->last = *mapping;
    }
    return map->space->jitdump ? consult_jitdumps(map, runtime_addr, mapped) : mapped;
}

struct perf_map_line code_perf_map_line(struct code_map *map, struct code_address address)
{
    const enum source_kind kind = modules_source(map->modules, address.module)->kind;
    if (kind == SOURCE_TIMED_LINES)
        return timed_lines_at(&map->modules->timed_lines, address.offset);
    const struct perf_map *whole =
        kind == SOURCE_PERF_MAP ? jit_files_map(map->modules, address.module) : NULL;
    return whole ? perf_map_last_line(whole, address.offset) : (struct perf_map_line){0};
}
