#include "binary/dwarf/lookup.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdatomic.h>

#include "base/text.h"
#include "binary/dwarf/aranges.h"
#include "io/file.h"

/* Each reader begins by listing the units anew, which only pays if it gets several. */
enum { UNITS_PER_READER = 4, MOST_READERS = 8 };

struct reader_task {
    struct task task;
    struct inline_lookup *lookup;
    struct unit_reader reader;
};

struct placement {
    uint32_t unit;     /* or NO_ID */
    uint32_t position; /* among the unit's addresses */
};

struct inline_lookup {
    const struct debug_info *info;
    struct placement *placements; /* per address */
    VECTOR(struct unit) units;
    atomic_size_t next_unit;
    struct reader_task tasks[MOST_READERS];
    bool is_damaged;
};

/* Of the units that describe one copy of an inline function, the first is the one whose code was kept. */
static void claim_addresses(struct inline_lookup *lookup, Dwarf_Die *die,
                            const struct wanted_addresses *addresses)
{
    bool has_claimed = false;
    struct covered_addresses covered = {die, addresses};
    for (size_t i; covered_addresses_next(&covered, &i);) {
        if (lookup->placements[i].unit == NO_ID) {
            lookup->placements[i].unit = (uint32_t)lookup->units.count;
            has_claimed = true;
        }
    }
    lookup->is_damaged |= covered.next_range < 0 || dwarf_tag(die) == DW_TAG_invalid;
    if (has_claimed)
        vector_push(&lookup->units, (struct unit){.die_offset = dwarf_dieoffset(die)});
}

/* No unit has the linker's stubs, the code that starts a program, or the padding before a function. */
static bool needs_no_unit(const struct symbol_table *symbols, uint64_t elf_vaddr)
{
    const struct symbol *symbol = symbol_table_at(symbols, elf_vaddr);
    if (!symbol)
        return symbol_table_at(symbols, (elf_vaddr | 15) + 1);
    return symbol->is_plt ||
           text_is_any(symbol->name, TEXTS("_start", "_init", "frame_dummy", "__do_global_dtors_aux"));
}

static bool lacks_units(const struct inline_lookup *lookup, const struct symbol_table *symbols,
                        const struct wanted_addresses *addresses)
{
    for (size_t i = 0; i < addresses->count; i++)
        if (lookup->placements[i].unit == NO_ID && !needs_no_unit(symbols, addresses->items[i]))
            return true;
    return false;
}

/* The units that .debug_aranges rules out are asked last, and only for what is left. So it may be wrong. */
static void find_units(struct inline_lookup *lookup, const struct unit_reader *reader,
                       const struct wanted_addresses *addresses)
{
    AUTO(table_cleanup) listed_units listed = aranges_read(reader->handle.aranges, addresses);
    AUTO_FREE VECTOR(Dwarf_Die) ruled_out = {0};
    Dwarf_CU *unit = NULL;
    Dwarf_Die die;
    uint8_t type;
    int status;
    while ((status = dwarf_get_units(reader->handle.dwarf, unit, &unit, NULL, &type, &die, NULL)) == 0) {
        if (type != DW_UT_compile && type != DW_UT_skeleton)
            continue;
        if (aranges_rule_out(&listed, &die))
            vector_push(&ruled_out, die);
        else
            claim_addresses(lookup, &die, addresses);
    }
    lookup->is_damaged |= status < 0;
    if (lacks_units(lookup, reader->symbols, addresses))
        vector_each (other, &ruled_out)
            claim_addresses(lookup, other, addresses);
}

static void hand_out_addresses(struct inline_lookup *lookup, const struct wanted_addresses *addresses)
{
    for (size_t i = 0; i < addresses->count; i++) {
        struct placement *placement = &lookup->placements[i];
        if (placement->unit != NO_ID) {
            u64_vector *elf_vaddrs = &lookup->units.items[placement->unit].elf_vaddrs;
            placement->position = (uint32_t)elf_vaddrs->count;
            vector_push(elf_vaddrs, addresses->items[i]);
        }
    }
}

