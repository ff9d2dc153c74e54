#include "binary/jit/history.h"
#include "binary/jit/jitdump.h"
#include "binary/jit/perf_map.h"
#include "support/unit.h"

static struct perf_map *map_of(const char *text)
{
    return perf_map_parse((struct bytes){(const uint8_t *)text, strlen(text)});
}

TEST(a_history_agrees_with_a_search_of_every_range)
{
    uint64_t seed = 1;
    for (size_t count = 0; count < 60; count++) {
        struct jit_range ranges[60];
        struct jit_history history = {0};
        for (size_t i = 0; i < count; i++) {
            ranges[i] = (struct jit_range){.time = random_next(&seed) % 8, .value = i};
            ranges[i].start = random_next(&seed) % 100;
            ranges[i].end = ranges[i].start + random_next(&seed) % 40;
            assert_true(jit_history_add(&history, ranges[i]));
        }
        jit_history_seal(&history);
        for (uint64_t query = 0; query < UINT64_C(150) * 8; query++) {
            const uint64_t address = query / 8, time = query % 8;
            struct jit_match expected = {0};
            for (const struct jit_range *range = ranges; range < ranges + count; range++) {
                if (address < range->start || address >= range->end || range->time > time)
                    continue;
                expected.count++;
                if (!expected.latest || range->time >= expected.latest->time)
                    expected.latest = range;
            }
            const struct jit_match found = jit_history_find(&history, address, time);
            assert_int_equal(found.count, expected.count);
            assert_int_equal(found.latest ? found.latest->value : count,
                             expected.latest ? expected.latest->value : count);
        }
        jit_history_free(&history);
    }
}

TEST(the_first_rival_is_that_which_a_search_of_every_line_finds)
{
    uint64_t seed = 1;
    for (size_t count = 1; count < 60; count++) {
        struct jit_range ranges[60];
        struct jit_history history = {0};
        for (size_t i = 0; i < count; i++) {
            ranges[i] = (struct jit_range){.start = random_next(&seed) % 100};
            ranges[i].end = ranges[i].start + random_next(&seed) % 40;
            ranges[i].value = random_next(&seed) % 3;
            assert_true(jit_history_add(&history, ranges[i]));
        }
        jit_history_seal(&history);
        for (uint64_t query = 0; query < UINT64_C(150) * 3; query++) {
            const uint64_t address = query / 3, value = query % 3;
            if (!jit_history_find(&history, address, 0).count)
                continue;
            size_t first = 0;
            while (first < count && (address < ranges[first].start || address >= ranges[first].end ||
                                     ranges[first].value == value))
                first++;
            const struct jit_range *found = jit_history_first_unlike(&history, address, value);
            assert_int_equal(found ? found->value : 3, first < count ? ranges[first].value : 3);
        }
        jit_history_free(&history);
    }
}

TEST(a_later_line_wins_only_where_it_overlaps)
{
    struct perf_map *map = map_of("1000 100 old\n1040 10 new\n");
    assert_string_equal(perf_map_name(map, 0x103f), "old");
    assert_string_equal(perf_map_name(map, 0x1040), "new");
    assert_string_equal(perf_map_name(map, 0x1050), "old");
    assert_null(perf_map_name(map, 0x1100));
    assert_int_equal(perf_map_problem(map).code, FINDING_NONE);
    perf_map_free(map);
}

TEST(map_lines_are_read_as_runtimes_write_them)
{
    struct perf_map *map =
        map_of("0x00001000 0x0000000000000010 void A.b(int, long) \r\n\n20A0\t1F\tJS:*f a.js:1");
    assert_string_equal(perf_map_name(map, 0x1000), "void A.b(int, long)");
    assert_string_equal(perf_map_name(map, 0x20be), "JS:*f a.js:1");
    assert_int_equal(perf_map_problem(map).code, FINDING_NONE);
    perf_map_free(map);
}

TEST(bad_map_lines_are_counted_and_name_nothing)
{
    struct perf_map *map =
        map_of("10 10 good\n20 -10 negative\n30 10\nffffffffffffffff 10 wraps\n10000000000000040 10 long\n");
    assert_string_equal(perf_map_name(map, 0x10), "good");
    for (uint64_t address = 0x20; address <= 0x40; address += 0x10)
        assert_null(perf_map_name(map, address));
    assert_int_equal(perf_map_problem(map).count, 4);
    assert_int_equal(perf_map_problem(map).size, 2);
    perf_map_free(map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_history_agrees_with_a_search_of_every_range),
        cmocka_unit_test(the_first_rival_is_that_which_a_search_of_every_line_finds),
        cmocka_unit_test(a_later_line_wins_only_where_it_overlaps),
        cmocka_unit_test(map_lines_are_read_as_runtimes_write_them),
        cmocka_unit_test(bad_map_lines_are_counted_and_name_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
