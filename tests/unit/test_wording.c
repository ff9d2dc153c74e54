#include "support/unit.h"

#include "findings/wording.h"

TEST(every_code_has_a_name_of_its_own_and_a_whole_sentence)
{
    struct arena arena = {0};
    for (enum finding_code code = FINDING_NONE + 1; code < FINDING_CODE_COUNT; code++) {
        assert_non_null(finding_code_name(code));
        assert_int_equal(finding_code_named(finding_code_name(code)), code);
        const char *sentence = finding_sentence(&(struct finding){"subject", "detail", .code = code}, &arena);
        assert_true(*sentence && !strpbrk(sentence, "{}"));
    }
    arena_free(&arena);
}

TEST(a_name_that_looks_like_a_field_stays_text)
{
    struct arena arena = {0};
    const struct finding finding = {"{count}%s", "", .code = FINDING_FILE_CUT_SHORT};
    assert_string_equal(finding_sentence(&finding, &arena),
                        "{count}%s is cut short: pass a whole copy with --binary-dir");
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_code_has_a_name_of_its_own_and_a_whole_sentence),
        cmocka_unit_test(a_name_that_looks_like_a_field_stays_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
