#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/unit/support/unit.h"

#include "base/cursor.h"
#include "base/sort.h"
#include "base/string_table.h"
#include "base/table.h"
#include "base/text.h"
#include "base/varint.h"
#include "base/workers.h"

TEST(a_table_numbers_keys_by_first_sight_through_growth_and_a_dropped_index)
{
    TABLE(uint64_t) table = {0};
    for (uint64_t round = 0; round < 2; round++) {
        for (uint64_t i = 0; i < 50000; i++) {
            const uint64_t key = i << 32;
            assert_int_equal(table_intern(&table, &key, sizeof key), i);
        }
        assert_int_equal(table_find(&table, &(uint64_t){1}, sizeof(uint64_t)), NO_ID);
        table_drop_index(&table);
    }
    assert_int_equal(table.count, 50000);
    table_free(&table);
}

TEST(a_table_gives_no_answer_from_a_dropped_index)
{
    TABLE(uint64_t) table = {0};
    const uint64_t key = 7;
    assert_int_equal(table_find(&table, &key, sizeof key), NO_ID);
    table_intern(&table, &key, sizeof key);
    table_drop_index(&table);
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGABRT, SIG_DFL);
        _exit(table_find(&table, &key, sizeof key) == NO_ID);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
    table_reindex(&table, sizeof key);
    assert_int_equal(table_find(&table, &key, sizeof key), 0);
    table_free(&table);
}

TEST(equal_strings_share_an_id_and_the_empty_one_is_zero)
{
    struct string_table table = {0};
    assert_int_equal(string_intern(&table, ""), 0);
    assert_int_equal(string_intern(&table, "main"), 1);
    assert_int_equal(string_intern_bytes(&table, "mainly", 4), 1);
    assert_string_equal(string_text(&table, string_intern(&table, "mainly")), "mainly");
    string_table_free(&table);
}

TEST(rank_counts_the_items_at_or_below_a_key)
{
    uint64_t items[] = {10, 20, 20, 30};
    const u64_vector sorted = {items, COUNT_OF(items)};
    const uint64_t keys[] = {9, 10, 20, 29, UINT64_MAX}, ranks[] = {0, 1, 3, 3, 4};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        assert_int_equal(vector_rank(&sorted, keys[i]), ranks[i]);
}

TEST(sorting_by_key_keeps_every_item_and_the_order_of_equals)
{
    struct item {
        uint64_t key, number;
    };
    uint64_t seed = 1, keys[500];
    for (size_t count = 0; count < COUNT_OF(keys); count++) {
        VECTOR(struct item) items = {0};
        const uint64_t mask = random_next(&seed) >> count % 64 << count % 23;
        for (size_t i = 0; i < count; i++)
            vector_push(&items, (struct item){keys[i] = random_next(&seed) & mask, i});
        vector_sort_by_key(&items);
        vector_each (item, &items) {
            assert_int_equal(item->key, keys[item->number]);
            assert_true(item == items.items || item[-1].key < item->key ||
                        (item[-1].key == item->key && item[-1].number < item->number));
        }
        vector_free(&items);
    }
}

TEST(a_varint_is_as_long_as_foretold)
{
    uint8_t bytes[VARINT_MAX_BYTES];
    for (unsigned bit = 0; bit < 64; bit++)
        for (uint64_t value = (UINT64_C(1) << bit) - 1; value <= UINT64_C(1) << bit; value++)
            assert_int_equal(varint_size(value), varint_put(bytes, value) - bytes);
}

TEST(a_cursor_swaps_and_stays_failed_once_it_has_run_out)
{
    const uint8_t bytes[] = {1, 2, 3, 4, 0x7f, 0xe5, 0x8e, 0x26, 9};
    struct cursor cursor = cursor_over((struct bytes){bytes, sizeof bytes}, !HOST_IS_BIG_ENDIAN);
    assert_int_equal(cursor_u32(&cursor), 0x01020304);
    assert_int_equal(cursor_sleb128(&cursor), -1);
    assert_int_equal(cursor_uleb128(&cursor), 624485);
    assert_false(cursor.failed);
    assert_true(cursor_array(&cursor, (uint64_t)1 << 61, 8).failed);
    assert_int_equal(cursor_u8(&cursor), 0);
    assert_true(cursor.failed);
}

static void assert_escapes(const char *text, enum text_syntax syntax, const char *expected)
{
    AUTO_FREE char *escaped = text_escape(text, syntax);
    assert_string_equal(escaped, expected);
}

