#include "arch/x86_text.h"

#include "base/text.h"

enum { VEX_2 = 0xc5, VEX_3 = 0xc4, EVEX = 0x62 };
enum { MAP_0F = 1, MAP_0F38, MAP_0F3A };
enum { PLAIN, AS_66, AS_F3, AS_F2 }; /* the prefix that a VEX or EVEX prefix stands for */
enum { MASK_REGISTERS = 8, HAS_INDEX_BYTE = 4, NO_INDEX = 4, NO_BASE = 5, IN_REGISTER = 3, NONE = 32 };

/* The fields of an instruction. Registers have their full numbers. */
struct parts {
    bool is_evex, is_wide, is_in_memory;
    unsigned map, prefix, opcode, length, mask;
    unsigned target, source, operand; /* Intel's reg, vvvv and r/m */
    unsigned base, index, scale;      /* the first two may be NONE */
    bool is_relative;
    int32_t displacement;
    unsigned immediate;
};

static void read_address(struct cursor *cursor, unsigned mode, unsigned high, struct parts *parts)
{
    unsigned base = parts->operand & 7;
    parts->index = NONE;
    parts->is_relative = mode == 0 && base == NO_BASE;
    if (base == HAS_INDEX_BYTE) {
        const unsigned byte = cursor_u8(cursor), index = (byte >> 3 & 7) | (high & 2) << 2;
        parts->index = index == NO_INDEX ? NONE : index;
        parts->scale = 1U << (byte >> 6);
        base = byte & 7;
    }
    parts->base = mode == 0 && base == NO_BASE ? NONE : base | (high & 1) << 3;
    /* EVEX counts a short displacement in vectors. */
    if (mode == 1)
        parts->displacement = (int8_t)cursor_u8(cursor) * (parts->is_evex ? 16 << parts->length : 1);
    else if (mode == 2 || parts->base == NONE)
        parts->displacement = (int32_t)cursor_u32(cursor);
}

/* Refuses broadcasts, zeroing and rounding, whose operands are spelled otherwise. */
static bool read_parts(struct bytes code, struct parts *parts)
{
    struct cursor cursor = cursor_over(code, HOST_IS_BIG_ENDIAN);
    const unsigned escape = cursor_u8(&cursor), first = cursor_u8(&cursor);
    if (escape != VEX_2 && escape != VEX_3 && escape != EVEX)
        return false;
    const bool is_evex = escape == EVEX;
    const unsigned second = escape == VEX_2 ? first & 0x7f : cursor_u8(&cursor);
    const unsigned third = is_evex ? cursor_u8(&cursor) : 0x08;
    const unsigned high = ~first >> 5 & (escape == VEX_2 ? 4 : 7); /* of the target, the index and the base */
    *parts = (struct parts){is_evex, second >> 7, .prefix = second & 3, .mask = third & 7};
    parts->map = escape == VEX_2 ? MAP_0F : first & (is_evex ? 0x0f : 0x1f);
    parts->length = is_evex ? third >> 5 & 3 : second >> 2 & 1;
    parts->source = (~second >> 3 & 15) | (~third & 0x08) << 1;
    parts->opcode = cursor_u8(&cursor);
    const unsigned operands = cursor_u8(&cursor);
    parts->target = (operands >> 3 & 7) | (high & 4) << 1 | (is_evex ? ~first & 0x10 : 0);
    parts->operand = (operands & 7) | (high & (is_evex ? 3 : 1)) << 3;
    parts->is_in_memory = operands >> 6 != IN_REGISTER;
    if (parts->is_in_memory)
        read_address(&cursor, operands >> 6, high, parts);
    if (parts->map == MAP_0F3A)
        parts->immediate = cursor_u8(&cursor);
    return !cursor.failed && !cursor.left && !(third & 0x90) && parts->length < 3;
}

/* As Capstone writes them. */
static void append_number(char_vector *text, int64_t number)
{
    const long long size = llabs(number);
    text_append(text, size > 9 ? "%s0x%llx" : "%s%llx", number < 0 ? "-" : "", size);
}

const char *x86_register_name(unsigned number)
{
    static const char *const names[] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi",
                                        "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};
    return names[number % COUNT_OF(names)];
}

static void append_general(char_vector *text, unsigned number, bool is_wide)
{
    const char *name = x86_register_name(number);
    if (is_wide || number >= 8)
        text_append(text, "%%%s%s", name, is_wide ? "" : "d");
    else
        text_append(text, "%%e%s", name + 1);
}

