/*
 * Proving a leaf's caller reads whole functions, hundreds of thousands of instructions in a large program.
 * Only their lengths and their branches matter. A disassembler works out all operands too, and takes forty
 * times as long.
 */
#include "arch/instruction.h"

/*
 * What follows each opcode, laid out like the opcode maps of Intel's manual:
 *
 *     -  nothing              m  a ModRM byte, with what that calls for
 *     b  a byte               B  ModRM and a byte             j  a distance of 1 byte
 *     z  2 or 4 bytes         Z  ModRM and 2 or 4 bytes       J  a distance of 4 bytes
 *     v  2, 4 or 8 bytes      t  ModRM, and for "test" alone a constant
 *     2  2 bytes              p  it is a prefix               ^  it leads to another map
 *     3  3 bytes              V  it is a VEX or EVEX prefix   x  it is invalid, or unknown here
 *     a  an address
 */
// clang-format off
static const char one_byte_forms[] =
    "mmmmbzxxmmmmbzx^" "mmmmbzxxmmmmbzxx" "mmmmbzpxmmmmbzpx" "mmmmbzpxmmmmbzpx"
    "pppppppppppppppp" "----------------" "xxVmppppzZbB----" "jjjjjjjjjjjjjjjj"
    "BZxBmmmmmmmmmmmm" "----------x-----" "aaaa----bz------" "bbbbbbbbvvvvvvvv"
    "BB2-VVBZ3-2--bx-" "mmmmxxx-mmmmmmmm" "jjjjbbbbJJxj----" "p-pp--tt------mm";
static const char two_byte_forms[] =
    "mmmmx-----x-xm-B" "mmmmmmmmmmmmmmmm" "xxxxxxxxmmmmmmmm" "------x-^x^xxxxx"
    "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "BBBBmmm-xxxxmmmm"
    "JJJJJJJJJJJJJJJJ" "mmmmmmmmmmmmmmmm" "---mBmxx---mBmmm" "mmmmmmmmmxBmmmmm"
    "mmBmBBBm--------" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmx";
// clang-format on

enum { LONGEST_INSTRUCTION = 15, TWO_BYTE = 0x100, OTHER_MAP = 0x200 };
enum { REX = 0x40, REX_WIDE = 8, REX_EXTENSIONS = 7, RSP = 4, RBP = 5, MODE_REGISTER = 3 };

struct encoding {
    unsigned opcode; /* with TWO_BYTE, or just OTHER_MAP */
    char form;
    uint8_t rex;
    bool has_short_operands, has_short_addresses;
    uint8_t mode, reg, base, index_byte;
    int32_t displacement;
};

static void take_vector_opcode(struct cursor *code, struct encoding *encoding)
{
    enum { VEX_OF_2 = 0xc5, VEX_OF_3 = 0xc4, ZERO_UPPER = 0x77 };
    const uint8_t prefix = (uint8_t)encoding->opcode, first = cursor_u8(code);
    const unsigned map = prefix == VEX_OF_2 ? 1 : first & (prefix == VEX_OF_3 ? 31 : 7);
    cursor_skip(code, prefix == VEX_OF_2 ? 0 : prefix == VEX_OF_3 ? 1 : 2);
    const uint8_t opcode = cursor_u8(code);
    encoding->opcode = OTHER_MAP;
    if (map == 1 && (opcode == ZERO_UPPER || two_byte_forms[opcode] == 'B'))
        encoding->form = two_byte_forms[opcode];
    else if (map == 3)
        encoding->form = 'B';
    else
        encoding->form = map == 1 || map == 2 || map == 5 || map == 6 ? 'm' : 'x';
}

static void take_opcode(struct cursor *code, struct encoding *encoding)
{
    while ((encoding->form = one_byte_forms[encoding->opcode = cursor_u8(code)]) == 'p') {
        encoding->rex = (encoding->opcode & 0xf0) == REX ? (uint8_t)encoding->opcode : 0;
        encoding->has_short_operands |= encoding->opcode == 0x66;
        encoding->has_short_addresses |= encoding->opcode == 0x67;
    }
    if (encoding->form == 'V') {
        take_vector_opcode(code, encoding);
    } else if (encoding->form == '^') {
        const uint8_t second = cursor_u8(code);
        encoding->opcode = TWO_BYTE | second;
        encoding->form = two_byte_forms[second];
        if (encoding->form == '^') {
            cursor_skip(code, 1);
            encoding->form = second == 0x3a ? 'B' : 'm';
        }
    }
}

