#include "record/process_facts.h"

#include <signal.h>
#include <unistd.h>

#include "io/file.h"
#include "record/proc.h"

static int64_t start_of(int32_t pid)
{
    enum { SECOND_NS = 1000000000 };
    AUTO_FREE char *stat = proc_read((uint32_t)pid, "stat");
    const char *field = proc_stat_field(stat, STAT_START_TICKS);
    struct timespec now, uptime;
    clock_gettime(CLOCK_REALTIME, &now);
    clock_gettime(CLOCK_BOOTTIME, &uptime);
    const int64_t tick_ns = SECOND_NS / sysconf(_SC_CLK_TCK);
    return *field ? file_time_ns(now) - file_time_ns(uptime) + strtoll(field, NULL, 10) * tick_ns : 0;
}

static int32_t parent_in(const char *status)
{
    return (int32_t)strtol(proc_status_value(status, "\nPPid:"), NULL, 10);
}

struct process_facts process_facts_read(int32_t pid)
{
    AUTO_FREE char *status = proc_read((uint32_t)pid, "status");
    const int32_t inner_pid = (int32_t)strtol(proc_status_value(status, "\nNSpid:"), NULL, 10);
    return (struct process_facts){
        .inner_pid = inner_pid ? inner_pid : pid,
        .catches_quit = strtoull(proc_status_value(status, "\nSigCgt:"), NULL, 16) >> (SIGQUIT - 1) & 1,
        .is_stopped = strspn(proc_status_value(status, "\nState:"), "Tt") > 0,
        .started_ns = start_of(pid),
    };
}

bool process_descends_from_us(int32_t pid)
{
    while (pid > 0 && pid != getpid()) {
        AUTO_FREE char *status = proc_read((uint32_t)pid, "status");
        pid = parent_in(status);
    }
    return pid > 0;
}

bool process_file_holds(int32_t pid, const char *name, const char *text)
{
    AUTO_FREE char *path = string_format("/proc/%d/%s", pid, name);
    AUTO_FREE char_vector content = {0};
    return file_read_text(path, &content) && content.count &&
           memmem(content.items, content.count, text, strlen(text));
}
