/* The terminal, through ncurses. There is one, and it is put back as it was however the program ends. */
#pragma once

#include "base/error.h"
#include "converters/report/pen.h"

/* What screen_key gives besides characters. */
enum key {
    PRESS_NOTHING_MORE = -1, /* the terminal is gone */
    PRESS_ESCAPE = 27,
    PRESS_UP = 0x110000, /* past Unicode */
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_HOME,
    PRESS_END,
    PRESS_ENTER,
    PRESS_BACKSPACE,
    PRESS_BACK_TAB,
    PRESS_RESIZE,
    PRESS_OTHER,
};

/* How a stretch of text is drawn, on top of its tones. */
struct look {
    bool is_selected, is_match;
    uint32_t background; /* 0xRRGGBB, or 0 for the terminal's own */
};

/* Whether screen_open will work. It changes nothing. */
MUST_CHECK bool screen_check(struct error *error);

MUST_CHECK bool screen_open(bool colour, struct error *error);
void screen_close(void);

size_t screen_columns(void);
size_t screen_lines(void);
void screen_clear(void);

/* Writes from this place on, in so many columns. Valid until the next call. */
struct pen *screen_pen(size_t line, size_t column, size_t width, struct look look);

/* Shows what was drawn, and waits for a key. The cursor is left where the pen is. */
int screen_key(bool shows_cursor);
