/* Rows are compared with libdw's on real files. Built tables cover what compilers seldom write, and damage.
 */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <link.h>

#include "binary/binary.h"
#include "binary/cfi/cfa_program.h"
#include "binary/cfi/index.h"
#include "binary/elf/elf_file.h"
#include "support/unit.h"

/* ---- Against libdw ---- */

static void check_value(const struct cfi_value *ours, enum cfi_kind kind, uint64_t base, uint64_t offset)
{
    assert_non_null(ours);
    assert_int_equal(ours->kind, kind);
    assert_int_equal(ours->base, base);
    assert_int_equal(ours->offset, (int64_t)offset);
}

/* libdw spells out the push of the CFA. */
static void check_expression(const struct cfi_value *ours, enum cfi_kind kind, const Dwarf_Op *operations)
{
    const bool starts_from_cfa = operations->atom == DW_OP_call_frame_cfa;
    assert_non_null(ours);
    assert_int_equal(ours->kind, kind);
    assert_int_equal(ours->starts_from_cfa, starts_from_cfa);
    assert_int_equal(ours->expression[0], operations[starts_from_cfa].atom);
}

/* `ours` is NULL for a register that has not moved. */
static void check_register(const struct cfi_value *ours, Dwarf_Frame *frame, int number)
{
    Dwarf_Op simple[3], *operations;
    size_t count;
    assert_int_equal(dwarf_frame_register(frame, number, simple, &operations, &count), 0);
    const bool is_value = count && operations[count - 1].atom == DW_OP_stack_value;
    if (count == 0 && operations)
        assert_true(!ours || ours->kind == CFI_UNDEFINED);
    else if (count == 0)
        assert_true(!ours || (ours->kind == CFI_REGISTER && ours->base == number));
    else if (operations != simple)
        check_expression(ours, is_value ? CFI_EXPRESSION : CFI_SAVED_AT_EXPRESSION, operations);
    else if (simple[0].atom == DW_OP_regx && simple[0].number < CFI_MAX_REGISTERS)
        check_value(ours, CFI_REGISTER, simple[0].number, 0);
    else if (simple[0].atom == DW_OP_regx)
        assert_true(!ours || ours->kind == CFI_UNDEFINED);
    else if (ours || !is_value) /* libdw makes up a rule for the stack pointer */
        check_value(ours, is_value ? CFI_CFA : CFI_SAVED, 0, count - is_value > 1 ? simple[1].number : 0);
}

static void check_row(const struct cfi_row *row, Dwarf_Frame *frame, int register_count)
{
    Dwarf_Op *cfa;
    size_t count;
    assert_int_equal(dwarf_frame_cfa(frame, &cfa, &count), 0);
    if (count == 1 && cfa->atom == DW_OP_bregx)
        check_value(&row->cfa, CFI_REGISTER, cfa->number, cfa->number2);
    else
        check_expression(&row->cfa, CFI_EXPRESSION, cfa);
    bool is_signal_frame;
    check_register(&row->return_address, frame, dwarf_frame_info(frame, NULL, NULL, &is_signal_frame));
    assert_int_equal(row->is_signal_frame, is_signal_frame);
    for (int number = 0; number < register_count; number++)
        check_register(cfi_row_moved(row, (unsigned)number), frame, number);
}

