/*
 * Fetching files from the servers of $DEBUGINFOD_URLS.
 *
 * libdebuginfod is loaded on demand: with curl and its TLS libraries, it takes longer to load than a small
 * recording takes to convert.
 */
#pragma once

#include "findings/finding.h"

enum fetched_part { FETCH_IMAGE, FETCH_DEBUG_FILE };

/* The path of the file in libdebuginfod's cache, which the caller frees; or NULL. */
char *debuginfod_fetch(const char *build_id_hex, enum fetched_part part);

/* Why no fetch can succeed, or FINDING_NONE. */
struct finding debuginfod_problem(void);
