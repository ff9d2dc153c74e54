#include "support/unit.h"

#include "base/text.h"
#include "views/tree/call_tree.h"

static const struct view PLAIN = {.group = GROUP_NONE};
static const struct call_tree_options BY_KIND = {.identity = CAPTION_BY_TEXT_MODULE_KIND};

static struct profile *profile_with_metrics(void)
{
    struct profile *profile = profile_new();
    vector_extend(&profile->metrics, 2);
    return profile;
}

/* Each letter names a function, innermost first; frame N is at line `offset` + N. */
static location_id add_location(struct profile *profile, module_id module, uint32_t offset,
                                const char *letters)
{
    const location_id id = profile_location(profile, module, offset, LOCATION_CODE);
    profile->locations.items[id].first_frame = (uint32_t)profile->frames.count;
    profile->locations.items[id].frame_count = (uint32_t)strlen(letters);
    for (uint32_t index = 0; letters[index]; index++) {
        const string_id name = string_intern_bytes(&profile->strings, letters + index, 1);
        const function_id function =
            profile_function(profile, (struct function){name, name, profile_string(profile, "src/x.c"), 1});
        vector_push(&profile->frames, (struct frame){function, offset + index});
    }
    return id;
}

static module_id add_module(struct profile *profile, const char *path, enum module_kind kind)
{
    return profile_module(profile, (struct module){.path = profile_string(profile, path), .kind = kind});
}

static thread_id add_thread(struct profile *profile, const char *comm, int32_t pid, int32_t tid)
{
    return profile_thread(profile, (struct thread){pid, tid, profile_string(profile, comm)});
}

static char *path_of(const struct call_tree *tree, node_id node)
{
    char *path = string_format("%s", call_tree_caption(tree, node)->text);
    while ((node = tree->nodes.items[node].parent) != ROOT_NODE) {
        AUTO_FREE char *below = path;
        path = string_format("%s;%s", call_tree_caption(tree, node)->text, below);
    }
    return path;
}

static void assert_first_path(const struct profile *profile, struct view view, const char *expected)
{
    struct call_tree *tree = call_tree_new(profile, &view, BY_KIND);
    AUTO_FREE char *path = path_of(tree, tree->node_of_total[0]);
    assert_string_equal(path, expected);
    call_tree_free(tree);
}

TEST(the_view_shapes_names_and_order)
{
    struct profile *profile = profile_with_metrics();
    stack_id stack = profile_stack(profile, EMPTY_STACK,
                                   add_location(profile, add_module(profile, "/app", MODULE_USER), 10, "im"));
    stack =
        profile_stack(profile, stack, add_location(profile, add_module(profile, "/jit", MODULE_JIT), 0, "j"));
    stack = profile_stack(profile, stack,
                          add_location(profile, add_module(profile, "[kernel]", MODULE_KERNEL), 30, "k"));
    profile_add(profile, (struct total){add_thread(profile, "t", 7, 8), stack, 0, .samples = 1, .weight = 1});

    assert_first_path(profile, PLAIN, "m;i;j;k");
    assert_first_path(profile, (struct view){.group = GROUP_COMM}, "t;m;i;j;k");
    assert_first_path(profile, (struct view){.group = GROUP_PID, .annotate = true},
                      "t-7;m;i_[i];j_[j];k_[k]");
    assert_first_path(profile, (struct view){.group = GROUP_TID, .reverse = true}, "k;j;i;m;t-7/8");
    assert_first_path(profile, (struct view){.group = GROUP_NONE, .lines = true},
                      "m x.c:11;i x.c:10;j;k x.c:30");
    profile_free(profile);
}

TEST(an_empty_stack_of_an_unknown_thread_keeps_a_frame)
{
    struct profile *profile = profile_with_metrics();
    profile_add(profile,
                (struct total){add_thread(profile, "", -1, -1), EMPTY_STACK, 0, .samples = 1, .weight = 1});
    assert_first_path(profile, (struct view){.group = GROUP_COMM}, "[unknown]");
    profile_free(profile);
}

