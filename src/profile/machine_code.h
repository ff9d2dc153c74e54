/*
 * The instructions of some functions of one module, each with its lines and the calls inlined at it.
 *
 * A profile does not hold them, but for carried_code.h. An output that needs them asks a `struct
 * code_source`, which reads the module's file only then. Places are offsets in that file, as they are in the
 * profile's locations.
 */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

#define NO_OFFSET UINT64_MAX

/* Where an instruction sends the processor. */
enum code_flow {
    FLOW_NEXT,
    FLOW_CALL,
    FLOW_INDIRECT_CALL,
    FLOW_BRANCH, /* to its target, or to the next */
    FLOW_JUMP,
    FLOW_INDIRECT_JUMP,
    FLOW_RETURN,  /* or a trap */
    FLOW_UNKNOWN, /* bytes that could not be decoded, which may throw off the few instructions after them */
};

struct code_frame {
    uint32_t function; /* an index into `functions` */
    uint32_t line;     /* 0: unknown */
    uint32_t discriminator;
};

struct code_instruction {
    uint64_t offset;
    uint64_t target;         /* of a direct call, branch or jump; else NO_OFFSET */
    string_id target_symbol; /* if a function starts there, as the linker spells it */
    string_id target_name;   /* for display, unless it is a jump within the routine; only with text */
    string_id text;          /* as an assembler takes it; empty unless it was asked for */
    uint32_t first_frame, frame_count; /* innermost first; none where the code has no name */
    enum code_flow flow;
    uint8_t size;
};

/* A function's code, or a part that the compiler set aside under a symbol of its own. */
struct code_routine {
    uint64_t offset, size;
    uint64_t elf_vaddr; /* for generated code, where it was loaded */
    size_t first_byte;
    uint32_t first_instruction, instruction_count;
    string_id symbol; /* empty where only the unwind tables delimit it */
};

/* A zeroed one is empty. Its string ids are its own, and not a profile's. */
struct machine_code {
    struct string_table strings;
    VECTOR(struct code_routine) routines;         /* by offset, and none overlap */
    VECTOR(struct code_instruction) instructions; /* by offset */
    VECTOR(struct code_frame) frames;
    VECTOR(struct function) functions;
    byte_vector bytes;
    bool is_carried; /* by an archive, which has no bytes and only the hot routines */
};

void machine_code_free(struct machine_code *code);

static inline const char *machine_code_text(const struct machine_code *code, string_id id)
{
    return string_text(&code->strings, id);
}

/* The index of the one that holds the byte at this offset, or NO_ID. */
uint32_t machine_code_routine_at(const struct machine_code *code, uint64_t offset);
uint32_t machine_code_instruction_at(const struct machine_code *code, uint64_t offset);

/* The instruction that a jump or a branch leads to, if that is one of its own routine; else NO_ID. */
uint32_t machine_code_jump_target(const struct machine_code *code, const struct code_instruction *jump);

#define routine_each_instruction(index, routine)                                                             \
    for (uint32_t index = (routine)->first_instruction;                                                      \
         (index) < (routine)->first_instruction + (routine)->instruction_count; (index)++)

static inline uint64_t routine_address(const struct code_routine *routine,
                                       const struct code_instruction *instruction)
{
    return routine->elf_vaddr + (instruction->offset - routine->offset);
}

/* What to put after a function's name, which does not tell the part that the compiler set aside. */
static inline const char *routine_part(const char *symbol)
{
    return strstr(symbol, ".cold") ? ".cold" : "";
}

struct code_request {
    const struct profile *profile;
    module_id module;
    u64_vector offsets; /* ascending. The functions that hold them are read; one in none is passed over */
    bool wants_text;    /* it is for a listing, so what an archive carries will do */
};

struct code_source {
    /* Fills an empty `code`, or says why the module's code is not to be had. */
    bool (*read)(const struct code_source *source, const struct code_request *request,
                 struct machine_code *code, struct error *error);
};
