/*
 * What lies at the addresses of a process's data: a variable, or else the mapping.
 *
 * The machine knows only code. `perf record -d` lists the other mappings too, and they are followed here.
 */
#pragma once

#include "resolve/machine/machine.h"

struct data_map *data_map_new(struct machine *machine);
void data_map_free(struct data_map *map);

/* For every record that the machine has taken in. */
void data_map_apply(struct data_map *map, const struct record *record);

/* Of what the sample touched. Never empty. */
string_id data_map_name(struct data_map *map, const struct record *sample);
