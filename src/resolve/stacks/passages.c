#include "resolve/stacks/passages.h"

#include "resolve/machine/code.h"

static bool is_in_binary(const struct modules *modules, struct code_address address)
{
    return modules_source(modules, address.module)->kind == SOURCE_ELF;
}

/* Records come newest first. From where one led, the code ran straight on to where the next one left. */
void passages_add(struct modules *modules, const struct taken_sample *sample)
{
    const struct record *record = sample->record;
    struct code_map map = {modules, &sample->thread->process->space, record->time_ns};
    struct code_address next_from = {0};
    for (struct cursor entries = record->sample.branches; entries.left;) {
        const struct cursor entry = cursor_take(&entries, BRANCH_BYTES);
        const struct code_address from = code_find(&map, cursor_u64_at(entry, 0));
        const struct code_address to = code_find(&map, cursor_u64_at(entry, 1));
        if (is_in_binary(modules, to)) {
            struct passage passage = {from.module == to.module ? from.offset : UINT64_MAX,
                                      to.offset,
                                      to.module,
                                      sample->shown_as,
                                      sample->labels,
                                      sample->metric,
                                      PASSAGE_BRANCH,
                                      1};
            profile_add_passage(modules->profile, passage);
            passage.from = to.offset;
            passage.to = next_from.offset;
            passage.kind = PASSAGE_RUN;
            if (next_from.module == to.module && passage.from <= passage.to)
                profile_add_passage(modules->profile, passage);
        }
        next_from = from;
    }
}
