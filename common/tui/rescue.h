/* Gives the terminal back after a fatal signal or without memory, and lets a stalled one go. */
#ifndef NUMATOP_TUI_RESCUE_H
#define NUMATOP_TUI_RESCUE_H

/* Before curses starts. */
void rescue_save_modes(void);
/* Once curses is set up. */
void rescue_arm(void);
void rescue_disarm(void);
#endif
