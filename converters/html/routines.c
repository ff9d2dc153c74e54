#include "converters/html/routines.h"

#include <inttypes.h>

#include "views/code/code_captions.h"

/* A line, within the inlined call that `outer` is the line of. */
struct place {
    int32_t outer; /* or -1 */
    string_id name, file;
    uint32_t line;
};

struct code_writer {
    const struct code_costs *hot;
    struct json *json;
    TABLE(struct place) places;
    struct string_table strings;
    struct arena arena;
};

uint32_t *code_number_locations(const struct code_costs *hot)
{
    AUTO_FREE uint32_t *of_instruction = memory_new(hot->instructions.count, sizeof *of_instruction);
    uint32_t count = 0;
    vector_each (excerpt, &hot->excerpts)
        for (uint32_t i = 0; i < excerpt_routine(hot, excerpt)->instruction_count; i++)
            of_instruction[excerpt->first_instruction + i] = ++count;
    uint32_t *numbers = memory_new(hot->profile->locations.count, sizeof *numbers);
    for (location_id id = 0; id < hot->profile->locations.count; id++)
        if (hot->instruction_of_location[id] != NO_ID)
            numbers[id] = of_instruction[hot->instruction_of_location[id]];
    return numbers;
}

static int32_t place_of(struct code_writer *writer, const struct machine_code *code,
                        const struct code_instruction *instruction)
{
    int32_t outer = -1;
    for (uint32_t i = instruction->frame_count; i-- > 0;) {
        const struct code_frame frame = code->frames.items[instruction->first_frame + i];
        const struct function *function = &code->functions.items[frame.function];
        struct place place = {outer, .line = frame.line};
        place.name = string_intern(&writer->strings, machine_code_text(code, function->name));
        place.file = string_intern(&writer->strings, machine_code_text(code, function->file));
        outer = (int32_t)table_intern(&writer->places, &place, sizeof place);
    }
    return outer;
}

static void write_routine(struct code_writer *writer, const struct excerpt *excerpt)
{
    const struct machine_code *code = &writer->hot->modules[excerpt->module];
    const struct code_routine *routine = excerpt_routine(writer->hot, excerpt);
    struct json *json = writer->json;
    json_line(json);
    json_open(json, NULL, '{');
    json_string(json, "title", excerpt_title(writer->hot, excerpt, &writer->arena));
    json_format(json, "address", "\"%" PRIx64 "\"", routine->elf_vaddr);
    json_open(json, "instructions", '[');
    routine_each_instruction(at, routine)
    {
        const struct code_instruction *instruction = &code->instructions.items[at];
        const uint32_t target = machine_code_jump_target(code, instruction);
        json_open(json, NULL, '[');
        json_number(json, NULL, instruction->offset - routine->offset);
        json_string(json, NULL, machine_code_text(code, instruction->text));
        json_string(json, NULL, instruction_destination(code, instruction, &writer->arena));
        json_signed(json, NULL, target == NO_ID ? -1 : (int64_t)target - routine->first_instruction);
        json_signed(json, NULL, place_of(writer, code, instruction));
        json_close(json, ']');
    }
    json_close(json, ']');
    json_close(json, '}');
}

void code_write(const struct write_request *request, const struct code_costs *hot, struct json *json)
{
    struct code_writer writer = {hot, json};
    json_open(json, "code", '{');
    json_string(json, "note", series_has_skid(request_series(request)) ? SKID_NOTE : "");
    json_array(json, "routines", excerpt, &hot->excerpts, write_routine(&writer, excerpt));
    json_array(json, "places", place, &writer.places,
               json_format(json, NULL, "[%d,%u,%u,%u]", place->outer, place->name, place->file, place->line));
    json_open(json, "strings", '[');
    for (string_id id = 0; id < string_count(&writer.strings); id++)
        json_string(json, NULL, string_text(&writer.strings, id));
    json_close(json, ']');
    json_close(json, '}');
    table_free(&writer.places);
    string_table_free(&writer.strings);
    arena_free(&writer.arena);
}
