/*
 * The process between the converter and its two children:
 *
 *     converter <-- records -- supervisor <-- records -- perf
 *               <--- line --->      \------------------- the program, and whatever that starts
 *
 * It is a process so that it can clean up however the converter ends. On the line it sends a record_result
 * when perf is recording or has failed to, and another at the end. It receives one byte to begin, and then
 * the numbers of the signals that ask it to stop. If the line closes, it kills everything.
 */
#pragma once

#include "record/request.h"

/* Closes `stream_fd` only when the program is gone, because runtimes write their perf maps as they exit. */
_Noreturn void supervise(const struct record_request *request, int line_fd, int stream_fd);
