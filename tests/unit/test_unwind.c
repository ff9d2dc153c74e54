#include <capstone/capstone.h>
#include <dwarf.h>

#include "arch/x86_64_common.h"
#include "resolve/unwind/expression.h"
#include "support/unit.h"

#define FAILS UINT64_C(0xbad)
#define EVALUATE(frame, ...) evaluate(frame, (uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))

static uint64_t evaluate(struct unwind_frame *frame, const uint8_t *expression, uint32_t size)
{
    const struct cfi_value value = {.expression = expression,
                                    .expression_size = size,
                                    .starts_from_cfa = frame->cfa != 0,
                                    .swap = HOST_IS_BIG_ENDIAN};
    uint64_t result;
    return frame_evaluate(frame, &value, &result) ? result : FAILS;
}

/* Two words of stack at 0x1000, where the stack pointer is. */
static struct unwind_frame small_frame(const char *arch_name)
{
    static const uint64_t stack[] = {11, 22};
    struct unwind_frame frame = {.arch = arch_by_name(arch_name), .stack_start = 0x1000};
    frame.stack = cursor_over((struct bytes){(const uint8_t *)stack, sizeof stack}, false);
    frame.registers.values[frame.arch->stack_pointer] = 0x1000;
    frame.registers.known = 1U << frame.arch->stack_pointer;
    return frame;
}

TEST(a_plt_stub_has_pushed_a_word_from_its_eleventh_byte_on)
{
    struct unwind_frame frame = small_frame("x86_64");
    for (frame.pc = 0x400020; frame.pc < 0x400030; frame.pc++)
        assert_int_equal(EVALUATE(&frame, DW_OP_breg7, 8, DW_OP_breg16, 0, DW_OP_lit15, DW_OP_and,
                                  DW_OP_lit11, DW_OP_ge, DW_OP_lit3, DW_OP_shl, DW_OP_plus),
                         frame.pc < 0x40002b ? 0x1008 : 0x1010);
}

TEST(expressions_read_only_what_was_sampled)
{
    struct unwind_frame frame = small_frame("x86_64");
    assert_int_equal(EVALUATE(&frame, DW_OP_breg7, 8, DW_OP_deref), 22);
    assert_int_equal(EVALUATE(&frame, DW_OP_breg3, 0), FAILS);
    assert_int_equal(EVALUATE(&frame, DW_OP_bregx, 0xe8, 7, 0), FAILS);
    assert_false(frame.ran_out);
    assert_int_equal(EVALUATE(&frame, DW_OP_breg7, 9, DW_OP_deref), FAILS);
    assert_int_equal(EVALUATE(&frame, DW_OP_breg7, 0x78 /* -8 */, DW_OP_deref), FAILS);
    assert_true(frame.ran_out);
}

TEST(arithmetic_is_in_the_words_of_the_process)
{
    struct unwind_frame frame = small_frame("i686");
    assert_int_equal(EVALUATE(&frame, DW_OP_lit0, DW_OP_lit1, DW_OP_minus), UINT32_MAX);
    assert_int_equal(EVALUATE(&frame, DW_OP_const1s, (uint8_t)-6, DW_OP_lit2, DW_OP_div, DW_OP_abs), 3);
    assert_int_equal(EVALUATE(&frame, DW_OP_const1s, (uint8_t)-1, DW_OP_lit0, DW_OP_lt), 1);
}

TEST(stack_operations_and_branches_follow_the_standard)
{
    struct unwind_frame frame = small_frame("x86_64");
    assert_int_equal(EVALUATE(&frame, DW_OP_lit1, DW_OP_lit2, DW_OP_lit3, DW_OP_rot), 2);
    assert_int_equal(EVALUATE(&frame, DW_OP_lit1, DW_OP_lit2, DW_OP_lit3, DW_OP_rot, DW_OP_pick, 2), 3);
    assert_int_equal(EVALUATE(&frame, DW_OP_lit1, DW_OP_lit5, DW_OP_swap, DW_OP_minus), 4);
    for (uint8_t taken = 0; taken < 2; taken++)
        assert_int_equal(
            EVALUATE(&frame, DW_OP_lit7, DW_OP_constu, taken, DW_OP_bra, 1, 0, DW_OP_lit9, DW_OP_nop),
            taken ? 7 : 9);
}

