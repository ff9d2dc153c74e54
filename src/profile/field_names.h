/* How the fields of events are called among the keys of labels and the names of metrics. */
#pragma once

#include <stdbool.h>

/* What memory a sample touched. */
#define DATA_LABEL "data"

/* Any field may be spelled with this, and one whose name is taken must be. */
#define FIELD_PREFIX "field."

/* Between the event and the field in the name of a metric: "kmem:kmalloc/bytes_alloc". */
#define WEIGHED_METRIC_SEPARATOR "/"

/* Whether the bare name means something else to --by or --where, as "comm" does. */
bool field_name_is_taken(const char *name);

/* Without the prefix. */
const char *field_name_of_key(const char *key);
