#include "record/program.h"

#include <dirent.h>
#include <errno.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "io/file.h"

bool program_hold(struct program *program, const string_vector *command, const sigset_t *mask,
                  struct error *error)
{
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
        sigprocmask(SIG_SETMASK, mask, NULL);
        if (read(gate.read, &go, 1) == 1)
            child_exec(command, report.write);
        _exit(1);
    }
    close(gate.read);
    close(report.write);
    *program = (struct program){pid, gate.write, report.read};
    return true;
}

int program_release(struct program *program)
{
    const int cause = write(program->gate_fd, "", 1) == 1 ? child_exec_error(&program->report_fd) : errno;
    descriptor_close(&program->gate_fd);
    return cause;
}

struct kinship {
    pid_t pid, parent;
};
typedef VECTOR(struct kinship) kinship_vector;

static pid_t parent_of(const char *pid)
{
    AUTO_FREE char *path = string_format("/proc/%s/stat", pid);
    char_vector text = {0};
    /* "PID (NAME) S PARENT", where the name may hold anything. */
    const char *rest = file_read_text(path, &text) && text.count ? strrchr(text.items, ')') : NULL;
    const long parent = rest && strlen(rest) > strlen(") S ") ? strtol(rest + strlen(") S "), NULL, 10) : 0;
    vector_free(&text);
    return (pid_t)parent;
}

static kinship_vector list_processes(void)
{
    kinship_vector processes = {0};
    /* The /proc of another pid namespace would have us signal strangers. */
    char self[32] = "";
    const bool is_ours =
        readlink("/proc/self", self, sizeof self - 1) > 0 && strtol(self, NULL, 10) == getpid();
    DIR *directory = is_ours ? opendir("/proc") : NULL;
    if (!directory)
        return processes;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0)
            vector_push(&processes, (struct kinship){pid, parent_of(entry->d_name)});
    }
    closedir(directory);
    return processes;
}

void descendants_signal(int number, pid_t spared)
{
    kinship_vector processes = list_processes();
    VECTOR(pid_t) family = {0};
    vector_push(&family, getpid());
    for (size_t i = 0; i < family.count; i++) {
        vector_each (process, &processes) {
            if (process->parent != family.items[i] || process->pid == spared)
                continue;
            kill(process->pid, number);
            process->parent = 0;
            vector_push(&family, process->pid);
        }
    }
    vector_free(&family);
    vector_free(&processes);
}
