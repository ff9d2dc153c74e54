/*
 * The rule for leaving the function at an address: the binary's own, or where it has none, one that follows
 * from the architecture's conventions. Each is worked out once per location.
 */
#pragma once

#include "arch/arch.h"
#include "binary/cfi/row.h"
#include "resolve/machine/code.h"
#include "resolve/unwind/expression.h"

enum rule_origin {
    RULE_FROM_CFI,
    RULE_FROM_CODE,     /* a PLT stub, a function's first instruction, or the return from a signal handler */
    RULE_FRAME_POINTER, /* a guess: that the function has linked a standard frame */
    RULE_FRAMELESS, /* the same, of a function that is not seen to link one: its caller would be skipped */
    RULE_NONE,
};

struct unwind_rule {
    enum rule_origin origin;
    uint16_t loses_stack; /* it gives only a lower bound for the caller's stack pointer */
    /* No call returns to the next byte. Such a return address was planted, as at the bottom of a fiber. */
    uint16_t ends_no_call;
    struct cfi_row row;
};

struct unwind_rules *unwind_rules_new(void);
void unwind_rules_free(struct unwind_rules *rules);

/* `location` is that of `address`, or NO_ID if it is unmapped. Never NULL; valid until unwind_rules_free. */
const struct unwind_rule *unwind_rule_at(struct unwind_rules *rules, const struct arch *arch,
                                         struct code_map *code, struct code_address address,
                                         location_id location);

/* What holds as long as a function has not touched the stack. */
struct unwind_rule unwind_entry_rule(const struct arch *arch);

/* Whether `site` is the last byte of a direct call to the function that holds `callee`. */
bool unwind_rules_prove_call(struct unwind_rules *rules, struct code_map *code, struct code_address site,
                             struct code_address callee);

/*
 * For a thread that was found asleep, of which the kernel shows only the stack pointer and the pc: works out
 * the frame pointer from the code of the function at `address`. It stays unknown unless a call is seen to
 * have put a return address above it.
 */
void unwind_rules_recover_frame_pointer(struct unwind_rules *rules, struct code_map *code,
                                        struct code_address address, struct unwind_frame *frame);
