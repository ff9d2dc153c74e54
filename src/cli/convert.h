/* One run of the program, once its options are known. */
#pragma once

#include "cli/options.h"

enum exit_status {
    STATUS_CONVERTED,
    STATUS_FAILED,
    STATUS_WRONG_USAGE,
    STATUS_GATE_FAILED,
    STATUS_COMMAND_FAILED
};

enum exit_status convert(const struct options *options);
