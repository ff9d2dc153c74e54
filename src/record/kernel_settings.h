/*
 * What the kernel allows, learnt by asking it for events. perf may hold capabilities that we lack, so a
 * refusal here never keeps us from trying perf; it only explains perf's failure.
 */
#pragma once

#include "record/request.h"

struct kernel_abilities {
    bool has_cycles, has_build_ids, shows_itself;
    unsigned online_cpus, our_cpus;
    uint64_t lockable_bytes; /* for the buffer of each CPU, without privilege */
    bool is_root;
    bool perf_has_more_rights; /* than we have, so that our refusals explain nothing */
};

struct kernel_abilities kernel_abilities(void);

/* False, with the cause and its cure, if the kernel would refuse us this recording. */
MUST_CHECK bool kernel_permits(const struct record_request *request, bool wants_kernel, struct error *error);
