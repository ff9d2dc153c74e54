#include "record/recorder.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/child.h"
#include "record/supervisor.h"

static void send_order(const struct recorder *recorder, unsigned char order)
{
    send(recorder->line_fd, &order, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static bool receive(const struct recorder *recorder, struct record_result *result, int flags)
{
    ssize_t size;
    /* A reset says that an order came too late to be read. It is told once, ahead of what was sent to us. */
    do
        size = recv(recorder->line_fd, result, sizeof *result, flags);
    while (size < 0 && (errno == EINTR || errno == ECONNRESET));
    return size == sizeof *result;
}

static void dismiss(struct recorder *recorder)
{
    shutdown(recorder->line_fd, SHUT_RDWR);
    while (waitpid(recorder->supervisor_pid, NULL, 0) < 0 && errno == EINTR)
        continue;
}

bool recorder_start(struct recorder *recorder, const struct record_request *request, struct error *error)
{
    struct channel line, stream;
    if (!channel_open_duplex(&line, error) || !channel_open(&stream, error))
        return false;
    const pid_t pid = fork();
    if (pid < 0)
        return FAIL(error, "cannot start recording: %s", strerror(errno));
    if (pid == 0) {
        close(line.read);
        close(stream.read);
        supervise(request, line.write, stream.write);
    }
    dup2(stream.read, STDIN_FILENO);
    close(stream.read);
    close(stream.write);
    close(line.write);

    *recorder = (struct recorder){.supervisor_pid = pid, .line_fd = line.read};
    struct record_result result;
    if (!receive(recorder, &result, 0))
        error_format(&result.refusal, "the process that runs perf was killed");
    if (*result.refusal.message) {
        dismiss(recorder);
        *error = result.refusal;
        return false;
    }
    return true;
}

void recorder_begin(const struct recorder *recorder)
{
    send_order(recorder, 0);
}

void recorder_stop(const struct recorder *recorder, int signal_number)
{
    send_order(recorder, (unsigned char)signal_number);
}

struct record_result recorder_finish(struct recorder *recorder)
{
    /* The last result is sent before the stream is closed. */
    struct record_result result = {0};
    if (!receive(recorder, &result, MSG_DONTWAIT))
        error_format(&result.perf_failure, "the recording was broken off before its end");
    dismiss(recorder);
    descriptor_close(&recorder->line_fd);
    return result;
}
