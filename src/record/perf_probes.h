/* What the installed perf can do, found out by running it before the recording. */
#pragma once

#include "base/text.h"
#include "record/kernel_settings.h"

/* Appends what `perf record -h` prints. Fails, with the cure, if there is no perf that works. */
MUST_CHECK bool perf_read_help(const char *path, char_vector *help, struct error *error);

/* What the kernel allows perf, whose file may carry capabilities that we lack. */
struct kernel_abilities perf_abilities(const char *path);
