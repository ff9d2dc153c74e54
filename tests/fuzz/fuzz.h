/* What the fuzz targets share. A target fails by crashing, leaking, hanging or breaking an assertion. */
#pragma once

#include <assert.h>

#include "base/cursor.h"
#include "pipeline/job.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a regular file with this content, until the next call. */
const char *fuzz_file(const uint8_t *data, size_t size);

/* Reads all of a string, which may be NULL, so that a sanitizer sees it. */
void fuzz_touch(const char *text);

/* Runs a job that lacks only its targets: validated after each stage, and to every format. False if it fails.
 */
bool fuzz_job(struct job job);
