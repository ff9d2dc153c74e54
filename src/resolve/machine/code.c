#include "resolve/machine/code.h"

#include <time.h>

#include "resolve/machine/modules.h"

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

struct code_address code_find(struct code_map *map, uint64_t runtime_addr)
{
    const struct mapping *mapping = address_space_find(map->space, runtime_addr);
    const module_id dump_id = map->space->jitdump;
    if (dump_id != NO_MODULE &&
        (!mapping || map->modules->sources.items[mapping->module]->kind == SOURCE_PERF_MAP)) {
        const struct jitdump *dump = modules_jitdump(map->modules, dump_id);
        uint64_t offset;
        const uint64_t time = dump ? jitdump_time(map, dump) : 0;
        if (dump && jitdump_locate(dump, runtime_addr, time, &offset))
            return (struct code_address){.offset = offset, .module = dump_id};
        map->modules->sources.items[dump_id]->jitdump_lacked_time |= time == JITDUMP_ANY_TIME;
    }
    if (!mapping)
        return (struct code_address){.offset = runtime_addr, .module = NO_MODULE};
    return (struct code_address){.offset = runtime_addr - mapping->start + mapping->file_offset,
                                 .module = mapping->module};
}

struct binary *code_binary(struct code_map *map, module_id module)
{
    return modules_binary(map->modules, module);
}

const struct jitdump *code_jitdump(struct code_map *map, module_id module)
{
    return map->modules->sources.items[module]->jitdump;
}
