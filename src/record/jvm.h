/* Asking a running JVM for its perf map, which is of the code that it has at that moment. */
#pragma once

#include "record/request.h"

bool jvm_runs_in(int32_t pid);

/* Runs jcmd, unless its signal could harm the process. True if that went well. */
bool jvm_write_map(const struct record_request *request, int32_t pid);
