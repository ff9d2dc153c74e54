/* Bit patterns and not capstone, whose version 4 knows no instruction that signs or checks a pointer. */
#include "arch/instruction.h"

static const struct pattern {
    uint32_t mask, bits;
    enum instruction_kind kind;
    uint8_t first_bit, bit_count; /* of the signed number that gives the distance */
    int8_t scale;
} patterns[] = {
    {0xfc000000, 0x94000000, INSTRUCTION_CALL, 0, 26, 4},        /* bl */
    {0xfc000000, 0x14000000, INSTRUCTION_JUMP, 0, 26, 4},        /* b */
    {0xff000000, 0x54000000, INSTRUCTION_CONDITIONAL, 5, 19, 4}, /* b.cond */
    {0x7e000000, 0x34000000, INSTRUCTION_CONDITIONAL, 5, 19, 4}, /* cbz, cbnz */
    {0x7e000000, 0x36000000, INSTRUCTION_CONDITIONAL, 5, 14, 4}, /* tbz, tbnz */
    {0xfeff0000, 0xd61f0000, INSTRUCTION_INDIRECT_JUMP},         /* br, braa */
    {0xfeff0000, 0xd63f0000, INSTRUCTION_INDIRECT_CALL},         /* blr, blraa */
    {0xffff0000, 0xd65f0000, INSTRUCTION_RETURN},                /* ret, retaa */
    {0xffe0001f, 0xd4200000, INSTRUCTION_RETURN},                /* brk */
    {0xffff0000, 0x00000000, INSTRUCTION_RETURN},                /* udf */
    {0xffc003ff, 0x910003fd, INSTRUCTION_LINK, 10, 13, 1},       /* add x29, sp, #n; mov x29, sp */
    {0xffc003ff, 0xd10003fd, INSTRUCTION_LINK, 10, 13, -1},      /* sub x29, sp, #n */
    {0xfe407fff, 0xa8407bfd, INSTRUCTION_UNLINK},                /* ldp x29, x30, [sp ...] */
};

static int64_t distance(uint32_t word, const struct pattern *pattern)
{
    if (!pattern->bit_count)
        return 0;
    const int64_t sign = 1LL << (pattern->bit_count - 1);
    const int64_t field = word >> pattern->first_bit & (2 * sign - 1);
    return ((field ^ sign) - sign) * pattern->scale;
}

static bool decode(struct bytes code, struct instruction *instruction)
{
    /* Instructions are little-endian even where data is not. */
    struct cursor cursor = cursor_over(code, HOST_IS_BIG_ENDIAN);
    const uint32_t word = cursor_u32(&cursor);
    *instruction = (struct instruction){.size = 4};
    for (const struct pattern *pattern = patterns; pattern < patterns + COUNT_OF(patterns); pattern++) {
        if ((word & pattern->mask) == pattern->bits) {
            instruction->kind = pattern->kind;
            instruction->distance = distance(word, pattern);
        }
    }
    return !cursor.failed;
}

const struct instruction_set arm64_instructions = {decode, .shortest_call = 4, .longest_call = 4};
