#include "support/unit.h"

#include "base/text.h"
#include "binary/demangle/demangle.h"

static void expect(enum name_style style, const char *symbol, const char *expected)
{
    AUTO_FREE char *name = demangle(symbol, DIALECT_NATIVE);
    AUTO_FREE char *styled = demangle_restyle(style, name, symbol);
    assert_string_equal(styled, expected);
}

static void expect_short(const char *name, const char *expected)
{
    AUTO_FREE char *styled = demangle_restyle(NAMES_SHORT, name, "");
    assert_string_equal(styled, expected);
}

TEST(cxx_names_have_parameters_only_when_full)
{
    const char *symbol = "_ZNK2ns3BoxIiE3getEPKc";
    expect(NAMES_DEFAULT, symbol, "ns::Box<int>::get");
    expect(NAMES_SHORT, symbol, "ns::Box::get");
    expect(NAMES_FULL, symbol, "ns::Box<int>::get(char const*) const");
    expect(NAMES_RAW, symbol, symbol);
    expect(NAMES_DEFAULT, "_ZN2ns3runEv@plt", "ns::run@plt");
}

TEST(a_lambda_keeps_its_own_parameters_and_not_those_around_it)
{
    const char *symbol = "_ZZNK4Shop5tallyEPFvcElENKUliE_clEi";
    expect(NAMES_DEFAULT, symbol, "Shop::tally::{lambda(int)#1}::operator()");
    expect(NAMES_FULL, symbol,
           "Shop::tally(void (*)(char), long) const::{lambda(int)#1}::operator()(int) const");
    expect(NAMES_DEFAULT, "_ZZZ1flENKUliE_clEiENKUlcE_clEc",
           "f::{lambda(int)#1}::operator()::{lambda(char)#1}::operator()");
    expect(NAMES_DEFAULT, "_Z4sortIZ1flEUliE_EvT_", "sort<f::{lambda(int)#1}>");
    expect(NAMES_DEFAULT, "_ZZN12_GLOBAL__N_11fElEN5Local3runEv", "(anonymous namespace)::f::Local::run");
}

TEST(rust_names_lose_their_hashes)
{
    expect(NAMES_DEFAULT, "_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write");
    expect(NAMES_FULL, "_ZN4core3fmt5write17h0123456789abcdefE.llvm.42", "core::fmt::write");
    expect(NAMES_DEFAULT, "_RINvNtCs1234_3std3mem4swapjEB4_", "std::mem::swap::<usize>");
    expect(NAMES_SHORT, "_RINvNtCs1234_3std3mem4swapjEB4_", "std::mem::swap");
}

TEST(d_names_follow_the_same_styles)
{
    expect(NAMES_DEFAULT, "_D3app4workFiZv", "app.work");
    expect(NAMES_FULL, "_D3app4workFiZv", "app.work(int)");
    expect(NAMES_DEFAULT, "_D3app__T3sumTiZQhFiZi", "app.sum!(int).sum");
    expect(NAMES_SHORT, "_D3app__T3sumTiZQhFiZi", "app.sum.sum");
}

TEST(ocaml_names_have_their_modules_and_operators)
{
    expect(NAMES_DEFAULT, "camlShop__total_price_87", "Shop.total_price_87");
    expect(NAMES_DEFAULT, "camlStdlib__List.map_465", "Stdlib.List.map_465");
    expect(NAMES_DEFAULT, "camlShop__$2b$2b_12", "Shop.++_12");
    expect(NAMES_DEFAULT, "caml_alloc_small", "caml_alloc_small");
}

TEST(gos_type_arguments_go_when_short)
{
    expect_short("main.sum[go.shape.[]int,go.shape.map[string]int]", "main.sum");
    expect_short("main.(*List[...]).Push", "main.(*List).Push");
}

TEST(a_cxx_symbol_of_sixty_kilobytes_is_demangled)
{
    char_vector symbol = {0};
    text_append(&symbol, "_Z4wideIJ");
    for (int i = 0; i < 2500; i++)
        text_append(&symbol, "22a_long_type_name_%05d", i);
    text_append(&symbol, "EEvv");
    expect(NAMES_SHORT, symbol.items, "wide");
    char_vector name = {0};
    for (int i = 0; i < 2500; i++)
        text_append(&name, "%sa_long_type_name_%05d%s", i ? ", " : "wide<", i, i == 2499 ? ">" : "");
    expect(NAMES_DEFAULT, symbol.items, name.items);
    vector_free(&name);
    vector_free(&symbol);
}