/* Returns how many addresses had a row. */
static size_t check_file(const char *path, uint64_t stride)
{
    struct binary *binary =
        binary_new((struct wanted_file){path, &(struct search_options){0}, .is_named_by_user = true});
    struct cfi *cfi = binary_cfi(binary);
    struct elf_file *file = elf_file_open(path);
    assert_non_null(file);
    Elf *elf = file->elf;
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    Dwarf_CFI *eh_frame = dwarf_getcfi_elf(elf), *debug_frame = dwarf_getcfi(dwarf);
    /* On arm, libdw makes up a rule for the program counter, which comes next. */
    const int register_count = binary_identify(binary).machine == EM_ARM ? 15 : CFI_MAX_REGISTERS;
    size_t rows = 0;
    for (struct elf_section section = {0}; elf_next_section(elf, &section);) {
        const uint64_t size = section.header.sh_flags & SHF_EXECINSTR ? section.header.sh_size : 0;
        for (uint64_t at = section.header.sh_addr; at < section.header.sh_addr + size; at += stride) {
            AUTO_FREE Dwarf_Frame *frame = NULL;
            const bool expected = dwarf_cfi_addrframe(eh_frame, at, &frame) == 0 ||
                                  dwarf_cfi_addrframe(debug_frame, at, &frame) == 0;
            struct cfi_row row;
            assert_int_equal(cfi_find(cfi, at, CFI_MAX_REGISTERS, &row), expected);
            if (expected)
                check_row(&row, frame, register_count);
            rows += expected;
        }
    }
    dwarf_cfi_end(eh_frame);
    dwarf_end(dwarf);
    elf_file_free(file);
    cfi_free(cfi);
    binary_free(binary);
    return rows;
}

TEST(rows_equal_those_of_libdw_on_every_architecture)
{
    static const char *const paths[] = {
        FIXTURES "/arm64/symfs/opt/demo/alpha",
        FIXTURES "/arm64/symfs/opt/demo/alpha-pac",
        FIXTURES "/s390x/symfs/opt/demo/alpha",
        FIXTURES "/intel-pt/symfs/opt/demo/ledger",
        FIXTURES "/emulated/arm",
        FIXTURES "/emulated/arm64-clang",
        FIXTURES "/emulated/riscv64",
    };
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        assert_true(check_file(paths[i], 1) > 100);
}

static int check_if_libc(struct dl_phdr_info *library, __attribute__((unused)) size_t size, void *rows)
{
    if (strstr(library->dlpi_name, "/libc.so"))
        *(size_t *)rows += check_file(library->dlpi_name, 7);
    return 0;
}

TEST(rows_equal_those_of_libdw_in_the_c_library)
{
    size_t rows = 0;
    dl_iterate_phdr(check_if_libc, &rows);
    assert_true(rows > 10000);
}

/* ---- Built tables ---- */

enum { START = 0x1000, SIZE = 0x100, RBP = 6, RSP = 7, RIP = 16 };

#define ROW_AFTER(row, ...) row_after(row, (uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))

static void append_word(byte_vector *out, uint32_t word)
{
    vector_append(out, (const uint8_t *)&word, sizeof word);
}

static void append_cie(byte_vector *out)
{
    static const uint8_t rest[] = {1, 0, 1, 0x78 /* -8 */, RIP, DW_CFA_def_cfa, RSP, 8, DW_CFA_offset | RIP,
                                   1};
    append_word(out, 4 + sizeof rest);
    append_word(out, DW_CIE_ID_32);
    vector_append(out, rest, sizeof rest);
}

static void append_fde(byte_vector *out, uint32_t start, uint32_t size, struct bytes program)
{
    append_word(out, 12 + (uint32_t)program.size);
    append_word(out, 0);
    append_word(out, start);
    append_word(out, size);
    vector_append(out, program.data, program.size);
}

static bool find_row(struct bytes table, uint64_t elf_vaddr, struct cfi_row *row)
{
    struct cfi_index index = {.section = {.bytes = table, .address_size = 4}};
    cfi_index_scan(&index, 0, table.size);
    struct cfi_entry entry;
    const bool found = cfi_index_find(&index, elf_vaddr, &entry) &&
                       cfi_program_run(&index.section, &entry, elf_vaddr, CFI_MAX_REGISTERS, row);
    cfi_index_deinit(&index);
    return found;
}

/* The row at byte 16 of a function. */
static bool row_after(struct cfi_row *row, const uint8_t *program, size_t size)
{
    byte_vector table = {0};
    *row = (struct cfi_row){0};
    append_cie(&table);
    append_fde(&table, START, SIZE, (struct bytes){program, size});
    const bool found = find_row((struct bytes){table.items, table.count}, START + 16, row);
    vector_free(&table);
    return found;
}

