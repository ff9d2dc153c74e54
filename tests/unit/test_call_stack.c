/* The branch-driven call stack, fed by hand. Function F lies at F * 0x100; a location's offset is its letter.
 */
#include "support/unit.h"
#include "trace/call_stack.h"

static int set_up(void **state)
{
    struct call_stack *stack = memory_new(1, sizeof *stack);
    *stack = (struct call_stack){profile_new(), .keeps_calls = true};
    *state = stack;
    return 0;
}

static int tear_down(void **state)
{
    struct call_stack *stack = *state;
    profile_free(stack->profile);
    call_stack_free(stack);
    free(stack);
    return 0;
}

static location_id located(const struct call_stack *stack, char function, enum location_kind kind)
{
    return profile_location(stack->profile, NO_MODULE, (uint64_t)function, kind);
}

/* 'K' is the kernel, and 'R' is _Unwind_Resume. */
static struct place place(const struct call_stack *stack, char function, uint64_t offset)
{
    return (struct place){(uint64_t)function * 0x100 + offset, located(stack, function, LOCATION_FUNCTION),
                          offset == 0, function == 'K', function == 'R'};
}

static struct departure departure(const struct call_stack *stack, char function, uint64_t return_offset)
{
    return (struct departure){located(stack, function, LOCATION_CODE),
                              (uint64_t)function * 0x100 + return_offset,
                              located(stack, function, LOCATION_FUNCTION)};
}

typedef void branch_function(struct call_stack *, struct departure, const struct place *);

/* Runs ten instructions in twenty cycles and a nanosecond; the last is a branch that would return to 0x10. */
static void branch(struct call_stack *stack, branch_function *take, char from, char to, uint64_t to_offset)
{
    stack->counts.of[COUNT_INSTRUCTIONS] += 10;
    stack->counts.of[COUNT_CYCLES] += 20;
    stack->counts.of[COUNT_BRANCHES]++;
    stack->time_ns++;
    const struct place target = place(stack, to, to_offset);
    take(stack, departure(stack, from, 0x10), &target);
}

static void resume(struct call_stack *stack, char function, uint64_t offset)
{
    const struct place at = place(stack, function, offset);
    call_stack_resume(stack, &at);
}

/* Starts in the first function, which calls the second, and so on. */
static struct call_stack *running(void **state, const char *functions)
{
    struct call_stack *stack = *state;
    resume(stack, functions[0], 0);
    for (const char *at = functions; at[1]; at++)
        branch(stack, call_stack_call, at[0], at[1], 0);
    return stack;
}

/* Root first; '?' is the truncated root. */
static void assert_stack(const struct call_stack *stack, const char *expected)
{
    const struct profile *profile = stack->profile;
    char letters[32] = "", *first = letters + sizeof letters - 1;
    *--first = (char)profile->locations.items[vector_last(&stack->frames)->function].offset;
    for (stack_id id = call_stack_callers(stack); id != EMPTY_STACK && first > letters;
         id = profile->stacks.items[id].parent) {
        const struct location *location = &profile->locations.items[profile->stacks.items[id].location];
        *--first = (char)(location->kind == LOCATION_TRUNCATED ? '?' : location->offset);
    }
    assert_string_equal(first, expected);
}

TEST(a_call_record_includes_its_callees_and_its_return)
{
    struct call_stack *stack = running(state, "abc");
    branch(stack, call_stack_return, 'c', 'b', 0x10);
    branch(stack, call_stack_return, 'b', 'a', 0x10);
    assert_stack(stack, "a");
    const struct call *b = &stack->profile->calls.items[1], *c = b + 1;
    assert_int_equal(b->counts[COUNT_INSTRUCTIONS], 30);
    assert_int_equal(b->counts[COUNT_CYCLES], 60);
    assert_int_equal(b->counts[COUNT_BRANCHES], 3);
    assert_int_equal(b->start_ns, 1);
    assert_int_equal(b->end_ns, 4);
    assert_int_equal(c->counts[COUNT_INSTRUCTIONS], 10);
}

TEST(no_records_are_kept_unless_asked_for)
{
    ((struct call_stack *)*state)->keeps_calls = false;
    struct call_stack *stack = running(state, "abc");
    call_stack_clear(stack);
    assert_int_equal(stack->profile->calls.count, 0);
}

TEST(a_tail_call_ends_with_its_caller)
{
    struct call_stack *stack = running(state, "ab");
    branch(stack, call_stack_jump, 'b', 'c', 0);
    assert_stack(stack, "abc");
    branch(stack, call_stack_return, 'c', 'a', 0x10);
    assert_stack(stack, "a");
}

