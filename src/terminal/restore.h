/* Puts the terminal back when the program ends in a signal or an exit, where ncurses cannot be called. */
#pragma once

#include <stdbool.h>

/* Looks up the terminal of standard output, for restore_arm too. */
bool terminal_can_be_drawn_on(void);

/* Notes the terminal as it is now. */
void restore_arm(void);
void restore_disarm(void);
