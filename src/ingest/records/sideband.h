/* Decodes the records that accompany samples: maps, names, tasks, switches and hardware trace. */
#pragma once

#include "ingest/format.h"
#include "ingest/record.h"

/*
 * Adds to a record that decode_trailer has begun, all but an AUXTRACE's data. False for the many kinds that
 * are of no interest. The body fails if it is malformed.
 */
bool sideband_decode(struct raw_record *raw, struct record *record);
