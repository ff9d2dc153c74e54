#include "terminal/screen.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <unistd.h>
#include <utf8proc.h>

#include "terminal/restore.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>

enum { PAIR_HOT = 1, PAIR_GOOD, FIRST_CUBE_COLOUR = 16, CUBE_SIDE = 6, ESCAPE_DELAY_MS = 50 };

static struct {
    SCREEN *curses;
    FILE *keys;
    bool has_colour;
    struct pen pen;
    struct look look;
} screen;

/* Standard input may be a recording. */
static FILE *open_keys(struct error *error)
{
    FILE *keys = fopen(isatty(STDIN_FILENO) ? ttyname(STDIN_FILENO) : "/dev/tty", "re");
    if (!keys)
        error_format(error, "--browse cannot read keys from the terminal: %s", strerror(errno));
    return keys;
}

bool screen_check(struct error *error)
{
    if (!isatty(STDOUT_FILENO))
        return FAIL(error, "--browse needs a terminal, and standard output is not one; leave it out for the "
                           "report, or use ssh -t");
    FILE *keys = open_keys(error);
    if (!keys)
        return false;
    fclose(keys);
    const char *kind = getenv("TERM");
    return terminal_can_be_drawn_on() ||
           FAIL(error, "--browse cannot draw on a terminal of the kind \"%s\"; try TERM=xterm",
                kind ? kind : "");
}

static void choose_colours(void)
{
    start_color();
    use_default_colors();
    init_pair(PAIR_HOT, COLOR_RED, -1);
    init_pair(PAIR_GOOD, COLOR_GREEN, -1);
    const short end = FIRST_CUBE_COLOUR + CUBE_SIDE * CUBE_SIDE * CUBE_SIDE;
    for (short colour = FIRST_CUBE_COLOUR; colour < end && COLORS >= end; colour++)
        init_pair(colour, FIRST_CUBE_COLOUR, colour);
}

bool screen_open(bool colour, struct error *error)
{
    if (!(screen.keys = open_keys(error)))
        return false;
    setlocale(LC_CTYPE, "");
    restore_arm();
    if (!(screen.curses = newterm(NULL, stdout, screen.keys))) {
        screen_close();
        return FAIL(error, "--browse cannot start ncurses on this terminal");
    }
    cbreak();
    noecho();
    keypad(stdscr, true);
    set_escdelay(ESCAPE_DELAY_MS);
    screen.has_colour = colour && has_colors();
    if (screen.has_colour)
        choose_colours();
    return true;
}

void screen_close(void)
{
    if (screen.curses) {
        endwin();
        delscreen(screen.curses);
    }
    restore_disarm();
    fclose(screen.keys);
    pen_free(&screen.pen);
}

size_t screen_columns(void)
{
    return (size_t)COLS;
}

size_t screen_lines(void)
{
    return (size_t)LINES;
}

void screen_clear(void)
{
    erase();
}

/* The nearest of the 6 x 6 x 6 colours of a terminal that has 256. Their levels are 0, 95, 135, 175... */
static short cube_pair(uint32_t colour)
{
    unsigned index = 0;
    for (int shift = 16; shift >= 0; shift -= 8)
        index = index * CUBE_SIDE + (MAX((colour >> shift) & 0xff, 35) - 35) / 40;
    return (short)(FIRST_CUBE_COLOUR + index);
}

static void set_style(enum tone tone)
{
    const struct look look = screen.look;
    attr_t attributes = look.is_match ? A_UNDERLINE | A_BOLD : 0;
    attributes |= tone == TONE_STRONG ? A_BOLD : tone == TONE_FAINT && !look.is_selected ? A_DIM : 0;
    short pair = 0;
    if (look.is_selected)
        attributes |= A_REVERSE;
    else if (screen.has_colour && look.background && COLORS >= 256)
        pair = cube_pair(look.background);
    else if (screen.has_colour)
        pair = (short)(tone == TONE_HOT ? PAIR_HOT : tone == TONE_GOOD ? PAIR_GOOD : 0);
    attr_set(attributes, pair, NULL);
}

/* What the locale cannot show becomes question marks, so that columns stay in line. */
static void put(void *context, const char *text, enum tone tone)
{
    (void)context;
    set_style(tone);
    utf8proc_int32_t code;
    for (ssize_t size; *text && (size = utf8proc_iterate((const uint8_t *)text, -1, &code)) > 0;
         text += size) {
        const wchar_t wide = code;
        if (wcwidth(wide) >= 0)
            addnwstr(&wide, 1);
        else
            addnstr("??", utf8proc_charwidth(code));
    }
}

struct pen *screen_pen(size_t line, size_t column, size_t width, struct look look)
{
    const bool is_on_screen = move((int)line, (int)column) == OK;
    screen.look = look;
    screen.pen = (struct pen){put, NULL, is_on_screen ? MIN(width, screen_columns() - column) : 0, true,
                              .visible = screen.pen.visible};
    return &screen.pen;
}

static int function_key(wint_t code)
{
    static const int keys[][2] = {
        {KEY_UP, PRESS_UP},         {KEY_DOWN, PRESS_DOWN},     {KEY_LEFT, PRESS_LEFT},
        {KEY_RIGHT, PRESS_RIGHT},   {KEY_PPAGE, PRESS_PAGE_UP}, {KEY_NPAGE, PRESS_PAGE_DOWN},
        {KEY_HOME, PRESS_HOME},     {KEY_END, PRESS_END},       {KEY_ENTER, PRESS_ENTER},
        {KEY_BTAB, PRESS_BACK_TAB}, {KEY_RESIZE, PRESS_RESIZE}, {KEY_BACKSPACE, PRESS_BACKSPACE},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if ((int)code == keys[i][0])
            return keys[i][1];
    return PRESS_OTHER;
}

int screen_key(bool shows_cursor)
{
    curs_set(shows_cursor);
    wint_t code;
    const int status = get_wch(&code);
    /* A byte that the locale does not know is an error too. */
    if (status == ERR)
        return isatty(fileno(screen.keys)) ? PRESS_OTHER : PRESS_NOTHING_MORE;
    if (status == KEY_CODE_YES)
        return function_key(code);
    if (code == ('L' & 0x1f))
        clearok(curscr, true);
    return code == '\n' ? PRESS_ENTER : code == '\b' || code == 0x7f ? PRESS_BACKSPACE : (int)code;
}
