#include "binary/find/live.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/file.h"
#include "io/file_identity.h"

enum { START_TIME_FIELD = 22, INODE_FIELD = 5 }; /* counted from 1, as proc(5) does */

int64_t live_boot_ns(void)
{
    struct timespec now, since_boot;
    clock_gettime(CLOCK_REALTIME, &now);
    clock_gettime(CLOCK_BOOTTIME, &since_boot);
    return file_time_ns(now) - file_time_ns(since_boot);
}

static const char *skip_fields(const char *text, int count)
{
    for (; count > 0; count--) {
        text += strcspn(text, " ");
        text += strspn(text, " ");
    }
    return text;
}

/* "" if it cannot be read. The caller frees it. */
static char *read_entry(int32_t pid, const char *name)
{
    AUTO_FREE char *path = string_format("/proc/%d/%s", pid, name);
    char_vector text = {0};
    if (file_read_text(path, &text))
        return text.items;
    vector_free(&text);
    return string_copy("", 0);
}

/* 0 if there is no such process. The second field is its name in parentheses, and may hold anything. */
static int64_t start_time_ns(int32_t pid)
{
    AUTO_FREE char *stat = read_entry(pid, "stat");
    const char *name_end = strrchr(stat, ')');
    return name_end ? live_boot_ns() + strtoll(skip_fields(name_end, START_TIME_FIELD - 2), NULL, 10) *
                                           (1000000000 / sysconf(_SC_CLK_TCK))
                    : 0;
}

static bool maps_the_program(const struct recorded_process *recorded)
{
    AUTO_FREE char *path = string_format("/proc/%d/maps", recorded->pid), *line = NULL;
    FILE *maps = fopen(path, "re");
    shortage_check();
    if (!maps)
        return false;
    bool found = false;
    for (size_t capacity = 0; getline(&line, &capacity, maps) > 0;) {
        char *dash;
        const uint64_t start = strtoull(line, &dash, 16), end = strtoull(dash + 1, NULL, 16);
        if (end > recorded->program_addr) {
            /* Text that was copied to huge pages has no inode. */
            const uint64_t inode = strtoull(skip_fields(line, INODE_FIELD - 1), NULL, 10);
            found = start <= recorded->program_addr &&
                    (!inode || !recorded->program_inode ||
                     file_inode_number(inode) == file_inode_number(recorded->program_inode));
            break;
        }
    }
    fclose(maps);
    return found;
}

static bool shares_with_us(int32_t pid, const char *name)
{
    AUTO_FREE char *its_path = string_format("/proc/%d/%s", pid, name),
                   *our_path = string_format("/proc/self/%s", name);
    struct stat its, ours;
    return stat(its_path, &its) == 0 && stat(our_path, &ours) == 0 && its.st_dev == ours.st_dev &&
           its.st_ino == ours.st_ino;
}

/* NSpid lists its pid in each namespace, the innermost last. */
static int32_t inner_pid_of(int32_t pid)
{
    AUTO_FREE char *status = read_entry(pid, "status");
    char *at = strstr(status, "\nNSpid:");
    for (at = at ? at + strlen("\nNSpid:") : ""; *at == '\t';)
        pid = (int32_t)strtol(at + 1, &at, 10);
    return pid;
}

bool live_process_find(const struct recorded_process *recorded, const struct search_options *options,
                       struct live_process *live)
{
    if (recorded->pid <= 0 || !recorded->program_addr || options->other_host)
        return false;
    const int64_t started_ns = start_time_ns(recorded->pid);
    if (!started_ns || (options->recording_modified_ns && started_ns > options->recording_modified_ns) ||
        !maps_the_program(recorded))
        return false;
    *live = (struct live_process){.inner_pid = inner_pid_of(recorded->pid), .started_ns = started_ns};
    if (!shares_with_us(recorded->pid, "ns/mnt") || !shares_with_us(recorded->pid, "root"))
        snprintf(live->root, sizeof live->root, "/proc/%d/root", recorded->pid);
    return true;
}
