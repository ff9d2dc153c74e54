#include "binary/find/live.h"

#include <stdio.h>
#include <sys/stat.h>

#include "io/file_identity.h"
#include "io/proc.h"

enum { INODE_FIELD = 5 }; /* counted from 1, as proc(5) does */

static const char *skip_fields(const char *text, int count)
{
    for (; count > 0; count--) {
        text += strcspn(text, " ");
        text += strspn(text, " ");
    }
    return text;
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

bool live_process_find(const struct recorded_process *recorded, const struct search_options *options,
                       struct live_process *live)
{
    if (recorded->pid <= 0 || !recorded->program_addr || options->other_host)
        return false;
    const int64_t started_ns = proc_started_ns(recorded->pid);
    if (!started_ns || (options->recording_modified_ns && started_ns > options->recording_modified_ns) ||
        !maps_the_program(recorded))
        return false;
    *live = (struct live_process){.inner_pid = proc_inner_pid(recorded->pid), .started_ns = started_ns};
    if (!shares_with_us(recorded->pid, "ns/mnt") || !shares_with_us(recorded->pid, "root"))
        snprintf(live->root, sizeof live->root, "/proc/%d/root", recorded->pid);
    return true;
}
