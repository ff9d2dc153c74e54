#include "record/proc.h"

#include <dirent.h>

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
