#include "record/jvm.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/proc.h"

/* jcmd gives up by itself after ten seconds without a connection, but then waits for an answer for ever. */
enum { PATIENCE_SECONDS = 15 };

bool jvm_runs_in(int32_t pid)
{
    return proc_file_holds(pid, "maps", "/libjvm.so");
}

/* jcmd makes a JVM listen by SIGQUIT. That ends one that does not catch it, and OpenJ9 writes a dump. */
static bool may_be_asked(int32_t pid)
{
    AUTO_FREE char *status = proc_read((uint32_t)pid, "status");
    const bool catches_quit = strtoull(proc_status_value(status, "\nSigCgt:"), NULL, 16) >> (SIGQUIT - 1) & 1;
    const bool is_stopped = strspn(proc_status_value(status, "\nState:"), "Tt");
    AUTO_FREE char *socket = string_format("/proc/%d/root/tmp/.java_pid%d", pid, proc_inner_pid(pid));
    return !is_stopped && (catches_quit || access(socket, F_OK) == 0) &&
           !proc_file_holds(pid, "maps", "/libj9vm");
}

/* It is the one in PATH. One beside the JVM's own files might be anybody's, and we may be root. */
static void become_jcmd(const char *pid)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    const int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(nowhere, fd);
    alarm(PATIENCE_SECONDS);
    execlp("jcmd", "jcmd", pid, "Compiler.perfmap", NULL);
    _exit(1);
}

bool jvm_write_map(const struct record_request *request, int32_t pid)
{
    if (!may_be_asked(pid))
        return false;
    AUTO_FREE char *number = string_format("%d", pid),
                   *line = string_format("running jcmd %d Compiler.perfmap", pid);
    if (request->tell)
        request->tell(line);
    const pid_t child = fork();
    if (child == 0)
        become_jcmd(number);
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}
