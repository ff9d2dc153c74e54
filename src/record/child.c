#include "record/child.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static bool adopt(struct channel *channel, int status, int ends[2], struct error *error)
{
    for (int i = 0; status == 0 && i < 2; i++) {
        const int moved = fcntl(ends[i], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(ends[i]);
        ends[i] = moved;
    }
    *channel = (struct channel){ends[0], ends[1]};
    return (ends[0] >= 0 && ends[1] >= 0) || FAIL(error, "cannot make a pipe: %s", strerror(errno));
}

bool channel_open(struct channel *channel, struct error *error)
{
    int ends[2] = {-1, -1};
    return adopt(channel, pipe(ends), ends, error);
}

bool channel_open_duplex(struct channel *channel, struct error *error)
{
    int ends[2] = {-1, -1};
    return adopt(channel, socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), ends, error);
}

void descriptor_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

void child_exec(const string_vector *words, int report_fd)
{
    AUTO_FREE char **arguments = memory_new(words->count + 1, sizeof *arguments);
    memcpy(arguments, words->items, words->count * sizeof *arguments);
    execvp(arguments[0], arguments);
    const int cause = errno;
    while (write(report_fd, &cause, sizeof cause) < 0 && errno == EINTR)
        continue;
}

int child_exec_error(int *report_fd)
{
    int cause;
    const bool failed = read(*report_fd, &cause, sizeof cause) == sizeof cause;
    descriptor_close(report_fd);
    return failed ? cause : 0;
}

struct short_text child_fate(int wait_status)
{
    struct short_text fate;
    if (WIFEXITED(wait_status))
        snprintf(fate.text, sizeof fate.text, "exited with status %d", WEXITSTATUS(wait_status));
    else
        snprintf(fate.text, sizeof fate.text, "died of signal %d (%s)", WTERMSIG(wait_status),
                 strsignal(WTERMSIG(wait_status)));
    return fate;
}
