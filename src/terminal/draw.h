/* The whole screen: a heading, the pane, and a status line. */
#pragma once

#include "terminal/pane.h"

/* The pen is left at the end of `status`, which may take several lines. */
void draw_screen(struct pane *pane, const struct sought *search, const char *status);
