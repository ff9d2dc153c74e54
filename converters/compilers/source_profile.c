#include "converters/compilers/source_profile.h"

#include "base/sort.h"
#include "converters/compilers/fitness.h"
#include "converters/compilers/from_branches.h"
#include "converters/compilers/from_samples.h"

/* Far above any real count, and low enough for the compilers to add many up. */
#define LARGEST_COUNT 1e15

/* What a line has got from the routine that last had code for it. */
struct share {
    uint32_t routine;
    uint64_t count;
};

struct folding {
    struct source_profile *profile;
    const struct dialect *dialect;
    const struct machine_code *code;
    string_id *names;            /* by the code's functions */
    uint32_t *line_of;           /* by instruction, or NO_ID */
    VECTOR(struct share) shares; /* by line */
};

static uint64_t rounded(double count)
{
    return count > 0 ? (uint64_t)(MIN(count, LARGEST_COUNT) + 0.5) : 0;
}

static string_id name_of(const struct folding *folding, string_id symbol)
{
    const char *text = machine_code_text(folding->code, symbol);
    return string_intern_bytes(&folding->profile->names, text, folding->dialect->name_length(text));
}

static struct position position_of(const struct folding *folding, const struct code_frame *frame)
{
    return (struct position){(frame->line - folding->code->functions.items[frame->function].start_line) &
                                 0xffff,
                             folding->dialect->read_discriminator(frame->discriminator).block};
}

uint32_t source_profile_add(struct source_profile *profile, struct instance instance)
{
    const size_t known = profile->instances.count;
    const uint32_t id = table_intern(&profile->instances, &instance, KEY_THROUGH(struct instance, name));
    if (id == known)
        vector_push(&profile->instances.items[instance.caller].callees, id);
    return id;
}

/* Adds to the total of each instance on the way to the innermost, which it returns. */
static uint32_t descend(struct folding *folding, const struct code_instruction *instruction, uint64_t amount)
{
    struct source_profile *profile = folding->profile;
    const struct code_frame *frames = &folding->code->frames.items[instruction->first_frame];
    uint32_t id = ROOT_INSTANCE;
    struct position call = {0};
    for (uint32_t depth = instruction->frame_count; depth--;) {
        const string_id name = folding->names[frames[depth].function];
        /* gcc splits functions, and describes a part that it has put back as a call from the first line. */
        if (id == ROOT_INSTANCE || call.line || name != profile->instances.items[id].name) {
            id = source_profile_add(profile, (struct instance){id, call, name});
            profile->instances.items[id].total = weight_add(profile->instances.items[id].total, amount);
        }
        call = position_of(folding, &frames[depth]);
    }
    return id;
}

/* A line ran as often as the busiest of its instructions. Clones of a function add up. */
static uint32_t add_instruction(struct folding *folding, uint32_t routine,
                                const struct code_instruction *instruction, double executions)
{
    struct source_profile *profile = folding->profile;
    const struct code_frame *leaf = &folding->code->frames.items[instruction->first_frame];
    const struct counted_line key = {descend(folding, instruction, rounded(executions) * instruction->size),
                                     position_of(folding, leaf)};
    /* With branch records, code that belongs to no line is written, as llvm-profgen does. */
    if (!leaf->line && !profile->is_measured)
        return NO_ID;
    const uint32_t id = table_intern(&profile->lines, &key, KEY_THROUGH(struct counted_line, position));
    if (id == folding->shares.count) {
        vector_push(&folding->shares, (struct share){routine});
        vector_push(&profile->instances.items[key.instance].lines, id);
    }
    struct share *share = &folding->shares.items[id];
    if (share->routine != routine)
        *share = (struct share){routine};
    const uint64_t count =
        rounded(executions * folding->dialect->read_discriminator(leaf->discriminator).copies);
    if (count > share->count) {
        profile->lines.items[id].count = weight_add(profile->lines.items[id].count, count - share->count);
        share->count = count;
    }
    return id;
}

/* Whether a symbol is a function that can be called: not a stub, nor a part that was set aside. */
static bool is_whole_function(const char *symbol)
{
    return *symbol && !strchr(symbol, '@') && !strstr(symbol, ".cold") && !strstr(symbol, ".part.");
}

static void add_routine(struct folding *folding, uint32_t id, const struct executions *executions)
{
    const struct machine_code *code = folding->code;
    const struct code_routine *routine = &code->routines.items[id];
    uint32_t function = NO_ID;
    for (uint32_t i = routine->first_instruction; i < routine->first_instruction + routine->instruction_count;
         i++) {
        const struct code_instruction *instruction = &code->instructions.items[i];
        folding->line_of[i] = NO_ID;
        if (!instruction_has_position(code, instruction))
            continue;
        folding->line_of[i] = add_instruction(folding, id, instruction, executions->by_instruction[i]);
        function = code->frames.items[instruction->first_frame + instruction->frame_count - 1].function;
    }
    if (function != NO_ID && is_whole_function(machine_code_text(code, routine->symbol))) {
        const uint32_t at =
            source_profile_add(folding->profile, (struct instance){.name = folding->names[function]});
        folding->profile->instances.items[at].entries += rounded(executions->entries[id]);
    }
}

