#include "tests/unit/support/unit.h"

#include "base/memory.h"
#include "views/tree/abbreviation.h"

#include <string.h>

/* NULL: as the form before it. */
static void check(const char *name, const char *scoped, const char *unscoped)
{
    const struct abbreviation shorter = abbreviate(name);
    assert_string_equal(shorter.scoped, scoped ? scoped : name);
    assert_string_equal(shorter.unscoped, unscoped ? unscoped : shorter.scoped);
    free(shorter.scoped);
}

static void each_language_keeps_its_method(void **state)
{
    (void)state;
    check("std::string a::B<c<d>>::find(long const&, bool) const", "std::string a::B<…>::find(…) const",
          "find(…) const");
    check("void sort<int*>(int*)", "void sort<…>(int*)", "sort<…>(int*)");
    check("(anonymous namespace)::Pass::~Pass", NULL, "~Pass");
    check("non-virtual thunk to a::B::run", NULL, "run");
    check("a::B::operator std::string", NULL, "operator std::string");
    check("a<b>::operator<<", "a<…>::operator<<", "operator<<");
    check("<a::B as core::ops::Drop>::drop", "<…>::drop", "drop");
    check("void java.text.Format.apply(java.lang.String, java.util.Locale)", "void java.text.Format.apply(…)",
          "apply(…)");
    check("net/http.(*conn).serve", NULL, "serve");
    check("py::Shop.price:/srv/shop.py", NULL, "price:/srv/shop.py");
    check("JS:*Shop.price /srv/shop.js:3:14", NULL, "price /srv/shop.js:3:14");
    check("a::run main.cc:12", NULL, "run main.cc:12");
}

static void a_part_that_says_nothing_alone_keeps_its_owner(void **state)
{
    (void)state;
    check("a::run::{lambda(b::C)#1}::operator()", NULL, "run::{lambda(b::C)#1}::operator()");
    check("a::run::{{closure}}", NULL, "run::{{closure}}");
    check("void java.lang.String.<init>(byte[])", NULL, "String.<init>(byte[])");
    check("main.serve.func1.2", NULL, "serve.func1.2");
    check("a::functor", NULL, "functor");
    check("parse.part.0", NULL, NULL);
}

static void other_names_stay_whole(void **state)
{
    (void)state;
    const char *const names[] = {"", "[libc.so.6]", "operator new(long)", "f<open", "f((", ")>", "a::", "<"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        check(names[i], NULL, NULL);
}

static void less_room_loses_arguments_then_scopes_then_the_end(void **state)
{
    (void)state;
    const char *const forms[] = {"void java.text.Format.apply(long, java.util.Locale)",
                                 "void java.text.Format.apply(...)",
                                 "...Format.apply(...)",
                                 "apply(...)",
                                 "app...",
                                 ".."};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        AUTO_FREE char *fitted = abbreviate_to_fit(forms[0], strlen(forms[i]));
        assert_string_equal(fitted, forms[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_language_keeps_its_method),
        cmocka_unit_test(a_part_that_says_nothing_alone_keeps_its_owner),
        cmocka_unit_test(other_names_stay_whole),
        cmocka_unit_test(less_room_loses_arguments_then_scopes_then_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
