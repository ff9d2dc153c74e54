#include "record/runtime_flags.h"

#include <unistd.h>

#include "base/text.h"
#include "io/file.h"

/* Without the second, all functions that are still interpreted share one frame. */
#define NODE_MAP "--perf-basic-prof"
#define NODE_FRAMES "--interpreted-frames-native-stack"

/*
 * Java before 17 knows no such map, and must start all the same. The map is of the code that is left at the
 * end, so none may be thrown away: its samples would go to whatever took its place.
 */
#define JAVA_FLAGS                                                                                           \
    "-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit "                \
    "-XX:+PreserveFramePointer -XX:-MethodFlushing"

bool runtime_flags_apply_to(const struct record_request *request)
{
    /* Node.js aborts if it cannot write its map. */
    return !request->leaves_runtimes_alone && record_follows_command(request) && access("/tmp", W_OK) == 0;
}

static const char *setting_of(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static void prepend(struct launch *launch, const char *name, const char *flags, struct arena *arena)
{
    const char *theirs = setting_of(name);
    vector_push(&launch->settings, arena_format(arena, "%s=%s%s%s", name, flags, *theirs ? " " : "", theirs));
}

static void suggest(struct launch *launch, const char *name, const char *value, struct arena *arena)
{
    if (!*setting_of(name))
        vector_push(&launch->settings, arena_format(arena, "%s=%s", name, value));
}

/*
 * With a map, Node.js also starts a log in its folder, and where it cannot, logs to its standard output. Only
 * its command line can send that elsewhere: "+" is a file with no name. It cannot open /dev/null.
 */
static void add_node(struct launch *launch, struct arena *arena)
{
    static const char *const words[] = {NODE_MAP, NODE_FRAMES, "--logfile=+", "--no-logfile-per-isolate"};
    const char *program = path_base_name(launch->command.items[0]);
    if (access(".", W_OK) == 0)
        prepend(launch, "NODE_OPTIONS", NODE_MAP " " NODE_FRAMES, arena);
    else if (text_equal(program, "node") || text_equal(program, "nodejs"))
        for (size_t i = 0; i < COUNT_OF(words); i++)
            vector_insert(&launch->command, i + 1, words[i]);
}

struct launch runtime_flags_launch(const struct record_request *request, struct arena *arena)
{
    struct launch launch = {0};
    vector_append(&launch.command, request->command.items, request->command.count);
    if (!runtime_flags_apply_to(request))
        return launch;
    add_node(&launch, arena);
    prepend(&launch, "JAVA_TOOL_OPTIONS", JAVA_FLAGS, arena);
    suggest(&launch, "PYTHONPERFSUPPORT", "1", arena);
    /* 3 is a map and no jitdump. The other prefix is an older spelling, which ours would overrule. */
    if (!*setting_of("COMPlus_PerfMapEnabled"))
        suggest(&launch, "DOTNET_PerfMapEnabled", "3", arena);
    suggest(&launch, "DOTNET_PerfMapShowOptimizationTiers", "0", arena);
    return launch;
}

bool runtime_flags_user_wants_maps(const struct record_request *request)
{
    AUTO_FREE char_vector text = {0};
    vector_each (word, &request->command)
        text_append(&text, "%s ", *word);
    for (char **setting = environ; *setting; setting++)
        text_append(&text, "%s ", *setting);
    return text.count && text_holds_any(text.items, TEXTS(NODE_MAP, "--perf_basic_prof", "+DumpPerfMapAtExit",
                                                          "PYTHONPERFSUPPORT=1", "-X perf", "-Xperf",
                                                          "PerfMapEnabled=1", "PerfMapEnabled=3"));
}