TEST(names_stay_text_in_each_syntax)
{
    assert_escapes("é\xe2\x82", TEXT_PLAIN, "é\uFFFD\uFFFD");
    assert_escapes("\xed\xa0\x80", TEXT_PLAIN, "\uFFFD\uFFFD\uFFFD");
    assert_escapes("a\n\x1b\xc2\x9b", TEXT_VISIBLE, "a\\x0a\\x1b\\x9b");
    assert_escapes("\"\\\n</script>v<int>", TEXT_JSON, "\\\"\\\\\\u000a\\u003c/script>v<int>");
    assert_escapes("]]><&\x01", TEXT_XML, "]]&gt;&lt;&amp;\\x01");
    assert_escapes("__a_b|*<", TEXT_MARKDOWN, "\\_\\_a_b\\|\\*&lt;");
}

TEST(wide_characters_take_two_columns_and_are_never_cut)
{
    assert_int_equal(text_columns("a漢"), 3);
    assert_int_equal(text_fit("a漢", 2), 1);
    assert_int_equal(text_fit("a漢", 3), 4);
}

static void increment(void *count)
{
    __atomic_add_fetch((int *)count, 1, __ATOMIC_RELEASE);
}

TEST(every_task_runs_once_with_any_number_of_jobs)
{
    enum { TASKS = 200 };
    for (unsigned jobs = 1; jobs <= 4; jobs++) {
        struct workers *workers = workers_new(jobs);
        struct task tasks[TASKS];
        int counts[TASKS] = {0};
        for (size_t i = 0; i < TASKS; i++)
            task_start(workers, &tasks[i], increment, &counts[i]);
        for (size_t i = TASKS; i-- > 0;) {
            task_wait(workers, &tasks[i]);
            assert_int_equal(counts[i], 1);
        }
        workers_free(workers);
    }
}

enum { BURST = 8, PATIENCE_MS = 10000 };

struct meeting {
    atomic_int arrived, met;
};

static void meet(void *argument)
{
    struct meeting *meeting = argument;
    meeting->arrived++;
    for (int waited_ms = 0; meeting->arrived < BURST && waited_ms < PATIENCE_MS; waited_ms++)
        usleep(1000);
    meeting->met += meeting->arrived == BURST;
}

TEST(a_burst_runs_all_at_once_although_one_thread_was_idle)
{
    for (int round = 0; round < 20; round++) {
        struct workers *workers = workers_new(BURST);
        struct task tasks[BURST];
        int count = 0;
        task_start(workers, &tasks[0], increment, &count);
        while (!__atomic_load_n(&count, __ATOMIC_ACQUIRE))
            usleep(100);
        task_wait(workers, &tasks[0]);
        struct meeting meeting = {0};
        for (size_t i = 0; i < BURST; i++)
            task_start(workers, &tasks[i], meet, &meeting);
        for (size_t i = 0; i < BURST; i++)
            task_wait(workers, &tasks[i]);
        assert_int_equal(meeting.met, BURST);
        workers_free(workers);
    }
}

struct nested {
    struct workers *workers;
    int begun, count, count_in_time;
};

/* Leaves the inner task to others, once the first thread has had time to fall asleep. */
static void start_another(void *argument)
{
    struct nested *nested = argument;
    struct task inner;
    increment(&nested->begun);
    usleep(50000);
    task_start(nested->workers, &inner, increment, &nested->count);
    for (int waited_ms = 0; !nested->count_in_time && waited_ms < PATIENCE_MS; waited_ms++) {
        usleep(1000);
        nested->count_in_time = __atomic_load_n(&nested->count, __ATOMIC_ACQUIRE);
    }
    task_cancel(nested->workers, &inner);
}

TEST(a_thread_that_waits_lends_a_hand_with_what_is_started_later)
{
    struct nested nested = {workers_new(2)};
    struct task outer;
    task_start(nested.workers, &outer, start_another, &nested);
    while (!__atomic_load_n(&nested.begun, __ATOMIC_ACQUIRE))
        usleep(100);
    task_wait(nested.workers, &outer);
    assert_int_equal(nested.count_in_time, 1);
    workers_free(nested.workers);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_numbers_keys_by_first_sight_through_growth_and_a_dropped_index),
        cmocka_unit_test(a_table_gives_no_answer_from_a_dropped_index),
        cmocka_unit_test(equal_strings_share_an_id_and_the_empty_one_is_zero),
        cmocka_unit_test(rank_counts_the_items_at_or_below_a_key),
        cmocka_unit_test(sorting_by_key_keeps_every_item_and_the_order_of_equals),
        cmocka_unit_test(a_varint_is_as_long_as_foretold),
        cmocka_unit_test(a_cursor_swaps_and_stays_failed_once_it_has_run_out),
        cmocka_unit_test(names_stay_text_in_each_syntax),
        cmocka_unit_test(wide_characters_take_two_columns_and_are_never_cut),
        cmocka_unit_test(every_task_runs_once_with_any_number_of_jobs),
        cmocka_unit_test(a_burst_runs_all_at_once_although_one_thread_was_idle),
        cmocka_unit_test(a_thread_that_waits_lends_a_hand_with_what_is_started_later),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
