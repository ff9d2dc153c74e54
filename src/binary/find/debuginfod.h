/*
 * Fetching files from the servers of $DEBUGINFOD_URLS.
 *
 * libdebuginfod is loaded on demand: with curl and its TLS libraries, it takes longer to load than a small
 * recording takes to convert.
 */
#pragma once

enum fetched_part { FETCH_IMAGE, FETCH_DEBUG_FILE };

/* The path of the file in libdebuginfod's cache, which the caller frees; or NULL. */
char *debuginfod_fetch(const char *build_id_hex, enum fetched_part part);

/* Why no fetch can succeed, as a sentence with the cure; or NULL. */
const char *debuginfod_problem(void);
