#include "record/attach.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "record/family.h"

enum { MOST_TRIES = 8, MOST_TRIES_FOR_NEWBORNS = 3 };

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
    AUTO_FREE id_vector family = {0}, forbidden = {0};
    id_vector pids = {0};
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
    return pids;
}

bool attach_revise(id_vector *tried, const id_vector *now, bool has_started, int tries)
{
    const size_t count = tried->count;
    vector_retain(pid, tried, ids_hold(now, *pid));
    /* Where processes come and go all the time, those that have lasted are the ones to start with. */
    if (!has_started)
        return tried->count < count && tries < MOST_TRIES;
    if (tried->count == now->count || tries >= MOST_TRIES_FOR_NEWBORNS)
        return false;
    tried->count = 0;
    vector_append(tried, now->items, now->count);
    return true;
}
