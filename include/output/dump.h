/* The dump of -d, in the layout of Intel's numatop 2.3. The caller checks the stream for errors. */
#ifndef NUMATOP_OUTPUT_DUMP_H
#define NUMATOP_OUTPUT_DUMP_H
#include "view/window.h"

/* Every task that ran, and idle ones as far as they would fit a screen of @screen_lines. */
void dump_write_page(FILE *out, const struct page *page, int screen_lines);
/* @key is printable, or one of the controls that Intel's prints. */
void dump_write_key(FILE *out, int key);
#endif