TEST(operands_have_their_size_and_sign)
{
    struct unwind_frame frame = small_frame("x86_64");
    frame.cfa = 0x2000;
    assert_int_equal(EVALUATE(&frame, DW_OP_plus_uconst, 0x80, 1), 0x2080);
    assert_int_equal(EVALUATE(&frame, DW_OP_const2u, 0xfe, 0xff), 0xfffe);
    assert_int_equal(EVALUATE(&frame, DW_OP_const2s, 0xfe, 0xff), -2);
    assert_int_equal(EVALUATE(&frame, DW_OP_const4s, 0xfd, 0xff, 0xff, 0xff), -3);
    assert_int_equal(EVALUATE(&frame, DW_OP_const8u, 1, 0, 0, 0, 0, 0, 0, 2), 0x0200000000000001);
    assert_int_equal(EVALUATE(&frame, DW_OP_consts, 0x7c), -4);
    assert_int_equal(EVALUATE(&frame, DW_OP_constu, 0x7c), 0x7c);
    assert_int_equal(EVALUATE(&frame, DW_OP_bregx, 7, 0x7f), 0xfff);
}

TEST(faulty_expressions_fail)
{
    struct unwind_frame frame = small_frame("x86_64");
    assert_int_equal(EVALUATE(&frame, DW_OP_const4u, 1, 2), FAILS);
    assert_int_equal(EVALUATE(&frame, DW_OP_skip, 1, 0), FAILS);
    assert_int_equal(EVALUATE(&frame, DW_OP_skip, 0xfd, 0xff), FAILS);
    assert_int_equal(EVALUATE(&frame, DW_OP_lit1, DW_OP_skip, 0xfc, 0xff), FAILS);
    assert_int_equal(EVALUATE(&frame, DW_OP_lit1, DW_OP_plus), FAILS);
    assert_int_equal(EVALUATE(&frame, DW_OP_lit1, DW_OP_rot), FAILS);
    assert_int_equal(EVALUATE(&frame, DW_OP_lit1, DW_OP_lit0, DW_OP_mod), FAILS);
    assert_int_equal(EVALUATE(&frame, DW_OP_lit1, DW_OP_lit1, DW_OP_xderef), FAILS);
}

struct example {
    const char *code;
    struct instruction expected;
};

static void check_examples(const struct instruction_set *set, const struct example *examples, size_t count)
{
    struct decoder decoder = {0};
    for (const struct example *example = examples; example < examples + count; example++) {
        struct bytes code = {(const uint8_t *)example->code, example->expected.size};
        struct instruction decoded;
        assert_true(set->decode(&decoder, code, &decoded));
        assert_int_equal(decoded.kind, example->expected.kind);
        assert_int_equal(decoded.size, example->expected.size);
        if (example->expected.distance)
            assert_int_equal(decoded.distance, example->expected.distance);
        code.size--;
        assert_false(set->decode(&decoder, code, &decoded));
    }
    decoder_free(&decoder);
}

/* The expectations agree with llvm-mc --disassemble. */
TEST(x86_64_branches_and_frame_links_are_recognized)
{
    static const struct example examples[] = {
        {"\xe8\xf0\xff\xff\xff", {INSTRUCTION_CALL, 5, -11}},
        {"\x41\xff\xd4", {INSTRUCTION_INDIRECT_CALL, 3}},                  /* call *%r12 */
        {"\x0f\x85\x00\x01\x00\x00", {INSTRUCTION_CONDITIONAL, 6, 0x106}}, /* jne */
        {"\xe2\xfa", {INSTRUCTION_CONDITIONAL, 2, -4}},                    /* loop */
        {"\x3e\xff\xe0", {INSTRUCTION_INDIRECT_JUMP, 3}},                  /* notrack jmp *%rax */
        {"\xff\x25\x00\x01\x00\x00", {INSTRUCTION_INDIRECT_JUMP, 6}},      /* jmp *0x100(%rip) */
        {"\x48\x89\xe5", {INSTRUCTION_LINK, 3}},                           /* mov %rsp, %rbp */
        {"\x48\x8d\x6c\x24\x10", {INSTRUCTION_LINK, 5, 16}},               /* lea 16(%rsp), %rbp */
        {"\x48\x89\xfd", {INSTRUCTION_OTHER, 3}},                          /* mov %rdi, %rbp */
        {"\xf3\x0f\x1e\xfa", {INSTRUCTION_OTHER, 4}},                      /* endbr64 */
    };
    check_examples(&x86_64_instructions, examples, COUNT_OF(examples));
}

