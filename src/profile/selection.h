/* --cpu and --time, which must be applied while samples are still apart. */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

/* Zero but for `options`, it is ready. */
struct selection {
    const struct read_options *options;
    uint64_t first_ns, last_ns; /* of the samples that were offered; 0 until one has a time */
    TABLE(int32_t) cpus_seen;
    uint64_t kept, without_cpu, without_time;
};

/* Unless `first_ns` is set beforehand, offer samples in time order. A cpu of -1 and a time of 0 were not
 * recorded. */
bool selection_offer(struct selection *selection, int32_t cpu, uint64_t time_ns);

/* The same test, for what is not a sample of the recording. */
bool selection_holds(const struct selection *selection, int32_t cpu, uint64_t time_ns);

/* Fails if samples were offered and none was kept, saying what there was; warns of any that lacked a field.
 */
MUST_CHECK bool selection_finish(struct selection *selection, struct quality *quality, struct error *error);
void selection_free(struct selection *selection);
