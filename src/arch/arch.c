#include "arch/arch.h"

#include <fnmatch.h>
#include <linux/perf_event.h>

#include "arch/instruction.h"

#define BIT(n) (1U << (n))
#define BITS(first, last) ((BIT(last) - BIT(first)) | BIT(last))
#define EIGHT_FROM(n) (n), (n) + 1, (n) + 2, (n) + 3, (n) + 4, (n) + 5, (n) + 6, (n) + 7

static const struct arch x86_32 = {
    .name = "i386",
    .machine = EM_386,
    .word_size = 4,
    .register_count = 8,
    .perf_index = {0, 2, 3, 1, 7, 6, 4, 5},
    .perf_pc_index = 8,
    .stack_pointer = 4,
    .frame_pointer = 5,
    .link_register = NO_REGISTER,
    .preserved = BIT(3) | BITS(5, 7),
    .address_mask = UINT32_MAX,
    .record = {.frame_pointer_at = 0, .return_address_at = 4, .caller_stack_at = 8, .fixes_stack = true},
};

/* musl and Go give theirs no call frame information, or none that is right. */
static const struct signal_frame x86_64_signal_frame = {
    .code = "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05", /* mov $15, %rax; syscall */
    .code_size = 9,
    .registers_at = 40,
    .slots = {13, 12, 14, 11, 9, 8, 10, 15, EIGHT_FROM(0)},
    .pc_slot = 16,
};

static const struct arch x86_64 = {
    .name = "x86-64",
    .machine = EM_X86_64,
    .word_size = 8,
    .register_count = 16,
    .perf_index = {0, 3, 2, 1, 4, 5, 6, 7, EIGHT_FROM(16)},
    .perf_pc_index = 8,
    .stack_pointer = 7,
    .frame_pointer = 6,
    .link_register = NO_REGISTER,
    .preserved = BIT(3) | BIT(6) | BITS(12, 15),
    .address_mask = UINT64_MAX,
    .record = {.frame_pointer_at = 0, .return_address_at = 8, .caller_stack_at = 16, .fixes_stack = true},
    .signal_frame = &x86_64_signal_frame,
    .narrow = &x86_32,
    .instructions = &x86_64_instructions,
};

/* ARM and Thumb code, gcc and clang all lay their frames out differently. */
static const struct arch arm = {
    .name = "arm",
    .machine = EM_ARM,
    .word_size = 4,
    .register_count = 15,
    .perf_index = {EIGHT_FROM(0), EIGHT_FROM(8)},
    .perf_pc_index = 15,
    .stack_pointer = 13,
    .frame_pointer = NO_REGISTER,
    .link_register = 14,
    .preserved = BITS(4, 11),
    .address_mask = UINT32_MAX - 1, /* the low bit selects Thumb */
};

static const struct signal_frame arm64_signal_frame = {
    .code = "\x68\x11\x80\xd2\x01\x00\x00\xd4", /* mov x8, #139; svc #0 */
    .code_size = 8,
    .registers_at = 312,
    .slots = {EIGHT_FROM(0), EIGHT_FROM(8), EIGHT_FROM(16), EIGHT_FROM(24)},
    .pc_slot = 32,
};

static const struct arch arm64 = {
    .name = "arm64",
    .machine = EM_AARCH64,
    .word_size = 8,
    .register_count = 32,
    .perf_index = {EIGHT_FROM(0), EIGHT_FROM(8), EIGHT_FROM(16), EIGHT_FROM(24)},
    .perf_pc_index = 32,
    .stack_pointer = 31,
    .frame_pointer = 29,
    .link_register = 30,
    .preserved = BITS(19, 29),
    /* No recording says where signatures start. Linux maps nothing higher unless a process asks it to. */
    .address_mask = (1ULL << 48) - 1,
    .record = {.frame_pointer_at = 0, .return_address_at = 8, .caller_stack_at = 16},
    .signal_frame = &arm64_signal_frame,
    .narrow = &arm,
    .instructions = &arm64_instructions,
};

static const struct arch riscv64 = {
    .name = "riscv64",
    .machine = EM_RISCV,
    .word_size = 8,
    .register_count = 32,
    .perf_index = {NO_REGISTER, 1, 2, 3, 4, 5, 6, 7, EIGHT_FROM(8), EIGHT_FROM(16), EIGHT_FROM(24)},
    .perf_pc_index = 0,
    .stack_pointer = 2,
    .frame_pointer = 8,
    .link_register = 1,
    .preserved = BITS(8, 9) | BITS(18, 27),
    .address_mask = UINT64_MAX,
    .record = {.frame_pointer_at = -16, .return_address_at = -8, .caller_stack_at = 0, .fixes_stack = true},
};

/* Leaves save general registers in floating-point ones, which DWARF numbers in an order of its own. */
static const struct arch s390x = {
    .name = "s390x",
    .machine = EM_S390,
    .word_size = 8,
    .register_count = 32,
    .perf_index = {EIGHT_FROM(0), EIGHT_FROM(8), 16, 18, 20, 22, 17, 19, 21, 23, 24, 26, 28, 30, 25, 27, 29,
                   31},
    .perf_pc_index = 33,
    .stack_pointer = 15,
    .frame_pointer = NO_REGISTER,
    .link_register = 14,
    .preserved = BITS(6, 13) | BITS(24, 31),
    .address_mask = UINT64_MAX,
    .cfa_above_stack = 160,
};

static const struct {
    const char *pattern;
    const struct arch *arch;
} known[] = {
    {"x86_64", &x86_64}, {"i[3-6]86", &x86_32}, {"aarch64*", &arm64}, {"arm64", &arm64},
    {"arm*", &arm},      {"riscv64", &riscv64}, {"s390x", &s390x},
};

const struct arch *arch_by_name(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(known); i++)
        if (fnmatch(known[i].pattern, name, 0) == 0)
            return known[i].arch;
    return NULL;
}

const struct arch *arch_by_machine(unsigned elf_machine, size_t word_size)
{
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i].arch->machine == elf_machine && known[i].arch->word_size == word_size)
            return known[i].arch;
    return NULL;
}

const struct arch *arch_for_abi(const struct arch *arch, uint64_t registers_abi)
{
    return arch && arch->word_size == 8 && registers_abi == PERF_SAMPLE_REGS_ABI_32 ? arch->narrow : arch;
}