TEST(endless_tail_calls_do_not_grow_the_stack)
{
    struct call_stack *stack = running(state, "ab");
    for (int i = 0; i < 100; i++) {
        branch(stack, call_stack_jump, 'b', 'c', 0);
        branch(stack, call_stack_jump, 'c', 'b', 0);
    }
    assert_stack(stack, "ab");
    for (int function = 'c'; function < 'z'; function++)
        branch(stack, call_stack_jump, (char)(function - 1), (char)function, 0);
    assert_true(stack->frames.count < 20);
}

TEST(a_return_with_no_call_finds_a_caller_under_unknown_ones)
{
    struct call_stack *stack = running(state, "b");
    branch(stack, call_stack_return, 'b', 'a', 0x30);
    assert_stack(stack, "?a");
}

TEST(a_return_ends_the_calls_above_it_that_never_returned)
{
    struct call_stack *stack = running(state, "abcd");
    branch(stack, call_stack_return, 'd', 'a', 0x10);
    assert_stack(stack, "a");
}

TEST(a_jump_into_a_caller_unwinds_to_it)
{
    struct call_stack *stack = running(state, "abcd");
    branch(stack, call_stack_jump, 'd', 'b', 0x40);
    assert_stack(stack, "ab");
}

TEST(an_exception_lands_in_the_cold_part_that_threw_it)
{
    struct call_stack *stack = running(state, "ab");
    branch(stack, call_stack_call, 'B', 't', 0);
    branch(stack, call_stack_jump, 't', 'B', 0x40);
    assert_stack(stack, "ab");
}

TEST(an_exception_that_is_passed_on_leaves_a_level_of_a_recursion)
{
    struct call_stack *stack = running(state, "abbbR");
    branch(stack, call_stack_jump, 'R', 'b', 0x40);
    assert_stack(stack, "abb");
}

TEST(a_retpoline_is_a_tail_call)
{
    struct call_stack *stack = running(state, "at");
    branch(stack, call_stack_return, 't', 'b', 0);
    assert_stack(stack, "atb");
    branch(stack, call_stack_return, 'b', 'a', 0x10);
    assert_stack(stack, "a");
}

TEST(a_switch_to_another_coroutine_keeps_no_frame)
{
    struct call_stack *stack = running(state, "abs");
    branch(stack, call_stack_return, 's', 'x', 0x20);
    assert_stack(stack, "?x");
}

TEST(the_kernel_sits_on_what_it_interrupted)
{
    struct call_stack *stack = running(state, "ab");
    call_stack_pause(stack, departure(stack, 'b', 0x22));
    resume(stack, 'K', 0);
    resume(stack, 'K', 8);
    assert_stack(stack, "abK");
    resume(stack, 'b', 0x22);
    assert_stack(stack, "ab");
}

TEST(a_signal_handler_ends_with_sigreturn_even_in_the_function_it_interrupted)
{
    struct call_stack *stack = running(state, "ab");
    call_stack_pause(stack, departure(stack, 'b', 0x22));
    resume(stack, 'b', 0);
    assert_stack(stack, "abb");
    branch(stack, call_stack_return, 'b', 'r', 0);
    assert_stack(stack, "abr");
    call_stack_pause(stack, departure(stack, 'r', 0x09));
    resume(stack, 'b', 0x22);
    assert_stack(stack, "ab");
}

TEST(a_gap_ends_every_frame)
{
    struct call_stack *stack = running(state, "abc");
    call_stack_lose_track(stack);
    stack->time_ns = 100;
    resume(stack, 'b', 0x10);
    assert_stack(stack, "?b");
    assert_int_equal(stack->profile->calls.items[0].end_ns, 2);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_call_record_includes_its_callees_and_its_return),
        CASE(no_records_are_kept_unless_asked_for),
        CASE(a_tail_call_ends_with_its_caller),
        CASE(endless_tail_calls_do_not_grow_the_stack),
        CASE(a_return_with_no_call_finds_a_caller_under_unknown_ones),
        CASE(a_return_ends_the_calls_above_it_that_never_returned),
        CASE(a_jump_into_a_caller_unwinds_to_it),
        CASE(an_exception_lands_in_the_cold_part_that_threw_it),
        CASE(an_exception_that_is_passed_on_leaves_a_level_of_a_recursion),
        CASE(a_retpoline_is_a_tail_call),
        CASE(a_switch_to_another_coroutine_keeps_no_frame),
        CASE(the_kernel_sits_on_what_it_interrupted),
        CASE(a_signal_handler_ends_with_sigreturn_even_in_the_function_it_interrupted),
        CASE(a_gap_ends_every_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