TEST(identity_decides_which_frames_merge)
{
    struct profile *profile = profile_with_metrics();
    const module_id one = add_module(profile, "/a/one.so", MODULE_USER);
    stack_id stack = profile_stack(profile, EMPTY_STACK, add_location(profile, one, 1, "ff"));
    stack = profile_stack(profile, stack,
                          add_location(profile, add_module(profile, "/b/one.so", MODULE_USER), 1, "f"));
    stack = profile_stack(profile, stack,
                          add_location(profile, add_module(profile, "/two.so", MODULE_USER), 1, "f"));
    profile_add(profile, (struct total){add_thread(profile, "t", 1, 1), stack, 0, .samples = 1, .weight = 1});

    const size_t counts[] = {
        [CAPTION_BY_TEXT] = 1, [CAPTION_BY_TEXT_AND_MODULE] = 2, [CAPTION_BY_TEXT_MODULE_KIND] = 3};
    for (enum caption_identity identity = 0; identity < COUNT_OF(counts); identity++) {
        struct call_tree *tree = call_tree_new(profile, &PLAIN, (struct call_tree_options){identity});
        assert_int_equal(tree->captions.count, counts[identity]);
        assert_int_equal(tree->captions.items[0].kind, FRAME_USER);
        assert_string_equal(tree->captions.items[0].module, "one.so");
        call_tree_free(tree);
    }
    profile_free(profile);
}

TEST(only_chosen_metrics_and_calls_get_nodes)
{
    struct profile *profile = profile_with_metrics();
    const thread_id thread = add_thread(profile, "t", 1, 1);
    stack_id stacks[3];
    for (uint32_t index = 0; index < 3; index++)
        stacks[index] =
            profile_stack(profile, EMPTY_STACK, add_location(profile, NO_MODULE, index, &"abc"[index]));
    profile_add(profile, (struct total){thread, stacks[0], 0, .samples = 1, .weight = 1});
    profile_add(profile, (struct total){thread, stacks[1], 1, .samples = 1, .weight = 1});
    vector_push(&profile->calls, (struct call){.thread = thread, .stack = stacks[2]});

    const metric_id metrics[] = {1, NO_ID};
    struct call_tree *tree = call_tree_new(
        profile, &PLAIN, (struct call_tree_options){CAPTION_BY_TEXT_AND_MODULE, metrics, 2, true});
    assert_int_equal(tree->captions.count, 2);
    assert_int_equal(tree->node_of_total[0], NO_ID);
    assert_string_equal(call_tree_caption(tree, tree->node_of_total[1])->text, "b");
    assert_string_equal(call_tree_caption(tree, tree->node_of_call[0])->text, "c");
    call_tree_free(tree);
    profile_free(profile);
}

TEST(a_very_deep_stack_is_no_trouble_and_sums_saturate)
{
    enum { DEPTH = 300000 };
    struct profile *profile = profile_with_metrics();
    const thread_id thread = add_thread(profile, "t", 1, 1);
    const location_id location = add_location(profile, NO_MODULE, 0, "f");
    stack_id stack = EMPTY_STACK;
    for (int depth = 0; depth < DEPTH; depth++) {
        stack = profile_stack(profile, stack, location);
        profile_add(profile, (struct total){thread, stack, 0, .samples = 1, .weight = INT64_MAX / 2});
    }
    struct call_tree *tree = call_tree_new(profile, &PLAIN, BY_KIND);
    AUTO_FREE uint64_t *weights = call_tree_self_weights(tree, (struct series){profile, 0}, WEIGHT_PERIOD);
    call_tree_accumulate(tree, weights);
    assert_int_equal(tree->max_depth, DEPTH);
    assert_int_equal(weights[DEPTH - 1], INT64_MAX - 1);
    assert_int_equal(weights[ROOT_NODE], INT64_MAX);
    call_tree_free(tree);
    profile_free(profile);
}

