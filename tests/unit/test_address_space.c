#include "tests/unit/support/unit.h"

#include "resolve/machine/address_space.h"

enum { SPAN = 200, SPACES = 4 };

/* The reference model: what each single address maps to. */
struct model {
    module_id module[SPAN];
    uint64_t file_offset[SPAN];
};

static void assert_matches(const struct address_space *space, const struct model *model)
{
    for (uint64_t address = 0; address < SPAN; address++) {
        const struct mapping *found = address_space_find(space, address);
        assert_int_equal(found ? found->module : NO_MODULE, model->module[address]);
        if (found)
            assert_int_equal(address - found->start + found->file_offset, model->file_offset[address]);
    }
}

static void map_at_random(struct address_space *space, struct model *model, uint64_t *seed)
{
    struct mapping mapping = {.start = random_next(seed) % SPAN, .file_offset = random_next(seed) % 10000};
    const uint64_t length = random_next(seed) % 40;
    mapping.end = MIN(mapping.start + length, SPAN);
    mapping.module = random_next(seed) % 6;
    address_space_map(space, mapping);
    for (uint64_t address = mapping.start; address < mapping.end; address++) {
        model->module[address] = mapping.module;
        model->file_offset[address] = address - mapping.start + mapping.file_offset;
    }
}

TEST(maps_forks_and_execs_agree_with_a_plain_array)
{
    struct address_space spaces[SPACES] = {0};
    struct model models[SPACES] = {0};
    uint64_t seed = 1;
    for (int step = 0; step < 5000; step++) {
        const size_t which = random_next(&seed) % SPACES, other = (which + 1) % SPACES;
        const uint64_t action = random_next(&seed) % 40;
        if (action == 0) {
            address_space_clear(&spaces[which]);
            models[which] = (struct model){0};
        } else if (action < 4) {
            address_space_clear(&spaces[which]);
            spaces[which] = address_space_copy(&spaces[other]);
            models[which] = models[other];
        } else {
            map_at_random(&spaces[which], &models[which], &seed);
        }
        for (size_t i = 0; i < SPACES; i++)
            assert_matches(&spaces[i], &models[i]);
    }
    for (size_t i = 0; i < SPACES; i++)
        address_space_clear(&spaces[i]);
}

TEST(a_mapping_may_reach_the_top_of_memory)
{
    struct address_space space = {0};
    address_space_map(&space, (struct mapping){.start = 16, .end = UINT64_MAX, .module = 1});
    assert_non_null(address_space_find(&space, UINT64_MAX - 1));
    assert_null(address_space_find(&space, 15));
    address_space_clear(&space);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(maps_forks_and_execs_agree_with_a_plain_array),
        cmocka_unit_test(a_mapping_may_reach_the_top_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
