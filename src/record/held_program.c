#include "record/held_program.h"

#include <errno.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "ingest/format.h"
#include "record/runtime_flags.h"

static bool hold(struct program *program, const struct launch *launch, const sigset_t *mask,
                 struct error *error)
{
    const string_vector *command = &launch->command;
    struct channel gate, report;
    if (!channel_open(&gate, error) || !channel_open(&report, error))
        return false;
    const pid_t pid = fork();
    if (pid < 0)
        return FAIL(error, "cannot start %s: %s", command->items[0], strerror(errno));
    if (pid == 0) {
        char go;
        close(gate.write);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        prctl(PR_SET_NAME, COMM_OF_HELD_CHILD);
        sigprocmask(SIG_SETMASK, mask, NULL);
        vector_each (setting, &launch->settings)
            putenv((char *)*setting);
        if (read(gate.read, &go, 1) == 1)
            child_exec(command, report.write);
        _exit(1);
    }
    close(gate.read);
    close(report.write);
    *program = (struct program){pid, gate.write, report.read};
    return true;
}

bool program_hold(struct program *program, const struct record_request *request, const sigset_t *mask,
                  struct error *error)
{
    AUTO(arena_free) struct arena arena = {0};
    struct launch launch = runtime_flags_launch(request, &arena);
    vector_each (setting, &launch.settings)
        if (request->tell)
            request->tell(arena_format(&arena, "setting %s", *setting));
    const bool ok = hold(program, &launch, mask, error);
    vector_free(&launch.command);
    vector_free(&launch.settings);
    return ok;
}

int program_release(struct program *program)
{
    const int cause = write(program->gate_fd, "", 1) == 1 ? child_exec_error(&program->report_fd) : errno;
    descriptor_close(&program->gate_fd);
    return cause;
}
