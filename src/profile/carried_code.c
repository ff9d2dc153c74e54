#include "profile/carried_code.h"

#include <inttypes.h>

#include "base/sort.h"
#include "base/text.h"

static const char FUNCTION_LINE[] = "function\t";

/* ---- Writing ---- */

struct routine_writer {
    const struct machine_code *code;
    const struct code_routine *routine;
    TABLE(uint32_t) functions; /* those of the code that have had their line */
    char_vector text;
};

static void put_field(struct routine_writer *writer, string_id field, char after)
{
    text_append_escaped(&writer->text, machine_code_text(writer->code, field), TEXT_VISIBLE);
    text_append(&writer->text, "%c", after);
}

static void put_function(struct routine_writer *writer, uint32_t id)
{
    const size_t known = writer->functions.count;
    if (table_intern(&writer->functions, &id, sizeof id) != known)
        return;
    const struct function *function = &writer->code->functions.items[id];
    text_append(&writer->text, "%s", FUNCTION_LINE);
    put_field(writer, function->name, '\t');
    put_field(writer, function->system_name, '\t');
    put_field(writer, function->file, '\n');
}

static void put_instruction(struct routine_writer *writer, const struct code_instruction *instruction)
{
    const struct machine_code *code = writer->code;
    const uint32_t first = instruction->first_frame, end = first + instruction->frame_count;
    for (uint32_t i = first; i < end; i++)
        put_function(writer, code->frames.items[i].function);
    const bool stays = machine_code_jump_target(code, instruction) != NO_ID;
    text_append(&writer->text, "%u\t%" PRIu64 "\t", instruction->size,
                stays ? instruction->target - writer->routine->offset + 1 : 0);
    put_field(writer, instruction->text, '\t');
    put_field(writer, instruction->target_name, '\t');
    for (uint32_t i = first; i < end; i++) {
        const struct code_frame frame = code->frames.items[i];
        text_append(&writer->text, "%s%u %u", i > first ? " " : "",
                    table_find(&writer->functions, &frame.function, sizeof frame.function), frame.line);
    }
    text_append(&writer->text, "\n");
}

char *carried_code_text(const struct machine_code *code, const struct code_routine *routine)
{
    struct routine_writer writer = {code, routine};
    text_append(&writer.text, "%" PRIu64 "\t", routine->elf_vaddr);
    put_field(&writer, routine->symbol, '\n');
    routine_each_instruction(at, routine) put_instruction(&writer, &code->instructions.items[at]);
    table_free(&writer.functions);
    return writer.text.items;
}

/* ---- Reading ---- */

void carried_code_add(struct profile *profile, struct carried_routine routine)
{
    const uint32_t id =
        table_intern(&profile->carried, &routine, KEY_THROUGH(struct carried_routine, module));
    struct module *module = &profile->modules.items[routine.module];
    /* With a build id, they only differ in how much of the debug information was at hand. */
    module->may_mix_builds |= !module->build_id && profile->carried.items[id].text != routine.text;
}

struct routine_reader {
    struct machine_code *code;
    struct code_routine routine; /* as far as it has been read */
    size_t first_function;
    char *line; /* what is left of it; NULL past its last field */
    bool failed;
};

static const char *take_field(struct routine_reader *reader, const char *separator)
{
    reader->failed |= !reader->line;
    return reader->line ? strsep(&reader->line, separator) : "";
}

static string_id take_string(struct routine_reader *reader)
{
    return string_intern(&reader->code->strings, take_field(reader, "\t"));
}

static uint64_t take_number(struct routine_reader *reader, uint64_t most)
{
    const char *field = take_field(reader, "\t ");
    const uint64_t number = strtoull(field, NULL, 10);
    reader->failed |= !*field || field[strspn(field, "0123456789")] || number > most;
    return number;
}

static void read_function(struct routine_reader *reader)
{
    struct function function = {0};
    reader->line += strlen(FUNCTION_LINE);
    function.name = take_string(reader);
    function.system_name = take_string(reader);
    function.file = take_string(reader);
    vector_push(&reader->code->functions, function);
}

static void read_instruction(struct routine_reader *reader, uint64_t routine_size)
{
    struct machine_code *code = reader->code;
    struct code_routine *routine = &reader->routine;
    struct code_instruction instruction = {routine->offset + routine->size,
                                           .first_frame = (uint32_t)code->frames.count};
    instruction.size = (uint8_t)take_number(reader, UINT8_MAX);
    const uint64_t target = take_number(reader, routine_size);
    instruction.target = target ? routine->offset + target - 1 : NO_OFFSET;
    instruction.flow = target ? FLOW_BRANCH : FLOW_UNKNOWN;
    instruction.text = take_string(reader);
    instruction.target_name = take_string(reader);
    for (; reader->line && *reader->line; instruction.frame_count++) {
        const size_t function = reader->first_function + take_number(reader, UINT32_MAX);
        const uint32_t line = (uint32_t)take_number(reader, UINT32_MAX);
        reader->failed |= function >= code->functions.count;
        vector_push(&code->frames, (struct code_frame){(uint32_t)function, line});
    }
    reader->failed |= !instruction.size;
    routine->size += instruction.size;
    routine->instruction_count++;
    vector_push(&code->instructions, instruction);
}

static bool read_routine(const struct profile *profile, const struct carried_routine *carried,
                         struct machine_code *code)
{
    AUTO_FREE char *text = string_format("%s", profile_text(profile, carried->text));
    char *rest = text, *end = text + strlen(text);
    struct routine_reader reader = {
        code,
        {carried->offset, .first_instruction = (uint32_t)code->instructions.count},
        code->functions.count,
        text_next_line(&rest, end)};
    reader.routine.elf_vaddr = take_number(&reader, UINT64_MAX);
    reader.routine.symbol = take_string(&reader);
    while (!reader.failed && (reader.line = text_next_line(&rest, end))) {
        if (text_starts_with(reader.line, FUNCTION_LINE))
            read_function(&reader);
        else
            read_instruction(&reader, carried->size);
    }
    vector_push(&code->routines, reader.routine);
    return !reader.failed && reader.routine.size == carried->size &&
           carried->size <= UINT64_MAX - carried->offset;
}

static bool is_requested(const struct code_request *request, const struct carried_routine *routine)
{
    const size_t rank = vector_rank(&request->offsets, routine->offset + routine->size - 1);
    return routine->size && rank && request->offsets.items[rank - 1] >= routine->offset;
}

bool carried_code_read(const struct code_request *request, struct machine_code *code, struct error *error)
{
    const struct profile *profile = request->profile;
    AUTO_FREE VECTOR(struct carried_routine) wanted = {0};
    vector_each (routine, &profile->carried) {
        code->is_carried |= routine->module == request->module;
        if (routine->module == request->module && is_requested(request, routine))
            vector_push(&wanted, *routine);
    }
    vector_sort_by_key(&wanted);
    bool ok = true;
    /* Merged archives may overlap, where one had symbols and the other only unwind tables. */
    vector_each (routine, &wanted)
        ok = ok && (machine_code_routine_at(code, routine->offset) != NO_ID ||
                    read_routine(profile, routine, code));
    return ok ||
           FAIL(error, "the code of %s in the archive is damaged", module_name(profile, request->module));
}