TEST(a_rule_for_an_absurd_register_is_passed_over)
{
    struct cfi_row row;
    assert_true(ROW_AFTER(&row, DW_CFA_offset_extended, 0xff, 0xff, 0xff, 0x3f, 1, DW_CFA_offset | RBP, 2));
    assert_int_equal(row.moved_count, 2); /* that, and the return address */
    check_value(cfi_row_moved(&row, RBP), CFI_SAVED, 0, -16);
    check_value(&row.return_address, CFI_SAVED, 0, -8);
}

/* OpenSSL's assembly does this, and the unwinder of libgcc accepts it. */
TEST(naming_a_register_ends_an_expression_for_the_cfa)
{
    struct cfi_row row;
    assert_true(ROW_AFTER(&row, DW_CFA_def_cfa_expression, 1, DW_OP_lit0, DW_CFA_def_cfa_register, RBP));
    check_value(&row.cfa, CFI_REGISTER, RBP, 8);
}

TEST(rare_instructions_follow_the_standard)
{
    struct cfi_row row;
    assert_true(ROW_AFTER(&row, DW_CFA_def_cfa_sf, RBP, 0x7d /* -3 */, DW_CFA_val_offset, 1, 2,
                          DW_CFA_val_offset_sf, 2, 0x7f, DW_CFA_GNU_negative_offset_extended, 3, 4,
                          DW_CFA_undefined, RIP, DW_CFA_restore_extended, RIP));
    check_value(&row.cfa, CFI_REGISTER, RBP, 24);
    check_value(cfi_row_moved(&row, 1), CFI_CFA, 0, -16);
    check_value(cfi_row_moved(&row, 2), CFI_CFA, 0, 8);
    check_value(cfi_row_moved(&row, 3), CFI_SAVED, 0, 32);
    check_value(&row.return_address, CFI_SAVED, 0, -8);

    /* arm64's two ways to say that the return address is signed. */
    assert_true(ROW_AFTER(&row, 0x2c, 0x2d, DW_CFA_def_cfa_offset, 32));
    check_value(&row.cfa, CFI_REGISTER, RSP, 32);

    /* An address whose bytes read the same in either order, and lies beyond the row. */
    assert_true(ROW_AFTER(&row, DW_CFA_set_loc, 0, 0x10, 0x10, 0, DW_CFA_def_cfa_offset, 64));
    check_value(&row.cfa, CFI_REGISTER, RSP, 8);
}

TEST(damage_costs_only_the_rows_after_it)
{
    struct cfi_row row;
    assert_true(ROW_AFTER(&row, DW_CFA_advance_loc | 17, DW_CFA_high_user));
    assert_false(ROW_AFTER(&row, DW_CFA_advance_loc | 16, DW_CFA_high_user));
    assert_false(ROW_AFTER(&row, DW_CFA_restore_state));
    assert_false(ROW_AFTER(&row, DW_CFA_expression, RBP, 2, DW_OP_lit0));
    uint8_t endless[1000];
    assert_false(row_after(&row, memset(endless, DW_CFA_remember_state, sizeof endless), sizeof endless));
}

TEST(a_discarded_function_does_not_describe_the_code_that_it_overlaps)
{
    const struct bytes nothing = {(const uint8_t[]){DW_CFA_nop}, 1};
    byte_vector table = {0};
    append_cie(&table);
    append_fde(&table, START, SIZE, nothing);
    append_fde(&table, 0, 2 * START, nothing);
    struct cfi_row row;
    for (uint64_t at = START - 1; at <= START + SIZE; at++)
        assert_int_equal(find_row((struct bytes){table.items, table.count}, at, &row), at - START < SIZE);
    vector_free(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_equal_those_of_libdw_on_every_architecture),
        cmocka_unit_test(rows_equal_those_of_libdw_in_the_c_library),
        cmocka_unit_test(a_rule_for_an_absurd_register_is_passed_over),
        cmocka_unit_test(naming_a_register_ends_an_expression_for_the_cfa),
        cmocka_unit_test(rare_instructions_follow_the_standard),
        cmocka_unit_test(damage_costs_only_the_rows_after_it),
        cmocka_unit_test(a_discarded_function_does_not_describe_the_code_that_it_overlaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
