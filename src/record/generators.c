#include "record/generators.h"

#include <errno.h>
#include <signal.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "io/code_journal.h"
#include "io/file.h"
#include "io/proc.h"
#include "record/jvm.h"
#include "record/runtime_flags.h"

/* How often we see which processes have ended, and which have begun a map without our hearing of it. */
enum { SURVEY_NS = 100000000 };

/* A JVM's map is no history: it is written all at once, long after the code. */
static void pass_on_lines(struct generators *generators, struct generator *generator, uint64_t from_ns)
{
    if (generator->is_jvm || generator->map.fd < 0)
        return;
    const bool is_first = !generator->map.read_size;
    const char_vector *lines = &generators->lines;
    map_file_read(&generator->map, &generators->lines);
    if (!lines->count)
        return;
    code_journal_append(
        generators->request->code_journal_fd,
        (struct journal_entry){from_ns, monotonic_ns(), generator->pid, (uint32_t)lines->count},
        lines->items);
    /* CPython neither replaces its code nor keeps a log. */
    if (memmem(lines->items, lines->count, " py::", strlen(" py::")))
        return;
    generators->grown_ns = monotonic_ns();
    if (!generators->has_flags)
        return;
    /* Each new thread of Node.js adds to the map. The first log goes before the program can come across it.
     */
    const char *folder = v8_logs_note(&generators->logs, generator->pid);
    if (is_first)
        v8_logs_sweep(&generators->logs, folder);
}

static void seek_map(struct generators *generators, struct generator *generator)
{
    if (generator->map.fd < 0 && map_file_open(&generator->map)) {
        generator->is_jvm |= jvm_runs_in(generator->pid);
        pass_on_lines(generators, generator, 0);
    }
}

static struct generator *adopt(struct generators *generators, int32_t pid)
{
    const uint32_t id = table_intern(&generators->all, &(struct generator){pid}, sizeof pid);
    struct generator *generator = &generators->all.items[id];
    if (!generator->map.path)
        generator->map = map_file_of(pid, generators->began_ns);
    if (!generator->is_live) {
        generator->is_live = true;
        generator->is_map_ours |= generators->owns_maps;
        vector_push(&generators->live, id);
        if (generators->has_flags)
            v8_logs_note(&generators->logs, pid);
    }
    seek_map(generators, generator);
    return generator;
}

static void take_news(struct generators *generators)
{
    _Alignas(struct inotify_event) char events[4096];
    const ssize_t size = read(generators->news_fd, events, sizeof events);
    for (ssize_t at = 0; at < size;) {
        const struct inotify_event *event = (const struct inotify_event *)(events + at);
        at += (ssize_t)(sizeof *event + event->len);
        const long pid = event->len && text_starts_with(event->name, "perf-")
                             ? strtol(event->name + strlen("perf-"), NULL, 10)
                             : 0;
        if (proc_descends_from_us((int32_t)pid))
            adopt(generators, (int32_t)pid);
    }
}

static void take_converters_word(struct generators *generators)
{
    struct journal_entry entry;
    while (code_journal_peek(generators->request->code_journal_fd, generators->journal_offset, &entry)) {
        generators->journal_offset += sizeof entry + entry.text_size;
        if (!entry.text_size && entry.pid > 0)
            adopt(generators, entry.pid);
    }
}

/* One that has ended gets a last look. */
static void survey(struct generators *generators)
{
    vector_each (id, &generators->live) {
        struct generator *generator = &generators->all.items[*id];
        generator->is_live = kill(generator->pid, 0) == 0 || errno != ESRCH;
        pass_on_lines(generators, generator, generators->read_ns);
        seek_map(generators, generator);
        if (!generator->is_live)
            map_file_close(&generator->map);
    }
    vector_retain(id, &generators->live, generators->all.items[*id].is_live);
}

void generators_look(struct generators *generators, bool has_news)
{
    const uint64_t now_ns = monotonic_ns();
    if (now_ns - generators->surveyed_ns >= SURVEY_NS) {
        generators->surveyed_ns = now_ns;
        survey(generators);
    } else {
        vector_each (id, &generators->live)
            pass_on_lines(generators, &generators->all.items[*id], generators->read_ns);
    }
    if (has_news)
        take_news(generators);
    take_converters_word(generators);
    generators->read_ns = now_ns;
}

bool generators_are_busy(const struct generators *generators)
{
    return generators->grown_ns + SURVEY_NS > generators->read_ns;
}

static bool ask_jvm(const struct generators *generators, struct generator *generator)
{
    const struct record_request *request = generators->request;
    if (request->leaves_runtimes_alone || request->all_cpus || !jvm_runs_in(generator->pid))
        return false;
    generator->is_jvm = true;
    generator->is_map_ours |= !map_file_exists(&generator->map);
    return jvm_write_map(request, generator->pid);
}

void generators_start(struct generators *generators, const struct record_request *request)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    *generators = (struct generators){request, .news_fd = -1, .began_ns = file_time_ns(now)};
    generators->has_flags = runtime_flags_apply_to(request);
    generators->owns_maps = generators->has_flags && !runtime_flags_user_wants_maps(request);
    code_journal_clear(request->code_journal_fd);
    if (record_follows_command(request)) {
        generators->news_fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
        inotify_add_watch(generators->news_fd, "/tmp", IN_CREATE);
    }
}

void generators_join(struct generators *generators, const id_vector *pids)
{
    /* A JVM may end before the recording does. */
    vector_each (pid, pids) {
        struct generator *generator = adopt(generators, (int32_t)*pid);
        if (ask_jvm(generators, generator) && map_file_open(&generator->map))
            map_file_read(&generator->map, &generator->earlier_lines);
    }
}

void generators_complete_maps(struct generators *generators)
{
    generators_look(generators, true);
    vector_each (generator, &generators->all) {
        /* Where code was replaced meanwhile, the map then has both names, and neither is picked. */
        if (generator->is_live && ask_jvm(generators, generator) && generator->earlier_lines.count)
            map_file_prepend(&generator->map, &generator->earlier_lines);
    }
}

void generators_clean_up(struct generators *generators)
{
    generators_look(generators, true);
    vector_each (generator, &generators->all) {
        if (generator->is_map_ours && !generators->request->keeps_recording)
            map_file_remove(&generator->map);
        map_file_close(&generator->map);
        free(generator->map.path);
        vector_free(&generator->earlier_lines);
    }
    v8_logs_finish(&generators->logs);
    table_free(&generators->all);
    vector_free(&generators->live);
    vector_free(&generators->lines);
}
