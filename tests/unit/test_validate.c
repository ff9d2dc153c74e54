#include "support/unit.h"

#include "profile/import.h"
#include "profile/labels.h"
#include "profile/validate.h"

/* Two of everything. */
static struct profile *sound_profile(void)
{
    struct profile *profile = profile_new();
    struct importer importer = {profile};
    label_vector labels = {0};
    stack_id stack = EMPTY_STACK;
    for (uint32_t i = 0; i < 2; i++) {
        const string_id name = profile_string(profile, i ? "b" : "a");
        vector_push(&profile->metrics, (struct metric){name});
        vector_push(&importer.frames, (struct frame){profile_function(profile, (struct function){name})});
        const module_id module = profile_module(profile, (struct module){name});
        stack =
            profile_stack(profile, stack, import_location(&importer, (struct location){.module = module}));
        vector_push(&labels, (struct label){.key = name, .text = name});
        const thread_id thread = profile_thread(profile, (struct thread){.comm = name});
        const total_id total =
            profile_add(profile, (struct total){thread, stack, i, .labels = labels_intern(profile, &labels),
                                                .samples = 1, .weight = 10});
        vector_push(&profile->samples, (struct sample){.weight = 10, .total = total});
        vector_push(&profile->calls, (struct call){10 + i, 20, .stack = stack});
    }
    findings_add(&profile->findings, (struct finding){.code = FINDING_STRIPPED, .module = 1});
    vector_free(&labels);
    import_finish(&importer);
    return profile;
}

static void expect_unsound(struct profile *profile, const char *words)
{
    struct error error;
    assert_false(profile_validate(profile, &error));
    if (!strstr(error.message, words))
        fail_msg("%s", error.message);
    profile_free(profile);
}

#define EXPECT_UNSOUND(words, ...)                                                                           \
    do {                                                                                                     \
        struct profile *profile = sound_profile();                                                           \
        __VA_ARGS__;                                                                                         \
        expect_unsound(profile, words);                                                                      \
    } while (0)

TEST(a_sound_profile_passes_with_or_without_its_indexes)
{
    struct profile *profile = sound_profile();
    struct error error;
    assert_true(profile_validate(profile, &error));
    profile_shrink(profile);
    assert_true(profile_validate(profile, &error));
    profile_free(profile);
}

TEST(a_key_that_was_rewritten_in_place_is_caught)
{
    EXPECT_UNSOUND("functions", profile->functions.items[1].start_line = 5);
    EXPECT_UNSOUND("functions", profile->functions.items[1] = profile->functions.items[0],
                   table_drop_index(&profile->functions));
    EXPECT_UNSOUND("modules", profile->modules.items[1].build_id = 1);
    EXPECT_UNSOUND("threads", profile->threads.items[0].pid = 9);
    EXPECT_UNSOUND("totals", profile->totals.items[0].marks = 1);
    EXPECT_UNSOUND("stacks", profile->stacks.items[2] = profile->stacks.items[1]);
    EXPECT_UNSOUND("struct metric, name", profile->metrics.items[1].name = profile->metrics.items[0].name);
}

TEST(references_orders_and_sums_are_checked)
{
    EXPECT_UNSOUND("mended", string_intern(&profile->strings, "\xff"));
    EXPECT_UNSOUND("frame->function", profile->frames.items[0].function = 2);
    EXPECT_UNSOUND("frame_count", profile->locations.items[0].frame_count = 0);
    EXPECT_UNSOUND("stack->parent", profile->stacks.items[1].parent = 2);
    EXPECT_UNSOUND("labels_compare", profile->labels.items[1].rest = 1, table_drop_index(&profile->labels));
    EXPECT_UNSOUND("total->metric", profile->metrics.count = 1);
    EXPECT_UNSOUND("timed_weights", profile->samples.items[0].weight = 11);
    EXPECT_UNSOUND("latest_ns", profile->calls.items[1].start_ns = 9);
    EXPECT_UNSOUND("finding->module",
                   findings_add(&profile->findings, (struct finding){.code = FINDING_LOST, .module = 3}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sound_profile_passes_with_or_without_its_indexes),
        cmocka_unit_test(a_key_that_was_rewritten_in_place_is_caught),
        cmocka_unit_test(references_orders_and_sums_are_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
