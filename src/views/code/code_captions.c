#include "views/code/code_captions.h"

#include <inttypes.h>

#include "views/identity/roster.h"

enum { MOST_CALLEES = 3 };

const char *excerpt_title(const struct code_costs *costs, const struct excerpt *excerpt, struct arena *arena)
{
    const struct profile *profile = costs->profile;
    const struct location *example = &profile->locations.items[excerpt->example];
    const function_id host = location_frames(profile, example)[example->frame_count - 1].function;
    const char *name = profile_text(profile, profile->functions.items[host].name);
    const struct code_routine *routine = excerpt->routine == NO_ID ? NULL : excerpt_routine(costs, excerpt);
    AUTO_FREE char_vector text = {0};
    if (excerpt->inlined)
        text_append(&text, "%s, inlined into ", profile_text(profile, excerpt->inlined));
    text_append(&text, "%s", name);
    if (routine && !strstr(name, ".cold"))
        text_append(&text, "%s",
                    routine_part(machine_code_text(&costs->modules[excerpt->module], routine->symbol)));
    if (excerpt->module != NO_MODULE)
        text_append(&text, " in %s", module_shown_name(profile, excerpt->module));
    if (routine)
        text_append(&text, " at %" PRIx64, routine->elf_vaddr);
    return arena_string(arena, text.items);
}

/* The line is that of the routine's own source, since one of an inlined function would need its file. */
static const char *describe_jump(const struct machine_code *code, const struct code_instruction *jump,
                                 const struct code_instruction *target, struct arena *arena)
{
    const char *way = target <= jump ? "back" : "on";
    const uint32_t line =
        target->frame_count ? code->frames.items[target->first_frame + target->frame_count - 1].line : 0;
    return line ? arena_format(arena, "%s to line %u", way, line) : way;
}

const char *instruction_destination(const struct machine_code *code,
                                    const struct code_instruction *instruction, struct arena *arena)
{
    const uint32_t target = machine_code_jump_target(code, instruction);
    return target == NO_ID ? arena_string(arena, machine_code_text(code, instruction->target_name))
                           : describe_jump(code, instruction, &code->instructions.items[target], arena);
}

const char *instruction_callees(const struct code_costs *costs, const struct instruction_cost *caller,
                                uint64_t whole, struct arena *arena)
{
    AUTO_FREE char_vector text = {0};
    for (uint32_t i = 0; i < MIN(caller->callee_count, MOST_CALLEES); i++) {
        const struct callee *callee = &costs->callees.items[caller->first_callee + i];
        text_append(&text, "%s%s", i ? ", " : "ran ", profile_text(costs->profile, callee->name));
        if (caller->callee_count > 1)
            text_append(&text, " %.2f%%", 100.0 * (double)callee->weight / (double)whole);
    }
    if (caller->callee_count > MOST_CALLEES)
        text_append(&text, " and %u more", caller->callee_count - MOST_CALLEES);
    return text.count ? arena_string(arena, text.items) : "";
}
