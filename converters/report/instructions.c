#include "converters/report/instructions.h"

#include <inttypes.h>

#include "base/pattern.h"
#include "converters/report/figures.h"
#include "findings/wording.h"
#include "io/file.h"
#include "views/code/code_captions.h"

/* The page folds by the same numbers. */
enum { INSTRUCTIONS_AROUND = 6, SHORTEST_FOLD = 9 };
enum { DEEPEST_INDENT = 8 };

struct lister {
    struct sheet *sheet;
    const struct code_costs *costs;
    struct sources sources;
    struct findings problems;
    struct row_maker maker;
};

/* One routine, whose instructions count from 0. */
struct listed {
    const struct excerpt *excerpt;
    const struct machine_code *code;
    const struct code_routine *routine;
    const struct code_instruction *instructions;
    const struct instruction_cost *costs;
    struct look {
        bool is_shown, is_target;
    } * looks;
};

/* One without an address is a line of source or a fold. */
static void add_row(struct lister *lister, struct cost cost, enum tone tone, const char *address,
                    const char *text)
{
    add_listed_cost(&lister->maker, cost, *address ? "." : "", tone);
    add_cell(&lister->maker, "Address", COLUMN_FIGURE, (struct cell){address});
    add_cell(&lister->maker, "Instruction", COLUMN_SOURCE,
             (struct cell){text, *address ? TONE_PLAIN : TONE_FAINT});
    end_row(&lister->maker);
}

/* What cost something, its neighbours, where their jumps lead, and gaps too short to be worth a fold. */
static void choose_looks(struct listed *listed)
{
    const uint32_t count = listed->routine->instruction_count, first = listed->routine->first_instruction;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t near = i - MIN(i, INSTRUCTIONS_AROUND);
             listed->costs[i].is_chosen && near < MIN(count, i + INSTRUCTIONS_AROUND + 1); near++)
            listed->looks[near].is_shown = true;
    AUTO_FREE bool *is_reached = memory_new(count, sizeof *is_reached);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t target = machine_code_jump_target(listed->code, &listed->instructions[i]);
        if (target != NO_ID) {
            listed->looks[target - first].is_target = true;
            is_reached[target - first] |= listed->looks[i].is_shown;
        }
    }
    for (uint32_t i = 0, gap = 0; i <= count; i++, gap++) {
        if (i < count && !(listed->looks[i].is_shown |= is_reached[i]))
            continue;
        for (uint32_t near = i - gap; gap < SHORTEST_FOLD && near < i; near++)
            listed->looks[near].is_shown = true;
        gap = UINT32_MAX;
    }
}

/* Depth 0 is the routine itself. */
static struct code_frame frame_at(const struct listed *listed, const struct code_instruction *instruction,
                                  uint32_t depth)
{
    return listed->code->frames.items[instruction->first_frame + instruction->frame_count - 1 - depth];
}

static bool is_same_place(const struct machine_code *code, struct code_frame a, struct code_frame b)
{
    const struct function *x = &code->functions.items[a.function], *y = &code->functions.items[b.function];
    return a.line == b.line && x->name == y->name && x->file == y->file;
}

static void add_source(struct lister *lister, const struct listed *listed, struct code_frame frame,
                       uint32_t depth)
{
    const struct function *function = &listed->code->functions.items[frame.function];
    const struct caption caption = {
        .function = machine_code_text(listed->code, function->name),
        .module = module_name(lister->costs->profile, listed->excerpt->module),
        .file = machine_code_text(listed->code, function->file),
    };
    if (!depth && !frame.line)
        return;
    AUTO_FREE char_vector text = {0};
    if (depth)
        text_append(&text, "%*sinlined %s ", 2 * (int)MIN(depth, DEEPEST_INDENT), "", caption.function);
    if (frame.line) {
        AUTO_FREE char *line = source_line(sources_find(&lister->sources, &caption, frame.line), frame.line);
        text_append(&text, "%s:%u  %s", path_base_name(caption.file), frame.line, line + strspn(line, " "));
    }
    while (text.items[text.count - 1] == ' ')
        text.count--;
    add_row(lister, (struct cost){0}, TONE_PLAIN, "",
            arena_copy(&lister->sheet->arena, text.items, text.count));
}

/* From the outermost level at which it differs from the instruction above it, which may be NULL. */
static void add_sources(struct lister *lister, const struct listed *listed,
                        const struct code_instruction *instruction, const struct code_instruction *above)
{
    uint32_t depth = 0;
    while (above && depth < MIN(instruction->frame_count, above->frame_count) &&
           is_same_place(listed->code, frame_at(listed, instruction, depth), frame_at(listed, above, depth)))
        depth++;
    /* On the way out of an inlined call, its line is told again. */
    if (depth && depth == instruction->frame_count && depth < above->frame_count)
        depth--;
    for (; depth < instruction->frame_count; depth++)
        add_source(lister, listed, frame_at(listed, instruction, depth), depth);
}

static void add_instruction(struct lister *lister, const struct listed *listed, uint32_t index,
                            uint64_t hottest)
{
    struct arena *arena = &lister->sheet->arena;
    const struct code_instruction *instruction = &listed->instructions[index];
    const struct cost cost = listed->costs[index].cost;
    const char *mark = listed->looks[index].is_target ? "  > " : "    ";
    const char *text = machine_code_text(listed->code, instruction->text);
    const char *remark = instruction_destination(listed->code, instruction, arena);
    if (!*remark)
        remark = instruction_callees(lister->costs, &listed->costs[index], lister->maker.whole, arena);
    add_row(lister, cost, cost.total == hottest ? TONE_HOT : TONE_PLAIN,
            arena_format(arena, "%" PRIx64, routine_address(listed->routine, instruction)),
            arena_format(arena, "%s%s%s%s", mark, text, *remark ? "  ; " : "", remark));
}

