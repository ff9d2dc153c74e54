#include "support/unit.h"

#include "base/text.h"
#include "views/timeline/slices.h"

static struct profile *traced_profile(void)
{
    struct profile *profile = profile_new();
    vector_push(&profile->metrics, (struct metric){.kind = METRIC_TRACED});
    profile_thread(profile, (struct thread){.pid = 1, .tid = 1});
    return profile;
}

/* Each letter of `path` is a function, root first. */
static void add_call(struct profile *profile, const char *path, uint64_t start_ns, uint64_t end_ns)
{
    stack_id stack = EMPTY_STACK;
    for (; *path; path++) {
        const string_id name = profile_string(profile, (char[]){*path, 0});
        const function_id function = profile_function(profile, (struct function){name, name});
        const location_id id = profile_location(profile, NO_MODULE, (uint64_t)*path, LOCATION_FUNCTION);
        profile->locations.items[id].first_frame = (uint32_t)profile->frames.count;
        profile->locations.items[id].frame_count = 1;
        vector_push(&profile->frames, (struct frame){function});
        stack = profile_stack(profile, stack, id);
    }
    vector_push(&profile->calls, (struct call){start_ns, end_ns, .stack = stack});
}

struct description {
    const struct call_tree *tree;
    char_vector text;
};

static bool describe(void *context, const struct slice *slice)
{
    struct description *description = context;
    text_append(&description->text, "%.*s%s:%d-%d ", (int)slice->depth, ">>>>",
                call_tree_caption(description->tree, slice->node)->text, (int)slice->start_ns,
                (int)slice->end_ns);
    return true;
}

static void expect_slices(const struct profile *profile, uint64_t resolution_ns, const char *expected)
{
    struct timeline *timeline = timeline_new(profile, &(struct view){0}, (struct timeline_options){0});
    struct description description = {timeline->tree};
    assert_true(track_each_slice(timeline, timeline->tracks.items, resolution_ns, describe, &description));
    assert_string_equal(description.text.items, expected);
    vector_free(&description.text);
    timeline_free(timeline);
}

TEST(each_call_is_a_slice_until_it_is_shorter_than_the_resolution)
{
    struct profile *profile = traced_profile();
    add_call(profile, "m", 1000, 1100);
    add_call(profile, "ma", 1010, 1020);
    add_call(profile, "ma", 1020, 1060);
    add_call(profile, "mab", 1030, 1035);
    expect_slices(profile, 0, "m:0-100 >a:10-20 >a:20-60 >>b:30-35 ");
    expect_slices(profile, 20, "m:0-100 >a:20-60 ");
    expect_slices(profile, 500, "m:0-100 ");
    profile_free(profile);
}

TEST(calls_within_one_tick_keep_their_order_and_nesting)
{
    struct profile *profile = traced_profile();
    add_call(profile, "m", 0, 50);
    add_call(profile, "ma", 10, 10);
    add_call(profile, "mab", 10, 10);
    add_call(profile, "mab", 10, 10);
    add_call(profile, "ma", 10, 20);
    add_call(profile, "mc", 50, 50);
    expect_slices(profile, 0, "m:0-51 >a:10-12 >>b:10-11 >>b:11-12 >a:12-20 >c:50-51 ");
    profile_free(profile);
}

TEST(a_call_whose_caller_was_filtered_out_is_not_put_under_an_earlier_one)
{
    struct profile *profile = traced_profile();
    add_call(profile, "ma", 0, 10);
    add_call(profile, "mab", 30, 40);
    expect_slices(profile, 0, "a:0-10 b:30-40 ");
    profile_free(profile);
}

TEST(coarsening_keeps_time_weight_and_order)
{
    uint64_t seed = 1, clock_ns = 0, time_ns = 0, weight = 0;
    span_vector spans = {0}, coarse = {0};
    for (node_id node = 1; node <= 5000; node++) {
        const uint64_t start_ns = clock_ns + random_next(&seed) % 3 * 40;
        clock_ns = start_ns + 1 + random_next(&seed) % (node % 50 ? 100 : 10000);
        vector_push(&spans, (struct span){start_ns, clock_ns, random_next(&seed) % 9, node, 1});
        time_ns += clock_ns - start_ns;
        weight += vector_last(&spans)->weight;
    }
    for (uint64_t resolution_ns = 1; resolution_ns < 10 * clock_ns; resolution_ns *= 3) {
        spans_coarsen(&spans, resolution_ns, &coarse);
        uint64_t coarse_time_ns = 0, coarse_weight = 0;
        vector_each (span, &coarse) {
            assert_true(span == coarse.items ||
                        (span->start_ns >= span[-1].end_ns && span->node > span[-1].node));
            coarse_time_ns += span->end_ns - span->start_ns;
            coarse_weight += span->weight;
        }
        assert_int_equal(coarse_time_ns, time_ns);
        assert_int_equal(coarse_weight, weight);
        assert_in_range(coarse.count, 1, 2 * (clock_ns / resolution_ns + 1));
    }
    vector_free(&spans);
    vector_free(&coarse);
}

static bool is_at_least(void *context, uint64_t resolution_ns)
{
    return resolution_ns >= *(uint64_t *)context;
}

TEST(the_finest_round_resolution_is_chosen)
{
    bool can_fit;
    assert_int_equal(finest_resolution_ns(1000000, is_at_least, &(uint64_t){0}, &can_fit), 0);
    assert_int_equal(finest_resolution_ns(1000000, is_at_least, &(uint64_t){2100}, &can_fit), 2500);
    assert_int_equal(finest_resolution_ns(1000000, is_at_least, &(uint64_t){3000}, &can_fit), 3000);
    assert_true(can_fit);
    assert_true(finest_resolution_ns(1000000, is_at_least, &(uint64_t){UINT64_MAX}, &can_fit) > 1000000);
    assert_false(can_fit);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_call_is_a_slice_until_it_is_shorter_than_the_resolution),
        cmocka_unit_test(calls_within_one_tick_keep_their_order_and_nesting),
        cmocka_unit_test(a_call_whose_caller_was_filtered_out_is_not_put_under_an_earlier_one),
        cmocka_unit_test(coarsening_keeps_time_weight_and_order),
        cmocka_unit_test(the_finest_round_resolution_is_chosen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
