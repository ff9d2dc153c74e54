/* The registers of one frame, and the copy of the stack from which its callers' are restored. */
#pragma once

#include "arch/arch.h"
#include "binary/cfi/row.h"

struct unwind_registers {
    uint64_t values[ARCH_MAX_REGISTERS];
    uint32_t known; /* a bit for each */
};

struct unwind_frame {
    const struct arch *arch;
    struct unwind_registers registers;
    uint64_t pc;
    uint64_t cfa; /* set while a row is applied */

    struct cursor stack;
    uint64_t stack_start; /* the run-time address of its first byte */
    bool ran_out;         /* something was sought outside the copy */
};

/* Addresses wrap at the size of a word. */
static inline uint64_t frame_wrap(const struct unwind_frame *frame, uint64_t value)
{
    return frame->arch->word_size == 8 ? value : (uint32_t)value;
}

static inline bool frame_register(const struct unwind_frame *frame, uint64_t number, uint64_t *value)
{
    if (number >= ARCH_MAX_REGISTERS || !(frame->registers.known >> number & 1))
        return false;
    *value = frame->registers.values[number];
    return true;
}

ALWAYS_INLINE bool frame_load(struct unwind_frame *frame, uint64_t runtime_addr, uint64_t *word)
{
    const uint64_t offset = runtime_addr - frame->stack_start;
    const size_t size = frame->arch->word_size;
    *word = 0;
    if (frame->stack.left < size || offset > frame->stack.left - size) {
        frame->ran_out = true;
        return false;
    }
    struct cursor slot = {frame->stack.at + offset, sizeof *word, frame->stack.swap};
    *word = cursor_word(&slot, size);
    return true;
}

/* Runs the DWARF expression of `value`. False if it is malformed or needs what was not sampled. */
MUST_CHECK bool frame_evaluate(struct unwind_frame *frame, const struct cfi_value *value, uint64_t *result);
