#include "record/v8_logs.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "io/file.h"
#include "io/proc.h"

const char *v8_logs_note(struct v8_logs *logs, int32_t pid)
{
    table_intern(&logs->pids, &pid, sizeof pid);
    AUTO_FREE char *link = string_format("/proc/%d/cwd", pid);
    char folder[PATH_MAX];
    const ssize_t length = readlink(link, folder, sizeof folder);
    return length > 0
               ? string_text(&logs->folders, string_intern_bytes(&logs->folders, folder, (size_t)length))
               : NULL;
}

/* 0 if it is no log's name. */
static int32_t pid_in_name(const char *name)
{
    const char *dash = text_starts_with(name, "isolate-") ? strchr(name + strlen("isolate-"), '-') : NULL;
    char *end = NULL;
    const long pid = dash ? strtol(dash + 1, &end, 10) : 0;
    return end && text_equal(end, "-v8.log") ? (int32_t)pid : 0;
}

/* V8 writes these to any log. A last line that is cut short says nothing. */
static bool is_idle(const char *path)
{
    const int fd = file_open_regular(path);
    FILE *log = fd < 0 ? NULL : fdopen(fd, "r");
    AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    bool is_of_those = log != NULL;
    while (is_of_those && getline(&line, &capacity, log) > 0 && strchr(line, '\n'))
        is_of_those = text_starts_with_any(line, TEXTS("v8-", "new,", "delete,", "heap-"));
    if (log)
        fclose(log);
    return is_of_those;
}

/* Its log may be too young to show that. */
static bool is_told_to_log(int32_t pid)
{
    return proc_file_holds(pid, "cmdline", "--prof") || proc_file_holds(pid, "cmdline", "--log");
}

void v8_logs_sweep(const struct v8_logs *logs, const char *folder)
{
    DIR *directory = folder ? opendir(folder) : NULL;
    if (!directory)
        return;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        const int32_t pid = pid_in_name(entry->d_name);
        if (!pid || table_find(&logs->pids, &pid, sizeof pid) == NO_ID)
            continue;
        AUTO_FREE char *path = string_format("%s/%s", folder, entry->d_name);
        if (!is_told_to_log(pid) && is_idle(path))
            unlink(path);
    }
    closedir(directory);
}

void v8_logs_finish(struct v8_logs *logs)
{
    if (logs->pids.count)
        v8_logs_sweep(logs, ".");
    for (string_id folder = 1; folder < string_count(&logs->folders); folder++)
        v8_logs_sweep(logs, string_text(&logs->folders, folder));
    string_table_free(&logs->folders);
    table_free(&logs->pids);
}
