/* Every option, once. The parser, --help, the man page and bash completion are all made from this table. */
#pragma once

enum option_id {
    OPTION_INPUT,
    OPTION_OUTPUT,
    OPTION_FORMAT,
    OPTION_EVENT,
    OPTION_WEIGHT,
    OPTION_FIELD,
    OPTION_LABEL,
    OPTION_KEEP_ARGUMENTS,
    OPTION_RECORD,
    OPTION_ALL_CPUS,
    OPTION_DURATION,
    OPTION_REPEAT,
    OPTION_PERF_ARGS,
    OPTION_NO_RUNTIME_FLAGS,
    OPTION_PID,
    OPTION_TID,
    OPTION_COMM,
    OPTION_WHERE,
    OPTION_CPU,
    OPTION_TIME,
    OPTION_FOCUS,
    OPTION_IGNORE,
    OPTION_HIDE,
    OPTION_SHOW,
    OPTION_SHOW_FROM,
    OPTION_NO_KERNEL,
    OPTION_GROUP,
    OPTION_NAMES,
    OPTION_UNNAMED,
    OPTION_NO_INLINE,
    OPTION_NO_LEAF_CALLER,
    OPTION_LINES,
    OPTION_ANNOTATE,
    OPTION_REVERSE,
    OPTION_SYMFS,
    OPTION_BINARY_DIR,
    OPTION_KALLSYMS,
    OPTION_VMLINUX,
    OPTION_DEBUGINFOD,
    OPTION_RESOLUTION,
    OPTION_TIMESTAMPS,
    OPTION_BY,
    OPTION_SORT,
    OPTION_TOP,
    OPTION_CALLERS,
    OPTION_TREE,
    OPTION_PARENT,
    OPTION_BROWSE,
    OPTION_SOURCE,
    OPTION_DISASSEMBLE,
    OPTION_SOURCE_DIR,
    OPTION_EMBED_SOURCE,
    OPTION_EMBED_CODE,
    OPTION_PROGRAM,
    OPTION_BASE,
    OPTION_BASE_COMMAND,
    OPTION_BASE_TIME,
    OPTION_NORMALIZE,
    OPTION_FAIL_ABOVE,
    OPTION_SUMMARY,
    OPTION_STRICT,
    OPTION_MIN_SYMBOLIZED,
    OPTION_JOBS,
    OPTION_QUIET,
    OPTION_VERBOSE,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT,
};

struct option_entry {
    char short_name; /* 0: none */
    const char *name;
    /*
     * NULL for a switch. FILE, DIR and FORMAT (a writer's name) mean what they say; "a|b" lists the choices,
     * in the order of the enum that they set.
     */
    const char *argument;
    const char *help;
    const char *heading; /* on the first option of each section */
};

extern const struct option_entry option_table[OPTION_COUNT];