ALWAYS_INLINE void take_modrm(struct cursor *code, struct encoding *encoding)
{
    const uint8_t byte = cursor_u8(code);
    encoding->mode = byte >> 6;
    encoding->reg = byte >> 3 & 7;
    encoding->base = byte & 7;
    if (encoding->mode != MODE_REGISTER && encoding->base == RSP)
        encoding->base = (encoding->index_byte = cursor_u8(code)) & 7;
    if (encoding->mode == 1)
        encoding->displacement = (int32_t)(int8_t)cursor_u8(code);
    else if (encoding->mode == 2 || (encoding->mode == 0 && encoding->base == RBP))
        encoding->displacement = (int32_t)cursor_u32(code);
}

static void take_operands(struct cursor *code, struct encoding *encoding)
{
    const char form = encoding->form;
    const size_t word = encoding->has_short_operands && !(encoding->rex & REX_WIDE) ? 2 : 4;
    if (form == 'm' || form == 'B' || form == 'Z' || form == 't')
        take_modrm(code, encoding);
    if (form == 'm' || form == '-')
        return;
    if (form == 'j' || form == 'J')
        encoding->displacement = form == 'j' ? (int32_t)(int8_t)cursor_u8(code) : (int32_t)cursor_u32(code);
    else if (form == 'b' || form == 'B')
        cursor_skip(code, 1);
    else if (form == 'z' || form == 'Z' || form == 'v')
        cursor_skip(code, form == 'v' && encoding->rex & REX_WIDE ? 8 : word);
    else if (form == 't')
        cursor_skip(code, encoding->reg > 1 ? 0 : encoding->opcode & 1 ? word : 1);
    else if (form == '2' || form == '3')
        cursor_skip(code, (size_t)(form - '0'));
    else if (form == 'a')
        cursor_skip(code, encoding->has_short_addresses ? 4 : 8);
    else
        cursor_fail(code);
}

/* "mov %rsp, %rbp" in its two spellings, and "lea N(%rsp), %rbp". */
static bool links_frame(const struct encoding *encoding)
{
    enum { RSP_ALONE = 0x24 };
    if ((encoding->rex & (REX_WIDE | REX_EXTENSIONS)) != REX_WIDE)
        return false;
    if (encoding->opcode == 0x8d)
        return encoding->reg == RBP && (encoding->index_byte & 0x3f) == RSP_ALONE &&
               !encoding->has_short_addresses;
    const bool stores = encoding->opcode == 0x89;
    return encoding->mode == MODE_REGISTER && encoding->reg == (stores ? RSP : RBP) &&
           encoding->base == (stores ? RBP : RSP);
}

static enum instruction_kind kind_of(const struct encoding *encoding)
{
    switch (encoding->opcode) {
    case 0x89:
    case 0x8b:
    case 0x8d:
        return links_frame(encoding) ? INSTRUCTION_LINK : INSTRUCTION_OTHER;
    case 0xe8:
        return INSTRUCTION_CALL;
    case 0xe9:
    case 0xeb:
        return INSTRUCTION_JUMP;
    case 0xff: /* the odd ones are far, and take their target from memory */
        return encoding->reg & 1 && encoding->mode == MODE_REGISTER ? INSTRUCTION_OTHER
               : encoding->reg / 2 == 1                             ? INSTRUCTION_INDIRECT_CALL
               : encoding->reg / 2 == 2                             ? INSTRUCTION_INDIRECT_JUMP
                                                                    : INSTRUCTION_OTHER;
    case 0xc2:
    case 0xc3:
    case 0xcc:            /* int3 */
    case 0xf4:            /* hlt */
    case TWO_BYTE | 0x0b: /* ud2 */
        return INSTRUCTION_RETURN;
    default:
        return encoding->form == 'j' || encoding->form == 'J' ? INSTRUCTION_CONDITIONAL : INSTRUCTION_OTHER;
    }
}

static bool decode(struct bytes code, struct instruction *instruction)
{
    enum { POP_OR_XOP = 0x8f };
    code.size = MIN(code.size, LONGEST_INSTRUCTION);
    struct cursor rest = cursor_over(code, HOST_IS_BIG_ENDIAN);
    struct encoding encoding = {0};
    take_opcode(&rest, &encoding);
    take_operands(&rest, &encoding);
    *instruction = (struct instruction){kind_of(&encoding), (uint8_t)(code.size - rest.left)};
    if (encoding.form == 'j' || encoding.form == 'J')
        instruction->distance = (int64_t)encoding.displacement + instruction->size;
    else if (instruction->kind == INSTRUCTION_LINK)
        instruction->distance = encoding.displacement;
    return !rest.failed && !(encoding.opcode == POP_OR_XOP && encoding.reg);
}

/* Not counting prefixes, without which a call is still a call. */
const struct instruction_set x86_64_instructions = {decode, .shortest_call = 2, .longest_call = 7};
