/* Ending early without leaving half-written files behind. A handler can only use globals, and these are all.
 */
#pragma once

#include "record/recorder.h"

/*
 * When a recording is piped in, Ctrl-C is meant for the recorder, which then closes the pipe. So the first
 * one is let pass. Only the first call counts.
 */
void signals_install(bool reads_from_recorder);

/*
 * Until a call with NULL, SIGINT, SIGTERM and SIGHUP stop this recorder and not us, unless one of the first
 * two is repeated. From now on neither a hangup nor a closed pipe ends us, for there is a profile to be kept.
 */
void signals_divert(const struct recorder *recorder);

/* While runs are to come, a signal between two of them counts as if it had stopped a recorder. */
void signals_expect_runs(bool are_to_come);
bool signals_asked_to_stop(void);

/* The file is removed if the program ends before a call with NULL. The path is borrowed until then. */
void signals_guard_file(const char *path);

/* libdw and the C library may crash when an allocation fails. That then ends like any other shortage. */
void signals_explain_shortages(void);
