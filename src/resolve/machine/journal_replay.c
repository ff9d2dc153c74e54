#include "resolve/machine/journal_replay.h"

#include <time.h>

#include "base/text.h"
#include "io/code_journal.h"

enum {
    /* Code is replaced only after a collection of garbage has found it dead, which takes longer than this. */
    EXACT_NS = 2000000,
    LARGEST_CODE_BYTES = 1 << 30,
    TIMED_LINES_VARIANT = 1, /* the whole map, read at the end, is a module of the same path */
};

/* NULL if the recording has not shown it. */
static struct address_space *space_of(struct machine *machine, int32_t pid)
{
    const uint32_t id = table_find(&machine->processes, &pid, sizeof pid);
    return id == NO_ID ? NULL : &machine->processes.items[id].process->space;
}

/* A line that may not have been written yet only takes away the names that it will replace. */
static void lay(struct machine *machine, const struct timed_line *timed, bool is_certain)
{
    struct address_space *space = space_of(machine, timed->pid);
    if (!space)
        return;
    struct mapping mapping = {timed->line.start, timed->line.start + timed->line.size, timed->offset};
    if (is_certain || !address_space_has_lines_in(space, mapping)) {
        AUTO_FREE char *path = string_format(PERF_MAP_PATH, timed->pid);
        mapping.module = modules_intern(machine->modules, SOURCE_TIMED_LINES, (struct wanted_file){path},
                                        TIMED_LINES_VARIANT, mapping);
    }
    address_space_lay_line(space, mapping);
    space->version = ++machine->last_version;
}

static void add_entry(struct machine *machine, struct journal_entry entry, bool shares_clock)
{
    struct timed_lines *lines = &machine->modules->timed_lines;
    char *rest = lines->text.items, *end = rest + lines->text.count;
    for (char *text; (text = text_next_line(&rest, end));) {
        struct perf_map_line line;
        /* On another clock, only code that is never replaced can be told. */
        if (!perf_map_line_parse(text, &line) || !line.size || line.size > LARGEST_CODE_BYTES ||
            (!shares_clock && !perf_map_line_is_python(line)))
            continue;
        line.name = arena_string(&lines->names, line.name);
        const struct timed_line *last = lines->all.count ? vector_last(&lines->all) : NULL;
        const struct timed_line timed = {last ? last->offset + last->line.size : 0, line, entry.until_ns,
                                         entry.pid};
        vector_push(&lines->all, timed);
        lay(machine, &timed, entry.until_ns - entry.from_ns <= EXACT_NS);
    }
}

/* Even a line that was laid as certain is laid again, since its process may have begun in between. */
static void settle(struct machine *machine, uint64_t time_ns)
{
    struct timed_lines *lines = &machine->modules->timed_lines;
    while (lines->settled_count < lines->all.count &&
           lines->all.items[lines->settled_count].until_ns <= time_ns)
        lay(machine, &lines->all.items[lines->settled_count++], true);
}

void journal_replay(struct machine *machine, uint64_t time_ns)
{
    struct timed_lines *lines = &machine->modules->timed_lines;
    const struct recording_info *info = recording_info(machine->modules->recording);
    const bool shares_clock = info->has_clock_id && info->clock_id == CLOCK_MONOTONIC;
    const int fd = machine->modules->search->code_journal_fd;
    time_ns = shares_clock ? time_ns : UINT64_MAX;
    struct journal_entry entry;
    while (code_journal_peek(fd, lines->journal_offset, &entry) && entry.from_ns <= time_ns &&
           code_journal_take(fd, &lines->journal_offset, entry, &lines->text)) {
        settle(machine, entry.from_ns);
        add_entry(machine, entry, shares_clock);
    }
    settle(machine, time_ns);
}
