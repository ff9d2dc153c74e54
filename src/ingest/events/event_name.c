#include "ingest/events/event_name.h"

#include <inttypes.h>

#include "base/text.h"

static const char *const hardware_names[] = {
    "cycles",        "instructions", "cache-references",        "cache-misses",           "branches",
    "branch-misses", "bus-cycles",   "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles",
};
static const char *const software_names[] = {
    "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
    "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
    "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches",
};
static const char *const cache_names[] = {"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"};
static const char *const cache_outcomes[][2] = {
    {"loads", "load-misses"}, {"stores", "store-misses"}, {"prefetches", "prefetch-misses"}};

static const char *base_name(struct arena *arena, const struct attr *attr)
{
    const uint32_t generic = attr->config & PERF_HW_EVENT_MASK;
    const uint32_t cache = generic & 0xff, operation = generic >> 8 & 0xff, result = generic >> 16;
    if (attr->type == PERF_TYPE_HARDWARE && generic < COUNT_OF(hardware_names))
        return hardware_names[generic];
    if (attr->type == PERF_TYPE_SOFTWARE && attr->config < COUNT_OF(software_names))
        return software_names[attr->config];
    if (attr->type == PERF_TYPE_HW_CACHE && cache < COUNT_OF(cache_names) &&
        operation < COUNT_OF(cache_outcomes) && result < COUNT_OF(cache_outcomes[0]))
        return arena_format(arena, "%s-%s", cache_names[cache], cache_outcomes[operation][result]);
    if (attr->type == PERF_TYPE_TRACEPOINT)
        return arena_format(arena, "tracepoint:%" PRIu64, attr->config);
    if (attr->type == PERF_TYPE_BREAKPOINT)
        return arena_format(arena, "mem:0x%" PRIx64, attr->breakpoint_address);
    if (attr->type == PERF_TYPE_RAW)
        return arena_format(arena, "r%" PRIx64, attr->config);
    return arena_format(arena, "pmu%" PRIu32 "/config=0x%" PRIx64 "/", attr->type, attr->config);
}

/* The type of the one PMU that counts a generic event, or 0. */
static uint32_t hybrid_pmu_type(const struct attr *attr)
{
    const bool is_generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
    return is_generic ? attr->config >> PERF_PMU_TYPE_SHIFT : 0;
}

const char *event_name_from_attr(struct arena *arena, const struct attr *attr)
{
    const bool is_restricted = attr->excludes_kernel || attr->excludes_user || attr->excludes_hypervisor;
    AUTO_FREE char *modifiers =
        string_format("%s%s%s%.*s%s", is_restricted && !attr->excludes_kernel ? "k" : "",
                      is_restricted && !attr->excludes_user ? "u" : "",
                      is_restricted && !attr->excludes_hypervisor ? "h" : "", (int)attr->precision, "ppp",
                      attr->excludes_host ? "G" : "");
    if (hybrid_pmu_type(attr))
        return arena_format(arena, "pmu%" PRIu32 "/%s/%s", hybrid_pmu_type(attr), base_name(arena, attr),
                            modifiers);
    return arena_format(arena, "%s%s%s", base_name(arena, attr), *modifiers ? ":" : "", modifiers);
}

bool event_is_hybrid(const struct attr *attr, const char *name)
{
    return hybrid_pmu_type(attr) ||
           text_starts_with_any(name, TEXTS("cpu_core/", "cpu_atom/", "cpu_lowpower/", "armv7_cortex_",
                                            "armv8_pmuv3_", "armv8_cortex_", "armv9_cortex_", "apple_"));
}

static bool are_modifiers(const char *text)
{
    return text[strspn(text, EVENT_MODIFIER_LETTERS)] == '\0';
}

/* Cuts the modifiers off `name`, and appends those that do not ask for precision to `kept`. */
static void move_modifiers(char *name, const struct attr *attr, char_vector *kept)
{
    char *slash = strrchr(name, '/'), *colon = strrchr(name, ':');
    /* A tracepoint's first colon is part of its name. */
    if (attr->type == PERF_TYPE_TRACEPOINT && colon == strchr(name, ':'))
        colon = NULL;
    char *mark = colon && are_modifiers(colon + 1) ? colon : slash && are_modifiers(slash + 1) ? slash : NULL;
    if (!mark)
        return;
    for (const char *letter = mark + 1; *letter; letter++)
        if (*letter != 'p' && *letter != 'P')
            text_append(kept, "%c", *letter);
    mark[mark == slash] = '\0';
}

const char *event_name_comparable(struct arena *arena, const struct attr *attr, const char *name)
{
    AUTO_FREE char *copy = string_copy(name, strlen(name));
    char *base = copy;
    AUTO_FREE char_vector modifiers = {0};
    move_modifiers(base, attr, &modifiers);

    char *opening = strchr(base, '/'), *closing = strrchr(base, '/');
    if (opening != closing && event_is_hybrid(attr, name)) {
        /* Some versions of perf put the modifiers inside: "cpu_core/cycles:ppp/". */
        *closing = '\0';
        base = opening + 1;
        move_modifiers(base, attr, &modifiers);
    }
    const char *separator = modifiers.count && !text_ends_with(base, "/") ? ":" : "";
    return arena_format(arena, "%s%s%s", base, separator, modifiers.count ? modifiers.items : "");
}
