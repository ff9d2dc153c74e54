#include "io/proc.h"

#include <dirent.h>
#include <unistd.h>

#include "base/text.h"
#include "io/file.h"

char *proc_read(uint32_t id, const char *name)
{
    AUTO_FREE char *path = string_format("/proc/%u/%s", id, name);
    char_vector text = {0};
    if (!file_read_text(path, &text))
        text.count = 0;
    text_append(&text, "%s", "");
    return text.items;
}

const char *proc_status_value(const char *status, const char *key)
{
    const char *line = strstr(status, key);
    const char *tab = line ? memrchr(line, '\t', strcspn(line + 1, "\n") + 1) : NULL;
    return tab ? tab + 1 : "";
}

const char *proc_stat_field(const char *stat, enum stat_field wanted)
{
    /* "PID (NAME) STATE ...", where the name may hold anything. */
    const char *space = strrchr(stat, ')');
    for (unsigned number = STAT_STATE; space && number <= wanted; number++)
        space = strchr(space + 1, ' ');
    return space ? space + 1 : "";
}

void proc_list_ids(const char *folder, id_vector *ids)
{
    DIR *directory = opendir(folder);
    if (!directory)
        return;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        const long id = strtol(entry->d_name, NULL, 10);
        if (id > 0)
            vector_push(ids, (uint32_t)id);
    }
    closedir(directory);
}

int64_t proc_boot_ns(void)
{
    struct timespec now, since_boot;
    clock_gettime(CLOCK_REALTIME, &now);
    clock_gettime(CLOCK_BOOTTIME, &since_boot);
    return file_time_ns(now) - file_time_ns(since_boot);
}

int64_t proc_started_ns(int32_t pid)
{
    AUTO_FREE char *stat = proc_read((uint32_t)pid, "stat");
    const char *ticks = proc_stat_field(stat, STAT_START_TICKS);
    return *ticks ? proc_boot_ns() + strtoll(ticks, NULL, 10) * (1000000000 / sysconf(_SC_CLK_TCK)) : 0;
}

int32_t proc_inner_pid(int32_t pid)
{
    AUTO_FREE char *status = proc_read((uint32_t)pid, "status");
    const int32_t inner_pid = (int32_t)strtol(proc_status_value(status, "\nNSpid:"), NULL, 10);
    return inner_pid ? inner_pid : pid;
}

bool proc_descends_from_us(int32_t pid)
{
    while (pid > 0 && pid != getpid()) {
        AUTO_FREE char *status = proc_read((uint32_t)pid, "status");
        pid = (int32_t)strtol(proc_status_value(status, "\nPPid:"), NULL, 10);
    }
    return pid > 0;
}

bool proc_file_holds(int32_t pid, const char *name, const char *text)
{
    AUTO_FREE char *path = string_format("/proc/%d/%s", pid, name);
    AUTO_FREE char_vector content = {0};
    return file_read_text(path, &content) && content.count &&
           memmem(content.items, content.count, text, strlen(text));
}
