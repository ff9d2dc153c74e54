/*
 * How to get from a function's registers, at one instruction, to its caller's, in a form that is cheap to
 * keep and to apply. The CFA is the stack pointer as it was just before the call.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { CFI_MAX_REGISTERS = 32 };

enum cfi_kind {
    CFI_UNDEFINED,
    CFI_REGISTER,            /* the register `base`, plus `offset` */
    CFI_CFA,                 /* the CFA plus `offset` */
    CFI_SAVED,               /* stored at the CFA plus `offset` */
    CFI_EXPRESSION,          /* the result of `expression` */
    CFI_SAVED_AT_EXPRESSION, /* stored at that result */
};

struct cfi_value {
    union {
        int32_t offset;
        uint32_t expression_size;
    };
    uint8_t kind;   /* enum cfi_kind */
    uint8_t target; /* the caller's register that this is the value of */
    union {
        uint8_t base;
        uint8_t starts_from_cfa; /* as every expression does but the CFA's own */
    };
    uint8_t swap;              /* the expression's byte order is not the host's */
    const uint8_t *expression; /* borrowed until cfi_free */
};

/* Unused bytes are zero, so rows can be compared and hashed. */
struct cfi_row {
    struct cfi_value cfa;
    struct cfi_value return_address; /* undefined in a thread's first function */
    uint32_t moved_count;
    uint16_t is_from_debug_frame;
    uint16_t is_signal_frame; /* the caller was interrupted: its address is not that after a call */
    struct cfi_value moved[CFI_MAX_REGISTERS]; /* only the registers that are now kept elsewhere */
};

/* Where the caller's value of a register has moved, or NULL. */
static inline const struct cfi_value *cfi_row_moved(const struct cfi_row *row, unsigned target)
{
    for (size_t i = 0; i < row->moved_count; i++)
        if (row->moved[i].target == target)
            return &row->moved[i];
    return NULL;
}
