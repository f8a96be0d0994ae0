/* Gives the terminal back when a signal kills the program, and lets go of one that stalls. */
#ifndef NUMATOP_TUI_RESCUE_H
#define NUMATOP_TUI_RESCUE_H

/* Before curses starts. */
void rescue_save_modes(void);
/* Once curses is set up. */
void rescue_arm(void);
void rescue_disarm(void);
#endif
