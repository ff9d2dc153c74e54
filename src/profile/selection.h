/* --cpu and --time, which must be applied while samples are still apart. */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

/* `to_ns` is outside. */
struct time_range {
    uint64_t from_ns, to_ns;
};

/* Zero but for `options`, it is ready. */
struct selection {
    const struct read_options *options;
    uint64_t first_ns, last_ns; /* of the samples that were offered; 0 until one has a time */
    TABLE(int32_t) cpus_seen;
    uint64_t offered, kept, without_cpu, without_time;
};

/* Unless `first_ns` is set beforehand, offer samples in time order. A cpu of -1 and a time of 0 were not
 * recorded. */
bool selection_offer(struct selection *selection, int32_t cpu, uint64_t time_ns);

/* The same for a sleep, which is kept if any of it is inside the time range, and is then cut to that. */
bool selection_offer_sleep(struct selection *selection, int32_t cpu, uint64_t *time_ns, uint64_t *length_ns);

/* For a sample that was kept and has its total: adds it to the times and the activity, if they are wanted. */
void selection_add_time(const struct selection *selection, struct profile *profile, struct sample sample);

/* The same test as for a sample, for what is not a sample of the recording. */
bool selection_holds(const struct selection *selection, int32_t cpu, uint64_t time_ns);

/* The time range on the recording's clock, once `first_ns` is known. */
struct time_range selection_range(const struct selection *selection);

/*
 * Narrows the profile's start and duration to the time range, and notes the samples that lacked a field.
 * Fails if samples were offered and none was kept, saying what there was.
 */
MUST_CHECK bool selection_finish(struct selection *selection, struct profile *profile, struct error *error);
void selection_free(struct selection *selection);
