/* Pipes and child processes. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/text.h"

/* Neither end survives an exec, nor takes the number of a standard stream that happens to be closed. */
struct channel {
    int read, write;
};
MUST_CHECK bool channel_open(struct channel *channel, struct error *error);
/* Both ends read and write whole messages. */
MUST_CHECK bool channel_open_duplex(struct channel *channel, struct error *error);

/* Closes it unless it is -1, which it then becomes. */
void descriptor_close(int *fd);

/* In a child that is about to exec `words`. Returns only on failure, having written errno to `report_fd`. */
void child_exec(const string_vector *words, int report_fd);
/* In its parent: waits for that exec, closes the descriptor, and gives the errno or 0. */
int child_exec_error(int *report_fd);

/* Such as "exited with status 2", for a status from waitpid. */
struct short_text child_fate(int wait_status);
