/*
 * Call frame information: how to get from a function's registers, at one instruction, to its caller's.
 *
 * libdw replays a function's whole table for every question, so rows are given in a plain form that is cheap
 * to keep and to apply. The CFA is the stack pointer as it was just before the call.
 */
#pragma once

#include <elfutils/libdw.h>

#include "binary/binary.h"

enum { CFI_MAX_REGISTERS = 32 };

enum cfi_kind {
    CFI_UNDEFINED,
    CFI_REGISTER,            /* the register `base`, plus `offset` */
    CFI_CFA,                 /* the CFA plus `offset` */
    CFI_SAVED,               /* stored at the CFA plus `offset` */
    CFI_EXPRESSION,          /* the result of `operations` */
    CFI_SAVED_AT_EXPRESSION, /* stored at that result */
};

struct cfi_value {
    int32_t offset;
    uint8_t kind;   /* enum cfi_kind */
    uint8_t target; /* the caller's register that this is the value of */
    uint8_t base;
    uint8_t operation_count;
    const Dwarf_Op *operations; /* borrowed until cfi_free */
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

/* For one thread. Reads nothing until it is asked. */
struct cfi *cfi_new(struct binary *binary);
void cfi_free(struct cfi *cfi);

/* From .eh_frame, else from .debug_frame. Registers from `register_count` up are left out. */
MUST_CHECK bool cfi_find(struct cfi *cfi, uint64_t elf_vaddr, unsigned register_count, struct cfi_row *row);

/* Where the caller's value of a register has moved, or NULL. */
const struct cfi_value *cfi_row_moved(const struct cfi_row *row, unsigned target);
