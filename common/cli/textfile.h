/* A file that its readers only ever see whole. */
#ifndef NUMATOP_CLI_TEXTFILE_H
#define NUMATOP_CLI_TEXTFILE_H
#include "base/error.h"

/* Finds out, without touching @path, whether it could be replaced. */
int textfile_check(const char *path, struct error *err);
/* On failure, the file is as it was. */
int textfile_replace(const char *path, const char *text, struct error *err);
#endif
