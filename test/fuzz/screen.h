/* Replays a file on a screen that curses draws and nobody sees. */
#ifndef NUMATOP_TEST_FUZZ_SCREEN_H
#define NUMATOP_TEST_FUZZ_SCREEN_H
#include "fuzzer.h"

/* Keys that visit most windows, and then step and seek. */
#define SCREEN_TOUR "f>\rl\rbbcbfbybsbzhwxhn\rhggghkhjhmha\rh?q]][t1\r"

/* Draws after each of an xterm's @keys. All text must be printable, and must lie within the screen.
 */
void fuzz_screen(const char *path, int width, int height, struct fuzz_input keys);
#endif
