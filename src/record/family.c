#include "record/family.h"

#include <signal.h>
#include <unistd.h>

#include "base/table.h"
#include "io/proc.h"

enum { MOST_DESCRIBED = 3 };

struct kinship {
    pid_t pid, parent;
    bool has_exited;
};
typedef VECTOR(struct kinship) kinship_vector;

static struct kinship read_kinship(uint32_t pid)
{
    AUTO_FREE char *stat = proc_read(pid, "stat");
    /* The state is only that of the first thread. */
    const bool has_exited = strspn(proc_stat_field(stat, STAT_STATE), "ZX") &&
                            strtol(proc_stat_field(stat, STAT_THREADS), NULL, 10) <= 1;
    return (struct kinship){(pid_t)pid, (pid_t)strtol(proc_stat_field(stat, STAT_PARENT), NULL, 10),
                            has_exited};
}

static kinship_vector list_processes(void)
{
    /* The /proc of another pid namespace would have us signal or record strangers. */
    char self[32] = "";
    AUTO_FREE id_vector pids = {0};
    if (readlink("/proc/self", self, sizeof self - 1) > 0 && strtol(self, NULL, 10) == getpid())
        proc_list_ids("/proc", &pids);
    kinship_vector processes = {0};
    vector_each (pid, &pids)
        vector_push(&processes, read_kinship(*pid));
    return processes;
}

void family_extend(id_vector *pids, pid_t spared)
{
    AUTO_FREE kinship_vector processes = list_processes();
    AUTO(table_cleanup) TABLE(uint32_t) members = {0};
    vector_each (pid, pids)
        table_intern(&members, pid, sizeof *pid);
    /* A child is listed after its parent, unless the pids have wrapped around. */
    for (size_t known = 0; known < pids->count;) {
        known = pids->count;
        vector_each (process, &processes) {
            const uint32_t pid = (uint32_t)process->pid, parent = (uint32_t)process->parent;
            if (process->pid == spared || process->has_exited ||
                table_find(&members, &parent, sizeof parent) == NO_ID ||
                table_find(&members, &pid, sizeof pid) != NO_ID)
                continue;
            table_intern(&members, &pid, sizeof pid);
            vector_push(pids, pid);
        }
    }
}

id_vector family_of_ours(pid_t spared)
{
    const uint32_t self = (uint32_t)getpid();
    id_vector pids = {0};
    vector_push(&pids, self);
    family_extend(&pids, spared);
    vector_retain(pid, &pids, *pid != self);
    return pids;
}

void family_signal(int number, pid_t spared)
{
    AUTO_FREE id_vector pids = family_of_ours(spared);
    vector_each (pid, &pids)
        kill((pid_t)*pid, number);
}

void family_describe(const id_vector *pids, struct error *names)
{
    AUTO_FREE char_vector text = {0};
    for (size_t i = 0; i < MIN(pids->count, MOST_DESCRIBED); i++) {
        AUTO_FREE char *name = proc_read(pids->items[i], "comm");
        text_append(&text, "%s%.*s (pid %u)", i ? ", " : "", (int)strcspn(name, "\n"), name, pids->items[i]);
    }
    if (pids->count > MOST_DESCRIBED)
        text_append(&text, " and %zu more", pids->count - MOST_DESCRIBED);
    error_format(names, "%s", text.count ? text.items : "");
}