static void read_units(void *argument)
{
    struct reader_task *task = argument;
    struct inline_lookup *lookup = task->lookup;
    if (!task->reader.handle.dwarf && !debug_handle_open(&task->reader.handle, lookup->info))
        return;
    for (size_t i; (i = lookup->next_unit++) < lookup->units.count;)
        unit_read(&lookup->units.items[i], &task->reader);
}

struct inline_lookup *inline_lookup_run(const struct debug_info *info, const struct symbol_table *symbols,
                                        struct symbolize_request request)
{
    struct inline_lookup *lookup = memory_new(1, sizeof *lookup);
    lookup->info = info;
    lookup->placements = memory_new(request.count, sizeof *lookup->placements);
    for (size_t i = 0; i < request.count; i++)
        lookup->placements[i].unit = NO_ID;
    for (size_t i = 0; i < MOST_READERS; i++)
        lookup->tasks[i] =
            (struct reader_task){.lookup = lookup,
                                 .reader = {.symbols = symbols,
                                            .detail = request.detail,
                                            .wants_discriminators = request.wants_discriminators}};

    struct debug_handle *handle = &lookup->tasks[0].reader.handle;
    if (!debug_handle_open(handle, info)) {
        lookup->is_damaged = true;
        return lookup;
    }
    const struct wanted_addresses addresses = {request.elf_vaddrs, request.count, info->code_start};
    find_units(lookup, &lookup->tasks[0].reader, &addresses);
    hand_out_addresses(lookup, &addresses);

    const size_t jobs = workers_jobs(request.workers);
    const size_t readers = MIN(MIN(jobs, MOST_READERS), lookup->units.count / UNITS_PER_READER);
    for (size_t i = 1; i < readers; i++)
        task_start(request.workers, &lookup->tasks[i].task, read_units, &lookup->tasks[i]);
    read_units(&lookup->tasks[0]);
    for (size_t i = 1; i < readers; i++)
        task_cancel(request.workers, &lookup->tasks[i].task);
    return lookup;
}

void inline_lookup_free(struct inline_lookup *lookup)
{
    if (!lookup)
        return;
    for (size_t i = 0; i < MOST_READERS; i++) {
        struct unit_reader *reader = &lookup->tasks[i].reader;
        function_namer_free(&reader->namer);
        arena_free(&reader->arena);
        debug_handle_close(&reader->handle);
    }
    vector_each (unit, &lookup->units)
        unit_free(unit);
    vector_free(&lookup->units);
    free(lookup->placements);
    free(lookup);
}

struct inline_chain inline_lookup_chain(const struct inline_lookup *lookup, size_t position)
{
    const struct placement placement = lookup->placements[position];
    const struct unit *unit = placement.unit == NO_ID ? NULL : &lookup->units.items[placement.unit];
    if (!unit || !unit->starts.count)
        return (struct inline_chain){0};
    const uint32_t *start = &unit->starts.items[placement.position];
    return (struct inline_chain){unit->frames.items + start[0], start[1] - start[0]};
}

static struct finding lack_of_split_file(const struct debug_info *info, const char *binary_path,
                                         const char *name)
{
    const bool reads_packages = strverscmp(dwfl_version(NULL), "0.191") >= 0;
    if (!reads_packages && file_is_regular(info->package))
        return (struct finding){
            .code = FINDING_DWP_UNREADABLE, .subject = binary_path, .detail = info->package};
    return (struct finding){.code = FINDING_SPLIT_DWARF_ABSENT, .subject = binary_path, .detail = name};
}

struct finding inline_lookup_finding(const struct inline_lookup *lookup, const char *binary_path)
{
    if (lookup->info->missing_supplement && lookup->units.count)
        return (struct finding){.code = FINDING_DWZ_FILE_ABSENT,
                                .subject = binary_path,
                                .detail = lookup->info->missing_supplement};
    bool is_damaged = lookup->is_damaged;
    vector_each (unit, &lookup->units) {
        if (unit->missing_split_file)
            return lack_of_split_file(lookup->info, binary_path, unit->missing_split_file);
        is_damaged |= unit->is_damaged;
    }
    return (struct finding){.code = is_damaged ? FINDING_DWARF_DAMAGED : FINDING_NONE,
                            .subject = binary_path,
                            .detail = lookup->info->main.file->path};
}
