/* The log of -f and -l. Any thread may write; open and close it while there is only one. */
#ifndef NUMATOP_BASE_LOG_H
#define NUMATOP_BASE_LOG_H
#include "base/error.h"

enum log_level {
	LOG_NONE,
	LOG_EVENTS,
	LOG_DETAIL
};

int log_open(const char *path, enum log_level level, struct error *err);
void log_write(enum log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Returns the first failure to write, if there has been one. */
int log_check(struct error *err);
void log_close(void);
#endif
