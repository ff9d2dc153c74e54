#include <capstone/capstone.h>
#include <ctype.h>
#include <dwarf.h>

#include "arch/instruction.h"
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
    for (const struct example *example = examples; example < examples + count; example++) {
        struct bytes code = {(const uint8_t *)example->code, example->expected.size};
        struct instruction decoded;
        assert_true(set->decode(code, &decoded));
        assert_int_equal(decoded.kind, example->expected.kind);
        assert_int_equal(decoded.size, example->expected.size);
        if (example->expected.distance)
            assert_int_equal(decoded.distance, example->expected.distance);
        code.size--;
        assert_false(set->decode(code, &decoded));
    }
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

static enum instruction_kind kind_by_capstone(const cs_insn *theirs)
{
    const char *name = strrchr(theirs->mnemonic, ' ') ? strrchr(theirs->mnemonic, ' ') + 1 : theirs->mnemonic;
    const bool is_direct = strncmp(theirs->op_str, "0x", 2) == 0 || isdigit(theirs->op_str[0]);
    if (theirs->id == X86_INS_CALL || theirs->id == X86_INS_LCALL)
        return is_direct ? INSTRUCTION_CALL : INSTRUCTION_INDIRECT_CALL;
    if (theirs->id == X86_INS_JMP || theirs->id == X86_INS_LJMP)
        return is_direct ? INSTRUCTION_JUMP : INSTRUCTION_INDIRECT_JUMP;
    if (name[0] == 'j' || strncmp(name, "loop", 4) == 0)
        return INSTRUCTION_CONDITIONAL;
    if (theirs->id == X86_INS_RET || theirs->id == X86_INS_INT3 || theirs->id == X86_INS_HLT ||
        theirs->id == X86_INS_UD2)
        return INSTRUCTION_RETURN;
    const bool moves = theirs->id == X86_INS_MOV && strcmp(theirs->op_str, "rbp, rsp") == 0;
    const bool adds = theirs->id == X86_INS_LEA && strncmp(theirs->op_str, "rbp, [rsp", 9) == 0 &&
                      (!strchr(theirs->op_str + 9, 'r') || strstr(theirs->op_str, "riz"));
    return moves || adds ? INSTRUCTION_LINK : INSTRUCTION_OTHER;
}

TEST(x86_64_instructions_have_the_lengths_and_kinds_that_capstone_finds)
{
    enum { BARE_STARTS = 8 }; /* those after which a prefix may come */
    static const char *const starts[] = {"",
                                         "\x48",
                                         "\x49",
                                         "\x4c",
                                         "\x66",
                                         "\x66\x48",
                                         "\x67",
                                         "\xf3",
                                         "\x0f",
                                         "\x66\x0f",
                                         "\xf2\x48\x0f",
                                         "\x66\x0f\x38",
                                         "\x66\x0f\x3a",
                                         "\xc5\xf8",
                                         "\xc5\xf9",
                                         "\xc4\xe1\x79",
                                         "\xc4\xe2\x79",
                                         "\xc4\xe3\x79",
                                         "\x62\xf1\x7d\x48",
                                         "\x62\xf2\x7d\x48",
                                         "\x62\xf3\x7d\x48"};
    csh capstone;
    assert_int_equal(cs_open(CS_ARCH_X86, CS_MODE_64, &capstone), CS_ERR_OK);
    cs_insn *theirs = cs_malloc(capstone);
    uint64_t seed = 1, known = 0, refused = 0;
    /* After each start, every opcode with every ModRM byte. */
    for (uint32_t form = 0; form < COUNT_OF(starts) << 16; form++) {
        uint64_t words[] = {random_next(&seed), random_next(&seed)}, address = 0;
        uint8_t *at = mempcpy(words, starts[form >> 16], strlen(starts[form >> 16]));
        at[0] = (uint8_t)(form >> 8);
        at[1] = (uint8_t)form;
        struct bytes code = {(const uint8_t *)words, sizeof words};
        struct instruction ours;
        const bool is_accepted = x86_64_instructions.decode(code, &ours);
        /* Capstone loses track of the operands' size where prefixes pile up. */
        static const uint8_t prefixes[] = {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf0, 0xf2, 0xf3};
        const bool is_prefix = at[0] >> 4 == 4 || memchr(prefixes, at[0], sizeof prefixes);
        if ((is_prefix && form >> 16 < BARE_STARTS) ||
            !cs_disasm_iter(capstone, &code.data, &code.size, &address, theirs))
            continue;
        known++;
        refused += !is_accepted;
        const enum instruction_kind kind = kind_by_capstone(theirs);
        const bool is_direct =
            kind == INSTRUCTION_CALL || kind == INSTRUCTION_JUMP || kind == INSTRUCTION_CONDITIONAL;
        /* Intel and AMD disagree on a branch with short operands. */
        if (!is_accepted || (kind != INSTRUCTION_OTHER && starts[form >> 16][0] == 0x66))
            continue;
        if (ours.size != theirs->size || ours.kind != kind ||
            (is_direct && (uint64_t)ours.distance != strtoull(theirs->op_str, NULL, 0)))
            fail_msg("form %x, %s %s, has size %d and kind %d", form, theirs->mnemonic, theirs->op_str,
                     ours.size, ours.kind);
    }
    /* Privileged moves, undefined opcodes and extensions that only old AMD processors had. */
    assert_true(known > 500000);
    assert_in_range(refused, 0, known / 50);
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
        cmocka_unit_test(x86_64_instructions_have_the_lengths_and_kinds_that_capstone_finds),
        cmocka_unit_test(arm64_branches_and_frame_links_are_recognized),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
