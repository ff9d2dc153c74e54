#include "profile/kernel_addresses.h"

#include "base/text.h"

enum { PAGE_BYTES = 4096, LARGEST_KERNEL_BYTES = 256 << 20 };

/* What becomes of the offsets of one module. */
struct move {
    bool has_addresses; /* its offsets are run-time addresses */
    bool is_kernel_proper;
    uint64_t text_addr; /* of the kernel proper; 0: unknown */
    uint64_t strays;
};

static bool is_in_upper_half(uint64_t address)
{
    return address >> 63;
}

bool module_is_kernel_proper(const struct profile *profile, module_id module)
{
    return text_starts_with(profile_text(profile, profile->modules.items[module].path), KERNEL_PATH);
}

/* A range that begins within a page was made of samples, and one that is too long reaches other code. */
static struct move move_module(struct module *module, bool is_kernel_proper)
{
    struct move move = {.is_kernel_proper = is_kernel_proper};
    uint64_t size = module->runtime_end - module->runtime_start;
    if (module->runtime_start == HIDDEN_START)
        return move;
    if (is_kernel_proper || is_in_upper_half(module->file_offset)) {
        move.has_addresses = true;
        move.text_addr = is_kernel_proper && module->file_offset % PAGE_BYTES == 0 ? module->file_offset : 0;
        size = move.text_addr && size <= LARGEST_KERNEL_BYTES ? size : 0;
        module->file_offset = 0;
    } else if (!is_in_upper_half(module->runtime_end - 1) && module->kind != MODULE_KERNEL) {
        return move;
    }
    if (module->runtime_end || is_kernel_proper) {
        module->runtime_start = HIDDEN_START;
        module->runtime_end = HIDDEN_START + (size <= LARGEST_KERNEL_BYTES ? size : 0);
    }
    return move;
}

static void move_location(struct location *location, struct module *module, struct move *move)
{
    if (move->has_addresses || is_in_upper_half(location->offset)) {
        const uint64_t distance = location->offset - move->text_addr;
        location->offset = move->text_addr && distance < LARGEST_KERNEL_BYTES
                               ? distance
                               : FIRST_STRAY_OFFSET + move->strays++;
    }
    if (module->runtime_start == HIDDEN_START)
        module->runtime_end =
            MAX(module->runtime_end, HIDDEN_START + location->offset - module->file_offset + 1);
}

/* --unnamed address puts the address into the name. */
static void rename_place(struct profile *profile, const struct location *location)
{
    struct frame *frame = &profile->frames.items[location->first_frame];
    if (location_is_unnamed(profile, location) &&
        strstr(profile_text(profile, profile->functions.items[frame->function].name), "+0x"))
        frame->function = profile_placeholder_at(profile, location->module, location->offset);
}

void profile_hide_kernel_addresses(struct profile *profile)
{
    AUTO_FREE struct move *moves = memory_new(profile->modules.count, sizeof *moves);
    for (module_id id = NO_MODULE + 1; id < profile->modules.count; id++)
        moves[id] = move_module(&profile->modules.items[id], module_is_kernel_proper(profile, id));
    table_drop_index(&profile->locations);
    vector_each (location, &profile->locations) {
        move_location(location, &profile->modules.items[location->module], &moves[location->module]);
        if (moves[location->module].is_kernel_proper)
            rename_place(profile, location);
    }
}