/* Returns where it ends. It has a cost where a function was chosen that is inlined among others. */
static uint32_t add_fold(struct lister *lister, const struct listed *listed, uint32_t from)
{
    struct cost cost = {0};
    uint32_t end = from;
    for (; end < listed->routine->instruction_count && !listed->looks[end].is_shown; end++)
        cost.self = weight_add(cost.self, listed->costs[end].cost.self);
    add_row(lister, cost, TONE_FAINT, "",
            arena_format(&lister->sheet->arena, "    ... %u instructions", end - from));
    return end;
}

static void add_routine(struct lister *lister, const struct excerpt *excerpt)
{
    const struct code_routine *routine = excerpt_routine(lister->costs, excerpt);
    const struct machine_code *code = &lister->costs->modules[excerpt->module];
    AUTO_FREE struct look *looks = memory_new(routine->instruction_count, sizeof *looks);
    struct listed listed = {excerpt,
                            code,
                            routine,
                            code->instructions.items + routine->first_instruction,
                            lister->costs->instructions.items + excerpt->first_instruction,
                            looks};
    choose_looks(&listed);
    uint64_t hottest = 0;
    for (uint32_t i = 0; i < routine->instruction_count; i++)
        hottest = MAX(hottest, listed.costs[i].is_chosen ? listed.costs[i].cost.total : 0);
    for (uint32_t i = 0; i < routine->instruction_count;) {
        if (!looks[i].is_shown) {
            i = add_fold(lister, &listed, i);
            continue;
        }
        add_sources(lister, &listed, &listed.instructions[i],
                    i && looks[i - 1].is_shown ? &listed.instructions[i - 1] : NULL);
        add_instruction(lister, &listed, i++, hottest);
    }
}

static void add_excerpt(struct lister *lister, const struct excerpt *excerpt, bool has_skid)
{
    struct sheet *sheet = lister->sheet;
    const char *title = excerpt_title(lister->costs, excerpt, &sheet->arena);
    const char *total = sheet_share(sheet, excerpt->cost.total, lister->maker.whole),
               *self = sheet_share(sheet, excerpt->cost.self, lister->maker.whole);
    struct sheet_table *table = lister->maker.table;
    table->heading = arena_format(&sheet->arena, "%s: %s total, %s self", title, total, self);
    if (excerpt->routine == NO_ID) {
        table->footer = arena_format(&sheet->arena, "Not listed: %s.", excerpt->problem);
        return;
    }
    table->footer = has_skid ? SKID_NOTE : NULL;
    add_routine(lister, excerpt);
}

/* Lines come from many headers and libraries. Missing ones are only worth a word if none was found. */
static void tell_of_sources(struct lister *lister, struct findings *notes)
{
    bool found_any = false;
    vector_each (file, &lister->sources.files)
        found_any |= (*file)->lines.count > 0;
    vector_each (problem, &lister->problems) {
        if (problem->code == FINDING_SOURCE_ABSENT && (found_any || problem != lister->problems.items))
            continue;
        /* Whoever reads the report from a file does not see the summary. */
        SHEET_NOTE(lister->sheet, "Caution: %s", finding_sentence(problem, &lister->sheet->arena));
        findings_add(notes, *problem);
    }
}

static bool check_lists_any(const struct code_costs *costs, struct error *error)
{
    vector_each (excerpt, &costs->excerpts)
        if (excerpt->routine != NO_ID)
            return true;
    return FAIL(error, "%s",
                costs->excerpts.count
                    ? costs->excerpts.items[0].problem
                    : "it matches no function that has samples; the report lists those that do");
}

bool sheet_add_instructions(struct sheet *sheet, const struct write_request *request, const bool *chosen,
                            size_t most, struct error *error)
{
    struct code_costs *costs =
        code_costs_new(request_series(request), request->view.weight, chosen, request->code);
    struct lister lister = {sheet, costs, {request->sources, request->profile, &lister.problems}};
    const size_t count = costs->excerpts.count;
    for (size_t i = 0; i < MIN(count, most); i++) {
        lister.maker = row_maker_start(sheet, request, NULL);
        add_excerpt(&lister, &costs->excerpts.items[i], series_has_skid(request_series(request)));
    }
    if (count > most)
        sheet->hint = arena_format(&sheet->arena, "%zu more; --top %zu shows all.", count - most, count);
    tell_of_sources(&lister, request->notes);
    const bool ok = check_lists_any(costs, error);
    findings_free(&lister.problems);
    sources_free(&lister.sources);
    code_costs_free(costs);
    return ok;
}

bool sheet_add_disassembly(struct sheet *sheet, const struct write_request *request, size_t most,
                           struct error *error)
{
    regex_t functions;
    if (!pattern_compile(&functions, request->report.disassemble, error))
        return false;
    AUTO_FREE bool *chosen = code_choose_matching(request->profile, &functions);
    regfree(&functions);
    if (sheet_add_instructions(sheet, request, chosen, most, error))
        return true;
    error_prefix(error, arena_format(&sheet->arena, "--disassemble %s", request->report.disassemble));
    return false;
}