enum { RANDOM_STACKS = 2000 };

/* The same random stacks, added in an order that depends on `stride`. Notes the path of each total. */
static struct profile *random_profile(uint32_t stride, char_vector paths[static RANDOM_STACKS])
{
    static const char *const chains[] = {"a", "b", "a", "ab", "cba", "c"};
    static const char *const texts[] = {"a", "b", "a", "b;a", "a;b;c", "c"};
    static const char *const comms[] = {"x", "y", "x"};
    struct profile *profile = profile_with_metrics();
    for (uint32_t index = 0; index < RANDOM_STACKS; index++) {
        uint64_t seed = 1 + (uint64_t)index * stride % RANDOM_STACKS;
        const int32_t tid = (int32_t)(random_next(&seed) % COUNT_OF(comms));
        char_vector path = {0};
        text_append(&path, "%s", comms[tid]);
        stack_id stack = EMPTY_STACK;
        for (uint64_t depth = 1 + random_next(&seed) % 6; depth > 0; depth--) {
            const uint32_t chain = (uint32_t)(random_next(&seed) % COUNT_OF(chains));
            stack = profile_stack(profile, stack, add_location(profile, NO_MODULE, chain, chains[chain]));
            text_append(&path, ";%s", texts[chain]);
        }
        const total_id total = profile_add(profile, (struct total){add_thread(profile, comms[tid], 1, tid),
                                                                   stack, 0, .samples = 1, .weight = 1});
        vector_free(&paths[total]);
        paths[total] = path;
    }
    return profile;
}

static void assert_sorted_preorder(const struct call_tree *tree)
{
    for (node_id node = ROOT_NODE; node < tree->nodes.count; node++) {
        const char *previous = "";
        node_id end = node + 1;
        call_tree_each_child (child, tree, node) {
            assert_int_equal(tree->nodes.items[child].parent, node);
            assert_int_equal(tree->nodes.items[child].depth, tree->nodes.items[node].depth + 1);
            assert_true(strcmp(previous, call_tree_caption(tree, child)->text) < 0);
            previous = call_tree_caption(tree, child)->text;
            end = tree->nodes.items[child].end;
        }
        assert_int_equal(tree->nodes.items[node].end, end);
    }
}

TEST(ids_follow_from_content_alone)
{
    const struct view view = {.group = GROUP_COMM};
    struct profile *profiles[2];
    struct call_tree *trees[2];
    for (uint32_t run = 0; run < 2; run++) {
        AUTO_FREE char_vector *paths = memory_new(RANDOM_STACKS, sizeof *paths);
        profiles[run] = random_profile(run ? 1237 : 1, paths);
        trees[run] = call_tree_new(profiles[run], &view, (struct call_tree_options){CAPTION_BY_TEXT});
        assert_sorted_preorder(trees[run]);
        for (total_id total = 0; total < profiles[run]->totals.count; total++) {
            AUTO_FREE char *path = path_of(trees[run], trees[run]->node_of_total[total]);
            assert_string_equal(path, paths[total].items);
            vector_free(&paths[total]);
        }
    }
    assert_true(trees[0]->nodes.count > RANDOM_STACKS / 2);
    assert_int_equal(trees[0]->nodes.count, trees[1]->nodes.count);
    assert_memory_equal(trees[0]->nodes.items, trees[1]->nodes.items,
                        trees[0]->nodes.count * sizeof(struct call_node));
    for (uint32_t run = 0; run < 2; run++) {
        call_tree_free(trees[run]);
        profile_free(profiles[run]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_view_shapes_names_and_order),
        cmocka_unit_test(an_empty_stack_of_an_unknown_thread_keeps_a_frame),
        cmocka_unit_test(identity_decides_which_frames_merge),
        cmocka_unit_test(only_chosen_metrics_and_calls_get_nodes),
        cmocka_unit_test(a_very_deep_stack_is_no_trouble_and_sums_saturate),
        cmocka_unit_test(ids_follow_from_content_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