static void add_call(struct folding *folding, const struct call_count *call)
{
    const uint32_t at = folding->line_of[call->instruction];
    if (at == NO_ID || !rounded(call->count) ||
        !is_whole_function(machine_code_text(folding->code, call->callee)))
        return;
    const struct call_target target = {name_of(folding, call->callee), rounded(call->count)};
    vector_push(&folding->profile->lines.items[at].targets, target);
}

/* ---- Order ---- */

static int compare_target_names(const void *a, const void *b)
{
    return COMPARE(((const struct call_target *)a)->name, ((const struct call_target *)b)->name);
}

static int compare_target_counts(const void *a, const void *b)
{
    const struct call_target *left = a, *right = b;
    return left->count != right->count ? COMPARE(right->count, left->count) : compare_target_names(a, b);
}

static void join_targets(struct counted_line *line)
{
    vector_sort(&line->targets, compare_target_names);
    vector_each (target, &line->targets) {
        if (target != line->targets.items && target[-1].name == target->name) {
            target->count = weight_add(target->count, target[-1].count);
            target[-1].count = 0;
        }
    }
    vector_retain(target, &line->targets, target->count);
    vector_sort(&line->targets, compare_target_counts);
}

static int compare_lines(const void *a, const void *b, void *context)
{
    const struct source_profile *profile = context;
    const struct counted_line *left = &profile->lines.items[*(const uint32_t *)a],
                              *right = &profile->lines.items[*(const uint32_t *)b];
    if (left->position.line != right->position.line)
        return COMPARE(left->position.line, right->position.line);
    return left->count != right->count ? COMPARE(left->count, right->count)
                                       : COMPARE(left->position.discriminator, right->position.discriminator);
}

static int compare_callees(const void *a, const void *b, void *context)
{
    const struct source_profile *profile = context;
    const struct instance *left = &profile->instances.items[*(const uint32_t *)a],
                          *right = &profile->instances.items[*(const uint32_t *)b];
    if (left->position.line != right->position.line)
        return COMPARE(left->position.line, right->position.line);
    return left->total != right->total ? COMPARE(right->total, left->total) : COMPARE(left, right);
}

static void put_in_order(struct source_profile *profile)
{
    vector_each (line, &profile->lines)
        join_targets(line);
    vector_each (instance, &profile->instances) {
        vector_sort_with(&instance->lines, compare_lines, profile);
        vector_sort_with(&instance->callees, compare_callees, profile);
    }
}

/* ---- The whole ---- */

static void fold(const struct machine_code *code, const struct executions *executions,
                 const struct dialect *dialect, struct source_profile *profile)
{
    AUTO_FREE string_id *names = memory_new(code->functions.count, sizeof *names);
    AUTO_FREE uint32_t *line_of = memory_new(code->instructions.count, sizeof *line_of);
    struct folding folding = {profile, dialect, code, names, line_of};
    profile->is_measured = executions->is_measured;
    table_intern(&profile->instances, &(struct instance){NO_ID}, KEY_THROUGH(struct instance, name));
    for (size_t i = 0; i < code->functions.count; i++)
        names[i] = name_of(&folding, code->functions.items[i].system_name);
    for (uint32_t id = 0; id < code->routines.count; id++)
        add_routine(&folding, id, executions);
    vector_each (call, &executions->calls)
        add_call(&folding, call);
    vector_free(&folding.shares);
    put_in_order(profile);
}

static bool read_code(const struct write_request *request, const struct program *program,
                      struct machine_code *code, struct error *error)
{
    struct code_request wanted = {request->profile, program->module};
    vector_each (hit, &program->hits)
        vector_push(&wanted.offsets, hit->offset);
    vector_each (passage, &program->passages)
        vector_push(&wanted.offsets, passage->to);
    vector_sort_by_key(&wanted.offsets);
    const bool ok = request->code->read(request->code, &wanted, code, error);
    vector_free(&wanted.offsets);
    return ok;
}

bool source_profile_build(const struct write_request *request, const struct dialect *dialect,
                          struct source_profile *profile, struct error *error)
{
    AUTO(program_free) struct program program = {0};
    AUTO(machine_code_free) struct machine_code code = {0};
    const bool ok = program_choose(request, &program, error) && read_code(request, &program, &code, error) &&
                    fitness_check(&program, &code, dialect->needs_discriminators, request->notes, error);
    if (ok) {
        AUTO(executions_free)
        struct executions executions = program.passages.count ? executions_from_branches(&program, &code)
                                                              : executions_from_samples(&program, &code);
        fold(&code, &executions, dialect, profile);
    }
    return ok;
}

void source_profile_free(struct source_profile *profile)
{
    vector_each (instance, &profile->instances) {
        vector_free(&instance->lines);
        vector_free(&instance->callees);
    }
    vector_each (line, &profile->lines)
        vector_free(&line->targets);
    table_free(&profile->instances);
    table_free(&profile->lines);
    string_table_free(&profile->names);
}