/* `family` is that of its register, if it is one. */
static void append_operand(char_vector *text, const struct parts *parts, const char *family)
{
    if (!parts->is_in_memory) {
        text_append(text, "%%%s%u", family, parts->operand);
        return;
    }
    const bool has_base = parts->is_relative || parts->base != NONE;
    if (parts->displacement || !has_base)
        append_number(text, parts->displacement);
    if (!has_base && parts->index == NONE)
        return;
    text_append(text, "(");
    if (has_base)
        text_append(text, "%%%s", parts->is_relative ? "rip" : x86_register_name(parts->base));
    if (parts->index != NONE)
        text_append(text, parts->scale > 1 ? ", %%%s, %u" : ", %%%s", x86_register_name(parts->index),
                    parts->scale);
    text_append(text, ")");
}

/* Between a mask register and a general one. */
static bool spell_transfer(const struct parts *parts, char_vector *text)
{
    const bool is_to_mask = parts->opcode == 0x92;
    const unsigned mask = is_to_mask ? parts->target : parts->operand;
    if (parts->is_in_memory || parts->prefix == AS_F3 || (parts->is_wide && parts->prefix != AS_F2))
        return false;
    text_append(text, "kmov%c ", parts->is_wide ? 'q' : "wb?d"[parts->prefix]);
    if (!is_to_mask)
        text_append(text, "%%k%u, ", mask);
    append_general(text, is_to_mask ? parts->operand : parts->target, parts->is_wide);
    if (is_to_mask)
        text_append(text, ", %%k%u", mask);
    return true;
}

static bool spell_on_masks(const struct parts *parts, char_vector *text)
{
    static const char *const names[UINT8_MAX + 1] = {
        [0x41] = "and", [0x42] = "andn",  [0x44] = "not", [0x45] = "or",  [0x46] = "xnor",   [0x47] = "xor",
        [0x4a] = "add", [0x4b] = "unpck", [0x90] = "mov", [0x91] = "mov", [0x98] = "ortest", [0x99] = "test"};
    static const char *const sizes[] = {"w", "b", "q", "d"}, *const pairs[] = {"wd", "bw", "dq", NULL};
    if (parts->opcode == 0x92 || parts->opcode == 0x93)
        return spell_transfer(parts, text);
    if (!names[parts->opcode] || parts->prefix > AS_66 || parts->target >= MASK_REGISTERS)
        return false;
    const char *size = (parts->opcode == 0x4b ? pairs : sizes)[2 * parts->is_wide + parts->prefix];
    if (!size)
        return false;
    const bool stores = parts->opcode == 0x91;
    text_append(text, "k%s%s ", names[parts->opcode], size);
    if (stores)
        text_append(text, "%%k%u, ", parts->target);
    append_operand(text, parts, "k");
    if (parts->length)
        text_append(text, ", %%k%u", parts->source);
    if (!stores)
        text_append(text, ", %%k%u", parts->target);
    return true;
}

/* The comparisons and tests that fill a mask, and the ternary logic that joins vectors before them. */
static bool spell_on_vectors(const struct parts *parts, char_vector *text)
{
    static const char *const conditions[] = {"eq", "lt", "le", NULL, "neq", "nlt", "nle"};
    const unsigned opcode = parts->opcode;
    const bool has_immediate = parts->map == MAP_0F3A && parts->prefix == AS_66;
    const bool is_logic = has_immediate && opcode == 0x25;
    const char *condition = parts->immediate < COUNT_OF(conditions) ? conditions[parts->immediate] : NULL;
    if (is_logic) {
        text_append(text, "vpternlog%c $", "dq"[parts->is_wide]);
        append_number(text, parts->immediate);
        text_append(text, ", ");
    } else if (has_immediate && (opcode | 0x21) == 0x3f && condition) {
        text_append(text, "vpcmp%s%s%c ", condition, opcode & 1 ? "" : "u",
                    (opcode & 0x20 ? "bw" : "dq")[parts->is_wide]);
    } else if (parts->map == MAP_0F && parts->prefix == AS_66 && opcode >= 0x74 && opcode <= 0x76) {
        text_append(text, "vpcmpeq%c ", "bwd"[opcode - 0x74]);
    } else if (parts->map == MAP_0F38 && (opcode | 1) == 0x27 &&
               (parts->prefix == AS_66 || parts->prefix == AS_F3)) {
        text_append(text, "vptest%sm%c ", parts->prefix == AS_F3 ? "n" : "",
                    (opcode & 1 ? "dq" : "bw")[parts->is_wide]);
    } else {
        return false;
    }
    const char family[] = {"xyz"[parts->length], 'm', 'm', '\0'};
    append_operand(text, parts, family);
    text_append(text, ", %%%s%u, %%%s%u", family, parts->source, is_logic ? family : "k", parts->target);
    if (parts->mask)
        text_append(text, " {%%k%u}", parts->mask);
    return true;
}

bool x86_spell(struct bytes code, char_vector *text)
{
    struct parts parts;
    if (!read_parts(code, &parts))
        return false;
    return parts.is_evex ? spell_on_vectors(&parts, text)
                         : parts.map == MAP_0F && spell_on_masks(&parts, text);
}
