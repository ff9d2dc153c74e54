#include "ingest/events/event_name.h"
#include "support/unit.h"

TEST(comparable_names_lose_precision_and_hybrid_wrappers_only)
{
    static const struct {
        uint32_t type;
        const char *name, *comparable;
    } cases[] = {
        {PERF_TYPE_HARDWARE, "cycles", "cycles"},
        {PERF_TYPE_HARDWARE, "cycles:P", "cycles"},
        {PERF_TYPE_HARDWARE, "cycles:ppu", "cycles:u"},
        {PERF_TYPE_HARDWARE, "cpu_core/cycles/", "cycles"},
        {PERF_TYPE_HARDWARE, "cpu_atom/cycles/Pu", "cycles:u"},
        {PERF_TYPE_HARDWARE, "cpu_core/cycles:ppp/", "cycles"},
        {PERF_TYPE_HARDWARE, "cpu_core/cycles/:u", "cycles:u"},
        {PERF_TYPE_RAW, "cpu/event=0x3c/ppk", "cpu/event=0x3c/k"},
        {PERF_TYPE_RAW, "intel_pt//u", "intel_pt//u"},
        {PERF_TYPE_TRACEPOINT, "probe_app:pushup", "probe_app:pushup"},
        {PERF_TYPE_TRACEPOINT, "probe_app:keep", "probe_app:keep"},
        {PERF_TYPE_TRACEPOINT, "sched:sched_switch:pk", "sched:sched_switch:k"},
    };
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(event_name_comparable(&arena, &(struct attr){cases[i].type}, cases[i].name),
                            cases[i].comparable);
    arena_free(&arena);
}

TEST(unnamed_events_are_named_as_on_the_command_line_of_perf)
{
    static const struct {
        struct attr attr;
        const char *name;
    } cases[] = {
        {{PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES}, "branch-misses"},
        {{PERF_TYPE_HARDWARE, UINT64_C(8) << 32, .precision = 2}, "pmu8/cycles/pp"},
        {{PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, .excludes_kernel = true,
          .excludes_hypervisor = true},
         "page-faults:u"},
        {{PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_LL | PERF_COUNT_HW_CACHE_RESULT_MISS << 16},
         "LLC-load-misses"},
        {{PERF_TYPE_RAW, 0x1a8}, "r1a8"},
        {{PERF_TYPE_BREAKPOINT, .breakpoint_address = 0x1000}, "mem:0x1000"},
    };
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(event_name_from_attr(&arena, &cases[i].attr), cases[i].name);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(comparable_names_lose_precision_and_hybrid_wrappers_only),
        cmocka_unit_test(unnamed_events_are_named_as_on_the_command_line_of_perf),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
