#include "tests/unit/support/unit.h"

#include "arch/x86_frame.h"

#define LINK "\x55\x48\x89\xe5"
#define PUSH_RBX "\x53"
#define POP_RBX "\x5b"
#define PUSH_R13 "\x41\x55"
#define POP_R13 "\x41\x5d"
#define PUSH_0 "\x6a\x00"
#define SUB_16 "\x48\x83\xec\x10"
#define ADD_16 "\x48\x83\xc4\x10"
#define SUB_4096 "\x48\x81\xec\x00\x10\x00\x00"
#define SUB_16_FROM_R12 "\x49\x83\xec\x10"
#define BRANCH "\x74\x01"
#define CALL "\xe8\x00\x00\x00\x00"
#define RETURN "\x5d\xc3"

enum { UNKNOWN = -1 };

static int64_t depth_in(const char *code, size_t size, size_t at)
{
    uint64_t depth;
    return x86_frame_depth((struct bytes){(const uint8_t *)code, size}, at, &depth) ? (int64_t)depth
                                                                                    : UNKNOWN;
}

/* At the last byte of a call that stands between these. */
#define DEPTH(before, after)                                                                                 \
    depth_in(before CALL after, sizeof(before CALL after) - 1, sizeof(before CALL) - 2)

static void pushes_and_subtractions_add_up(void **state)
{
    (void)state;
    assert_int_equal(DEPTH(LINK, RETURN), 0);
    assert_int_equal(DEPTH(LINK PUSH_R13 PUSH_RBX SUB_4096 SUB_16_FROM_R12, RETURN), 16 + 4096);
}

static void arguments_count_only_for_their_own_call(void **state)
{
    (void)state;
    assert_int_equal(DEPTH(LINK SUB_16 PUSH_0 PUSH_0, ADD_16 CALL), 32);
    assert_int_equal(DEPTH(LINK SUB_16 PUSH_0 PUSH_0 CALL ADD_16, RETURN), 16);
}

static void an_early_return_leaves_the_frame_to_what_follows(void **state)
{
    (void)state;
    assert_int_equal(DEPTH(LINK PUSH_R13 PUSH_RBX SUB_16 BRANCH ADD_16 POP_RBX POP_R13 RETURN, RETURN), 32);
}

static void a_frame_that_is_absent_or_varies_has_no_depth(void **state)
{
    (void)state;
    assert_int_equal(DEPTH(SUB_16, LINK), UNKNOWN);
    assert_int_equal(DEPTH(LINK "\x48\x83\xe4\xe0" /* and $-32, %rsp */, RETURN), UNKNOWN);
    assert_int_equal(DEPTH(LINK "\x48\x89\xc4" /* mov %rax, %rsp */, RETURN), UNKNOWN);
    /* A loop may lead back from there. */
    assert_int_equal(DEPTH(LINK, "\x48\x29\xc4" /* sub %rax, %rsp */ BRANCH), UNKNOWN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pushes_and_subtractions_add_up),
        cmocka_unit_test(arguments_count_only_for_their_own_call),
        cmocka_unit_test(an_early_return_leaves_the_frame_to_what_follows),
        cmocka_unit_test(a_frame_that_is_absent_or_varies_has_no_depth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
