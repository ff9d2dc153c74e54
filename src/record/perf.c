#include "record/perf.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_MESSAGE_BYTES = 1 << 16, PIPE_BYTES = 1 << 20 };

/* perf's ends of its pipes; -1 for those that it does without. */
struct ends {
    int output, messages, control, answers;
};

static void become_perf(const string_vector *words, struct ends ends, int report_fd)
{
    sigset_t none;
    sigemptyset(&none);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    struct rlimit locked;
    if (getrlimit(RLIMIT_MEMLOCK, &locked) == 0)
        setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){locked.rlim_max, locked.rlim_max});
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(ends.output, STDOUT_FILENO);
    dup2(ends.messages, STDERR_FILENO);
    fcntl(ends.control, F_SETFD, 0);
    fcntl(ends.answers, F_SETFD, 0);
    child_exec(words, report_fd);
    _exit(1);
}

/* Closes `ends`. */
static bool spawn(struct perf *perf, const string_vector *words, struct ends ends, struct error *error)
{
    struct channel report;
    if (!channel_open(&report, error))
        return false;
    const pid_t pid = fork();
    if (pid == 0)
        become_perf(words, ends, report.write);
    const int fork_error = pid < 0 ? errno : 0;
    perf->pid = MAX(pid, 0);
    int *const theirs[] = {&ends.output, &ends.messages, &ends.control, &ends.answers, &report.write};
    for (size_t i = 0; i < COUNT_OF(theirs); i++)
        descriptor_close(theirs[i]);
    const int cause = child_exec_error(&report.read);
    if (fork_error)
        return FAIL(error, "cannot start perf: %s", strerror(fork_error));
    return !cause || FAIL(error, "--record needs perf, and cannot run %s: %s; " INSTALL_PERF, words->items[0],
                          strerror(cause));
}

bool perf_consult(struct perf *perf, const string_vector *words, struct error *error)
{
    struct channel text = {-1, -1};
    bool ok = channel_open(&text, error);
    *perf = (struct perf){.records_fd = -1, .messages_fd = text.read, .control_fd = -1, .answers_fd = -1};
    text_append(&perf->messages, "%s", "");
    const struct ends ends = {text.write, fcntl(text.write, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), -1, -1};
    ok = ok && spawn(perf, words, ends, error);
    while (ok && perf->messages_fd >= 0)
        perf_take_messages(perf);
    if (perf->pid)
        waitpid(perf->pid, &perf->wait_status, 0);
    return ok;
}

/* As a shell would take it. */
static void tell_command(const struct record_request *request, const string_vector *words)
{
    AUTO_FREE char_vector line = {0};
    text_append(&line, "running");
    vector_each (word, words) {
        const char *quote = !**word || strpbrk(*word, " \t{}<>&|;*?$()\"") ? "'" : "";
        text_append(&line, " %s%s%s", quote, *word, quote);
    }
    request->tell(line.items);
}

bool perf_start(struct perf *perf, const struct plan *plan, pid_t program_pid, struct error *error)
{
    struct channel records = {-1, -1}, messages = {-1, -1}, control = {-1, -1}, answers = {-1, -1};
    bool ok = channel_open(&records, error) && channel_open(&messages, error) &&
              (!plan_has_control(plan) || (channel_open(&control, error) && channel_open(&answers, error)));
    *perf = (struct perf){.records_fd = records.read,
                          .messages_fd = messages.read,
                          .control_fd = control.write,
                          .answers_fd = answers.read};
    if (!ok)
        return false;
    fcntl(records.read, F_SETPIPE_SZ, PIPE_BYTES);

    AUTO(arena_free) struct arena arena = {0};
    AUTO_FREE string_vector words = {0};
    plan_words(plan, program_pid, &words, &arena);
    if (plan_has_control(plan))
        vector_push(&words, arena_format(&arena, "--control=fd:%d,%d", control.read, answers.write));
    if (plan->request->tell)
        tell_command(plan->request, &words);
    return spawn(perf, &words, (struct ends){records.write, messages.write, control.read, answers.write},
                 error);
}

void perf_ping(struct perf *perf)
{
    static const char ping[] = "ping\n";
    if (perf->control_fd >= 0 && !perf->owes_answer)
        perf->owes_answer = write(perf->control_fd, ping, strlen(ping)) > 0;
}

void perf_enable(struct perf *perf)
{
    static const char enable[] = "enable\n";
    if (perf->control_fd >= 0)
        (void)!write(perf->control_fd, enable, strlen(enable));
}

void perf_take_answer(struct perf *perf)
{
    char answer[16];
    if (read(perf->answers_fd, answer, sizeof answer) <= 0) {
        descriptor_close(&perf->answers_fd);
        return;
    }
    perf->owes_answer = false;
    perf->has_answered = true;
}

void perf_take_messages(struct perf *perf)
{
    char text[4096];
    const ssize_t size = read(perf->messages_fd, text, sizeof text);
    if (size <= 0)
        descriptor_close(&perf->messages_fd);
    else if (perf->messages.count < MOST_MESSAGE_BYTES)
        text_append(&perf->messages, "%.*s", (int)size, text);
}

bool perf_ended_well(const struct perf *perf)
{
    const int status = perf->wait_status;
    return WIFSIGNALED(status) ? WTERMSIG(status) == SIGINT : !status || WEXITSTATUS(status) == 128 + SIGINT;
}

void perf_free(struct perf *perf)
{
    descriptor_close(&perf->records_fd);
    descriptor_close(&perf->messages_fd);
    descriptor_close(&perf->control_fd);
    descriptor_close(&perf->answers_fd);
    vector_free(&perf->messages);
}
