/*
 * What differs between processors: one constant table each, usable on any host.
 *
 * Registers go by their DWARF numbers, except where a name says `perf`.
 */
#pragma once

#include <elf.h>

#include "base/cursor.h"

enum { ARCH_MAX_REGISTERS = 32, NO_REGISTER = 255 };

/* Where a linked frame keeps its caller's state, in bytes from the frame pointer. */
struct frame_record {
    int8_t frame_pointer_at, return_address_at;
    int8_t caller_stack_at; /* the caller's stack pointer is at least this far up */
    bool fixes_stack;       /* and exactly so */
};

/* For a signal trampoline that comes without call frame information: its code, and the kernel's layout. */
struct signal_frame {
    const char *code;
    uint8_t code_size;
    uint16_t registers_at;             /* in bytes above the stack pointer */
    uint8_t slots[ARCH_MAX_REGISTERS]; /* in words from there */
    uint8_t pc_slot;
};

struct arch {
    const char *name;
    uint16_t machine; /* as ELF numbers them */
    uint8_t word_size;

    uint8_t register_count;
    uint8_t perf_index[ARCH_MAX_REGISTERS]; /* each register's bit in sample_regs_user, or NO_REGISTER */
    uint8_t perf_pc_index;
    uint8_t stack_pointer;
    uint8_t frame_pointer; /* NO_REGISTER: frames have no standard layout */
    uint8_t link_register; /* NO_REGISTER: a call pushes its return address */
    uint32_t preserved;    /* the registers that a function leaves as it found them */

    uint64_t address_mask;   /* clears signatures and mode bits from a return address */
    uint8_t cfa_above_stack; /* how far the CFA lies above the caller's stack pointer */
    struct frame_record record;
    const struct signal_frame *signal_frame;

    const struct arch *narrow;                  /* what this processor's 32-bit processes are, or NULL */
    const struct instruction_set *instructions; /* NULL: leaf callers are not sought */
};

/* By the name that perf records, which is uname's. NULL if it is unknown. */
const struct arch *arch_by_name(const char *name);
const struct arch *arch_by_machine(unsigned elf_machine, size_t word_size);

/* What a sample's process is, given its PERF_SAMPLE_REGS_ABI_*. NULL for NULL, or if that is unknown. */
const struct arch *arch_for_abi(const struct arch *arch, uint64_t registers_abi);

/* How far the CFA lies above the stack pointer at a function's first instruction. */
static inline int arch_entry_cfa(const struct arch *arch)
{
    return arch->cfa_above_stack + (arch->link_register == NO_REGISTER ? arch->word_size : 0);
}

/* What a sample holds of its thread's user-mode state. Any part may be empty. */
struct user_state {
    uint64_t register_mask;  /* the event's sample_regs_user */
    struct cursor registers; /* 64 bits for each bit of the mask */
    struct cursor stack;     /* the valid bytes, from the stack pointer up */
    bool stack_is_full;      /* the kernel copied all that was asked for, so there may be more */
};

/* False if the sample lacks that register. */
static inline bool user_register(const struct user_state *state, unsigned perf_index, uint64_t *value)
{
    if (perf_index >= 64 || !(state->register_mask >> perf_index & 1))
        return false;
    struct cursor values = state->registers;
    cursor_array(&values, __builtin_popcountll(state->register_mask & ((1ULL << perf_index) - 1)), 8);
    *value = cursor_u64(&values);
    return !values.failed;
}
