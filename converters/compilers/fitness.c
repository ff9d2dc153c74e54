#include "converters/compilers/fitness.h"

enum {
    ENOUGH_SAMPLES = 10000,
    /* A sample's branch records tell of several blocks, and tell exactly. */
    ENOUGH_SAMPLES_WITH_BRANCHES = 1000,
    NOTABLE_PERCENT = 5,
    /* Code of this size is sure to have a line that branches. */
    INSTRUCTIONS_WITH_A_DISCRIMINATOR = 100,
};

struct unplaced {
    double samples, samples_with_lines;
    const struct hit *heaviest;
};

static struct unplaced find_unplaced(const struct program *program, const struct machine_code *code)
{
    struct unplaced unplaced = {0};
    vector_each (hit, &program->hits) {
        const uint32_t at = machine_code_instruction_at(code, hit->offset);
        const struct code_instruction *instruction = at == NO_ID ? NULL : &code->instructions.items[at];
        if (instruction && instruction_has_position(code, instruction))
            continue;
        unplaced.samples += hit->samples;
        if (instruction && instruction->frame_count && code->frames.items[instruction->first_frame].line)
            unplaced.samples_with_lines += hit->samples;
        if (!unplaced.heaviest || hit->samples > unplaced.heaviest->samples)
            unplaced.heaviest = hit;
    }
    return unplaced;
}

static bool has_any_position(const struct machine_code *code)
{
    vector_each (instruction, &code->instructions)
        if (instruction_has_position(code, instruction))
            return true;
    return false;
}

static bool lacks_discriminators(const struct machine_code *code)
{
    vector_each (frame, &code->frames)
        if (frame->discriminator)
            return false;
    return code->instructions.count >= INSTRUCTIONS_WITH_A_DISCRIMINATOR;
}

static const char *symbol_at(const struct machine_code *code, uint64_t offset)
{
    const uint32_t at = machine_code_routine_at(code, offset);
    const string_id symbol = at == NO_ID ? 0 : code->routines.items[at].symbol;
    return symbol ? machine_code_text(code, symbol) : "a function without a name";
}

bool fitness_check(const struct program *program, const struct machine_code *code, bool needs_discriminators,
                   struct findings *notes, struct error *error)
{
    const struct unplaced unplaced = find_unplaced(program, code);
    if (!has_any_position(code) && unplaced.samples_with_lines > 0)
        return FAIL(error,
                    "the debug information of %s does not say on which line each function starts; build it "
                    "with -g, or add clang's -fdebug-info-for-profiling, and record again",
                    program->path);
    if (!has_any_position(code))
        return FAIL(error,
                    "%s has no line tables; build it with -g and record again, pass its debug file with "
                    "--binary-dir, or choose another binary with --program",
                    program->path);

    if (unplaced.heaviest && unplaced.samples * 100 >= NOTABLE_PERCENT * (double)program->samples)
        findings_add(notes, (struct finding){.code = FINDING_PROGRAM_LACKS_LINES,
                                             .subject = program->path,
                                             .detail = symbol_at(code, unplaced.heaviest->offset),
                                             .count = (uint64_t)unplaced.samples,
                                             .whole = program->samples});
    if (needs_discriminators && lacks_discriminators(code))
        findings_add(
            notes, (struct finding){.code = FINDING_PROGRAM_LACKS_DISCRIMINATORS, .subject = program->path});
    const struct finding note = {.code = FINDING_PROGRAM_FEW_SAMPLES,
                                 .subject = program->path,
                                 .count = program->samples,
                                 .size =
                                     program->passages.count ? ENOUGH_SAMPLES_WITH_BRANCHES : ENOUGH_SAMPLES};
    if (note.count < note.size)
        findings_add(notes, note);
    return true;
}
