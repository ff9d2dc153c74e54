#include "cli/option_table.h"

#include <stddef.h>

const struct option_entry option_table[OPTION_COUNT] = {
    [OPTION_INPUT] = {'i', "input", "FILE", "the same as naming an INPUT", "Input and output"},
    [OPTION_OUTPUT] = {'o', "output", "FILE",
                       "write FILE, in the format of its suffix; repeatable; - is standard output"},
    [OPTION_FORMAT] = {'f', "format", "FORMAT", "overrule the suffix of the one output"},
    [OPTION_EVENT] =
        {'e', "event", "EVENT",
         "the metric to show: an event, off-cpu or wall (default: the first event with samples)"},
    [OPTION_WEIGHT] = {0, "weight", "period|samples|FIELD",
                       "what a sample counts for: its period (the default), one, or a field of its "
                       "tracepoint, such as count"},
    [OPTION_FIELD] =
        {0, "field", "NAME",
         "keep this field of a tracepoint as a label, or with 'data', the memory touched; repeatable"},
    [OPTION_LABEL] = {0, "label", "KEY=VALUE", "put this label on every sample; repeatable"},
    [OPTION_KEEP_ARGUMENTS] =
        {0, "keep-arguments", NULL,
         "show the whole command line, which may hold secrets, and not only the program's name"},

    [OPTION_RECORD] =
        {0, "record", NULL,
         "run perf on the COMMAND, or on the processes of --pid, and convert as it records; -e "
         "chooses what is recorded, Ctrl-C ends it, and -o NAME.data keeps the recording itself",
         "Recording"},
    [OPTION_ALL_CPUS] = {0, "all-cpus", NULL, "record the whole machine"},
    [OPTION_DURATION] = {0, "duration", "SECONDS", "end the recording, and the COMMAND, after this long"},
    [OPTION_REPEAT] = {0, "repeat", "N",
                       "record N runs, so that a comparison can tell growth from the noise between runs"},
    [OPTION_PERF_ARGS] = {0, "perf-args", "WORDS",
                          "options for perf record, such as '-F 99 -g', which add to or overrule ours"},
    [OPTION_NO_RUNTIME_FLAGS] = {0, "no-runtime-flags", NULL,
                                 "do not have Node.js, Java, Python and .NET name their code"},

    [OPTION_PID] = {0, "pid", "LIST", "keep these processes; a LIST has commas between its items", "Filters"},
    [OPTION_TID] = {0, "tid", "LIST", "keep these threads"},
    [OPTION_COMM] = {0, "comm", "LIST", "keep threads of these names"},
    [OPTION_WHERE] = {0, "where", "KEY=VALUE",
                      "keep samples with this label or field, such as cgroup=/app or fd=1; repeatable"},
    [OPTION_CPU] = {0, "cpu", "LIST", "keep samples of these CPUs, such as 0,2-3"},
    [OPTION_TIME] = {0, "time", "FROM,TO",
                     "keep this span, in seconds from the first sample; either end may be empty"},
    [OPTION_FOCUS] = {0, "focus", "REGEX", "keep stacks that pass through a matching function"},
    [OPTION_IGNORE] = {0, "ignore", "REGEX", "drop stacks that pass through a matching function"},

    [OPTION_HIDE] = {0, "hide", "REGEX", "remove frames whose function, file or module matches, as in pprof",
                     "Frames"},
    [OPTION_SHOW] = {0, "show", "REGEX", "remove all other frames"},
    [OPTION_SHOW_FROM] = {0, "show-from", "REGEX", "begin each stack at its outermost match"},
    [OPTION_NO_KERNEL] = {0, "no-kernel", NULL, "remove kernel frames; their cost goes to the frame above"},
    [OPTION_GROUP] = {0, "group", "comm|pid|tid|none",
                      "the root frame of folded stacks and flame graphs (default: comm)"},
    [OPTION_NAMES] = {0, "names", "default|short|full|raw",
                      "short drops template arguments, full adds parameters, raw is not demangled"},
    [OPTION_UNNAMED] = {0, "unnamed", "module|function|address",
                        "how far code without names is told apart (default: module)"},
    [OPTION_NO_INLINE] = {0, "no-inline", NULL, "leave out the frames of inlined functions"},
    [OPTION_NO_LEAF_CALLER] = {0, "no-leaf-caller", NULL,
                               "do not put back the callers that frame pointers skip"},
    [OPTION_LINES] = {0, "lines", NULL, "add file:line to names"},
    [OPTION_ANNOTATE] = {0, "annotate", NULL, "add _[k], _[i] and _[j] to kernel, inlined and JIT frames"},
    [OPTION_REVERSE] = {0, "reverse", NULL, "put leaves first"},

    [OPTION_SYMFS] = {0, "symfs", "DIR",
                      "look for files under DIR, as if it were the recorded machine's root", "Symbols"},
    [OPTION_BINARY_DIR] = {0, "binary-dir", "DIR",
                           "search DIR, or perf archive's tarball, by build id, else by name; repeatable"},
    [OPTION_KALLSYMS] = {0, "kallsyms", "FILE", "a copy of the recorded kernel's /proc/kallsyms"},
    [OPTION_VMLINUX] = {0, "vmlinux", "FILE", "the recorded kernel's image, for its inlines and lines"},
    [OPTION_DEBUGINFOD] = {0, "debuginfod", NULL, "fetch missing files from the servers in DEBUGINFOD_URLS"},

    [OPTION_RESOLUTION] =
        {0, "resolution", "DURATION",
         "the finest detail of a timeline, such as 1ms; 0 keeps all (default: what fits 200 MB)",
         "Timelines"},
    [OPTION_TIMESTAMPS] = {0, "timestamps", NULL,
                           "keep each sample's time in pprof, so that timelines can be made from it"},

    [OPTION_BY] = {0, "by", "LIST",
                   "a row for each function (the default), line, file, module, comm, process, thread, "
                   "label, field of a tracepoint, or data touched",
                   "The report"},
    [OPTION_SORT] = {0, "sort", "total|self",
                     "the order of its rows (default: total, but self for sleep and --callers)"},
    [OPTION_TOP] = {0, "top", "N", "show N rows"},
    [OPTION_CALLERS] = {0, "callers", NULL, "show each row's call chains"},
    [OPTION_TREE] = {0, "tree", NULL, "show the call tree, from the roots; with --reverse, from the leaves"},
    [OPTION_PARENT] = {0, "parent", "REGEX",
                       "group cost by the nearest caller that matches; with --tree, begin at the matches"},
    [OPTION_BROWSE] = {0, "browse", NULL, "walk through the profile in the terminal; ? lists the keys"},

    [OPTION_SOURCE] = {0, "source", "REGEX",
                       "list the source of matching functions with each line's cost, like pprof -list",
                       "Source"},
    [OPTION_DISASSEMBLE] = {0, "disassemble", "REGEX",
                            "list their instructions with each one's cost, like perf annotate"},
    [OPTION_SOURCE_DIR] = {0, "source-dir", "DIR", "look for source files under DIR; repeatable"},
    [OPTION_EMBED_SOURCE] = {0, "embed-source", NULL, "put the source of hot functions into the HTML page"},
    [OPTION_EMBED_CODE] = {0, "embed-code", NULL, "put their instructions into the page and the pprof file"},

    [OPTION_PROGRAM] = {0, "program", "FILE",
                        "the binary that an llvm or gcc profile is for (default: the one with most samples)",
                        "Compilers"},

    [OPTION_BASE] = {0, "base", "FILE",
                     "show what changed since this profile; if repeated, each FILE and each INPUT is a run",
                     "Comparing"},
    [OPTION_BASE_COMMAND] = {0, "base-command", "WORDS",
                             "with --record: the base is this command, recorded in turns with the COMMAND"},
    [OPTION_BASE_TIME] =
        {0, "base-time", "FROM,TO",
         "the base's own span; a lone comma is all of it; without --base, the input is its own base"},
    [OPTION_NORMALIZE] = {0, "normalize", NULL, "first scale the base to the same total"},
    [OPTION_FAIL_ABOVE] = {0, "fail-above", "PERCENT",
                           "exit 3 if a function grew by more than this share of the base's total"},

    [OPTION_SUMMARY] = {0, "summary", "FILE", "write the quality summary as JSON", "Quality"},
    [OPTION_STRICT] = {0, "strict", NULL, "exit 3 if a recording is cut short or damaged, or lost data"},
    [OPTION_MIN_SYMBOLIZED] = {0, "min-symbolized", "PERCENT",
                               "exit 3 if less of the weight than this has a name"},

    [OPTION_JOBS] = {'j', "jobs", "N", "use N threads (default: one per CPU, up to 8)", "General"},
    [OPTION_QUIET] = {'q', "quiet", NULL, "print only errors and failed gates"},
    [OPTION_VERBOSE] =
        {'v', "verbose", NULL,
         "also print perf's command, the time of each stage, and the findings that touch less than 1%"},
    [OPTION_HELP] = {'h', "help", NULL, "print this help"},
    [OPTION_VERSION] = {'V', "version", NULL, "print the version"},
};
