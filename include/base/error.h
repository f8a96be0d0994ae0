/* Why an operation failed, in words. The function that knows the cause fills it in. */
#ifndef NUMATOP_BASE_ERROR_H
#define NUMATOP_BASE_ERROR_H
#include <errno.h>

struct error {
	char text[1024];
};

/* Both return @code, a negative errno. error_errno() appends the text of @code. */
int error_set(struct error *err, int code, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
int error_errno(struct error *err, int code, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

#endif