TEST(clones_take_the_name_of_their_source)
{
    expect(NAMES_DEFAULT, "parse.cold", "parse");
    expect(NAMES_DEFAULT, "parse.constprop.0.isra.12.part.3.cold.1", "parse");
    expect(NAMES_FULL, "parse.lto_priv.0", "parse");
    expect(NAMES_FULL, "_Z5parsei.part.0", "parse(int)");
    expect(NAMES_RAW, "parse.cold", "parse.cold");
}

TEST(other_names_are_left_alone)
{
    static const char *const names[] = {"",   "f",        "123",        ".cold",      "a.colder",
                                        "_Z", "_DYNAMIC", "main.part2", "nested.123", "memcpy@@GLIBC_2.14"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        expect(NAMES_DEFAULT, names[i], names[i]);
    AUTO_FREE char *go = demangle("pkg.cold", DIALECT_GO);
    AUTO_FREE char *full = demangle_restyle(NAMES_FULL, go, "pkg.cold");
    assert_string_equal(full, "pkg.cold");
    AUTO_FREE char *assembly = demangle("runtime.morestack.abi0", DIALECT_GO);
    assert_string_equal(assembly, "runtime.morestack");
    AUTO_FREE char *placeholder = demangle_restyle(NAMES_RAW, "[libc.so.6]", "");
    assert_string_equal(placeholder, "[libc.so.6]");
}

TEST(shortening_knows_operators_and_expressions)
{
    expect_short("std::function<void (int)>::operator()", "std::function::operator()");
    expect_short("A<B<int> >::operator<", "A::operator<");
    expect_short("std::operator<< <std::char_traits<char> >", "std::operator<<");
    expect_short("operator< <int>", "operator<");
    expect_short("operator><int>", "operator>");
    expect_short("operator==<int>", "operator==");
    expect_short("P<int>::operator->", "P::operator->");
    expect_short("my_operator<int>", "my_operator");
    expect_short("call<&A::operator<, ((1)>(2)), (1)<(2)>::run", "call::run");
    expect_short("name[abi:cxx11]<int>", "name[abi:cxx11]");
    expect_short("(anonymous namespace)::f<int>(V<int>)::{lambda(auto:1)#1}::operator()<long>",
                 "(anonymous namespace)::f(V)::{lambda(auto:1)#1}::operator()");
}

TEST(shortening_keeps_brackets_that_are_not_arguments)
{
    expect_short("<alloc::vec::Vec<T,A> as core::ops::Drop>::drop",
                 "<alloc::vec::Vec as core::ops::Drop>::drop");
    expect_short("core::ptr::<impl Eq for Box<fn(u8) -> u8>>::eq", "core::ptr::<impl Eq for Box>::eq");
    expect_short("java.lang.String.<init>", "java.lang.String.<init>");
    expect_short("py::<module>:a.py", "py::<module>:a.py");
    expect_short("a<b>::c<d", "a<b>::c<d");
}

TEST(a_long_ordinary_name_is_demangled)
{
    char_vector symbol = {0}, expected = {0};
    text_append(&symbol, "_Z1fI");
    text_append(&expected, "f<");
    for (int i = 0; i < 300; i++) {
        text_append(&symbol, "7Type%03d", i);
        text_append(&expected, "Type%03d%s", i, i < 299 ? ", " : ">");
    }
    text_append(&symbol, "Evv");
    expect(NAMES_DEFAULT, symbol.items, expected.items);
    vector_free(&symbol);
    vector_free(&expected);
}

TEST(a_name_that_doubles_thirty_times_stays_mangled)
{
    char_vector symbol = {0};
    text_append(&symbol, "_Z1fI1PIiiE");
    for (const char *previous = "123456789ABCDEFGHIJKLMNOPQRSTU"; *previous; previous++)
        text_append(&symbol, "S0_IS%c_S%c_E", *previous, *previous);
    text_append(&symbol, "Evv");
    expect(NAMES_DEFAULT, symbol.items, symbol.items);
    vector_free(&symbol);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cxx_names_have_parameters_only_when_full),
        cmocka_unit_test(a_lambda_keeps_its_own_parameters_and_not_those_around_it),
        cmocka_unit_test(rust_names_lose_their_hashes),
        cmocka_unit_test(d_names_follow_the_same_styles),
        cmocka_unit_test(ocaml_names_have_their_modules_and_operators),
        cmocka_unit_test(gos_type_arguments_go_when_short),
        cmocka_unit_test(a_cxx_symbol_of_sixty_kilobytes_is_demangled),
        cmocka_unit_test(clones_take_the_name_of_their_source),
        cmocka_unit_test(other_names_are_left_alone),
        cmocka_unit_test(shortening_knows_operators_and_expressions),
        cmocka_unit_test(shortening_keeps_brackets_that_are_not_arguments),
        cmocka_unit_test(a_long_ordinary_name_is_demangled),
        cmocka_unit_test(a_name_that_doubles_thirty_times_stays_mangled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