static void check_against_capstone(csh capstone, cs_insn *theirs, struct bytes code, struct instruction ours)
{
    uint64_t address = 0;
    assert_true(cs_disasm_iter(capstone, &code.data, &code.size, &address, theirs));
    assert_int_equal(ours.size, theirs->size);
    assert_int_equal(ours.kind, theirs->id == X86_INS_CALL   ? INSTRUCTION_CALL
                                : theirs->id == X86_INS_JMP  ? INSTRUCTION_JUMP
                                : theirs->mnemonic[0] == 'j' ? INSTRUCTION_CONDITIONAL
                                                             : INSTRUCTION_OTHER);
    assert_int_equal(ours.distance, ours.kind == INSTRUCTION_OTHER ? 0 : strtoull(theirs->op_str, NULL, 0));
    assert_false(theirs->id == X86_INS_MOV && strcmp(theirs->op_str, "rbp, rsp") == 0);
    assert_false(theirs->id == X86_INS_LEA && strncmp(theirs->op_str, "rbp", 3) == 0);
}

TEST(common_x86_64_forms_are_read_as_capstone_reads_them)
{
    csh capstone;
    assert_int_equal(cs_open(CS_ARCH_X86, CS_MODE_64, &capstone), CS_ERR_OK);
    cs_insn *theirs = cs_malloc(capstone);
    uint64_t seed = 1, accepted = 0;
    /* Every opcode with every ModRM byte, with and without the escape, bare and after each REX prefix. */
    for (uint32_t form = 0; form < 17 << 17; form++) {
        uint64_t words[] = {random_next(&seed), random_next(&seed)};
        uint8_t *at = (uint8_t *)words;
        if (form >> 17 < 16)
            *at++ = (uint8_t)(0x40 | form >> 17);
        if (form >> 16 & 1)
            *at++ = 0x0f;
        *at++ = (uint8_t)(form >> 8);
        *at = (uint8_t)form;
        const struct bytes code = {(const uint8_t *)words, sizeof words};
        struct instruction ours;
        if (x86_64_decode_common(code, &ours)) {
            check_against_capstone(capstone, theirs, code, ours);
            accepted++;
        }
    }
    assert_true(accepted > 100000);
    cs_free(theirs, 1);
    cs_close(&capstone);
}

TEST(arm64_branches_and_frame_links_are_recognized)
{
    static const struct example examples[] = {
        {"\xfa\xff\xff\x97", {INSTRUCTION_CALL, 4, -24}},
        {"\xc9\x00\x00\x54", {INSTRUCTION_CONDITIONAL, 4, 24}}, /* b.ls */
        {"\xc0\xff\xff\xb5", {INSTRUCTION_CONDITIONAL, 4, -8}}, /* cbnz */
        {"\xe1\xff\x1f\x36", {INSTRUCTION_CONDITIONAL, 4, -4}}, /* tbz */
        {"\x11\x0a\x1f\xd7", {INSTRUCTION_INDIRECT_JUMP, 4}},   /* braa x16, x17 */
        {"\x1f\x09\x3f\xd6", {INSTRUCTION_INDIRECT_CALL, 4}},   /* blraaz x8 */
        {"\xff\x0b\x5f\xd6", {INSTRUCTION_RETURN, 4}},          /* retaa */
        {"\xfd\x83\x00\x91", {INSTRUCTION_LINK, 4, 32}},        /* add x29, sp, #32 */
        {"\xfd\x23\x00\xd1", {INSTRUCTION_LINK, 4, -8}},        /* sub x29, sp, #8 */
        {"\xfd\x7b\x42\xa9", {INSTRUCTION_UNLINK, 4}},          /* ldp x29, x30, [sp, #32] */
        {"\xfd\x7b\xbf\xa9", {INSTRUCTION_OTHER, 4}},           /* stp x29, x30, [sp, #-16]! */
    };
    check_examples(&arm64_instructions, examples, COUNT_OF(examples));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plt_stub_has_pushed_a_word_from_its_eleventh_byte_on),
        cmocka_unit_test(expressions_read_only_what_was_sampled),
        cmocka_unit_test(arithmetic_is_in_the_words_of_the_process),
        cmocka_unit_test(stack_operations_and_branches_follow_the_standard),
        cmocka_unit_test(operands_have_their_size_and_sign),
        cmocka_unit_test(faulty_expressions_fail),
        cmocka_unit_test(x86_64_branches_and_frame_links_are_recognized),
        cmocka_unit_test(common_x86_64_forms_are_read_as_capstone_reads_them),
        cmocka_unit_test(arm64_branches_and_frame_links_are_recognized),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
