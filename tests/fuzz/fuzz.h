/* What the fuzz targets share. A target fails by crashing, leaking, hanging or breaking an assertion. */
#pragma once

#include <assert.h>

#include "base/cursor.h"
#include "profile/profile.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a regular file with this content, until the next call. */
const char *fuzz_file(const uint8_t *data, size_t size);

/* Reads all of a string, which may be NULL, so that a sanitizer sees it. */
void fuzz_touch(const char *text);

/* Checks that a profile is sound, and writes it in every format. */
void fuzz_show(const struct profile *profile, metric_id metric);
