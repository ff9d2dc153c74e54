#include "record/attach.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "record/family.h"

/* The kernel guards a process's maps as it does its events. */
static bool is_forbidden(uint32_t pid)
{
    AUTO_FREE char *path = string_format("/proc/%u/maps", pid);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0)
        close(fd);
    return fd < 0 && errno == EACCES;
}

id_vector attach_pids(const struct record_request *request, struct error *unrecorded)
{
    id_vector family = {0}, pids = {0}, forbidden = {0};
    *unrecorded->message = '\0';
    if (!request->pids.count)
        return pids;
    vector_append(&family, request->pids.items, request->pids.count);
    /* The user's shell may be among them, and we are not what is to be recorded. */
    family_extend(&family, getppid());
    /* One forbidden process fails all of perf. Where the first is, perf must have rights that we lack. */
    const bool perf_knows_better = is_forbidden(family.items[0]);
    for (size_t i = 0; i < family.count; i++) {
        const bool is_left_out =
            i >= request->pids.count && !perf_knows_better && is_forbidden(family.items[i]);
        id_vector *side = is_left_out ? &forbidden : &pids;
        vector_push(side, family.items[i]);
    }
    family_describe(&forbidden, unrecorded);
    vector_free(&forbidden);
    vector_free(&family);
    return pids;
}

bool attach_has_more(const id_vector *some, const id_vector *others)
{
    vector_each (pid, some) {
        bool is_there = false;
        vector_each (other, others)
            is_there |= *other == *pid;
        if (!is_there)
            return true;
    }
    return false;
}
