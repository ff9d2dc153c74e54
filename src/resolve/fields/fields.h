/* Labels and weights from what an event carries: a tracepoint's fields, and the address of the data touched.
 */
#pragma once

#include "resolve/machine/metrics.h"
#include "resolve/stacks/samples.h"

/* NULL if the options ask for nothing, and then no other function is to be called. */
struct event_fields *event_fields_new(struct machine *machine, const struct read_options *options);

/* For every record that the machine has taken in. */
void event_fields_note(struct event_fields *fields, const struct record *record);

/* Adds to the sample's labels, and may change its weight. */
void event_fields_apply(struct event_fields *fields, struct taken_sample *sample);

/* After metrics_report. Names the metrics that were weighed, tells what was amiss, and frees the rest. */
void event_fields_finish(struct event_fields *fields, const struct metrics *metrics);
