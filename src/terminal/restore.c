#include "terminal/restore.h"

#include <signal.h>
#include <termios.h>
#include <unistd.h>

#include "base/memory.h"

#include <curses.h>
#include <term.h>

static const int SIGNALS[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGSEGV, SIGABRT, SIGBUS};

static struct {
    volatile sig_atomic_t is_armed;
    struct termios modes;
    char controls[256];
    size_t length;
    struct sigaction earlier[COUNT_OF(SIGNALS)];
} saved;

static int save_byte(int byte)
{
    if (saved.length < sizeof saved.controls)
        saved.controls[saved.length++] = (char)byte;
    return byte;
}

bool terminal_can_be_drawn_on(void)
{
    int status;
    if (setupterm(NULL, STDOUT_FILENO, &status) != OK)
        return false;
    static const char *const resets[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    saved.length = 0;
    for (size_t i = 0; i < COUNT_OF(resets); i++)
        if (tigetstr(resets[i]))
            tputs(tigetstr(resets[i]), 1, save_byte);
    const bool can_move = tigetstr("cup") != NULL;
    del_curterm(cur_term);
    return can_move;
}

static void restore(void)
{
    if (saved.is_armed && write(STDOUT_FILENO, saved.controls, saved.length) >= 0)
        tcsetattr(STDOUT_FILENO, TCSANOW, &saved.modes);
    saved.is_armed = false;
}

void restore_disarm(void)
{
    saved.is_armed = false;
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++)
        sigaction(SIGNALS[i], &saved.earlier[i], NULL);
}

/* A crash goes on to whoever explains it. The others may have been meant for a recorder, which is gone. */
static void restore_and_end(int number)
{
    restore();
    restore_disarm();
    if (number != SIGSEGV && number != SIGABRT && number != SIGBUS)
        signal(number, SIG_DFL);
    raise(number);
}

void restore_arm(void)
{
    saved.is_armed = tcgetattr(STDOUT_FILENO, &saved.modes) == 0;
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++)
        sigaction(SIGNALS[i], &(struct sigaction){.sa_handler = restore_and_end}, &saved.earlier[i]);
    atexit(restore);
}
