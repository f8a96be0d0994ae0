/*
 * Allocation that cannot fail. Much is read on a best effort, where a failure would look like
 * absence and so make a wrong figure. When memory runs out, in any thread, the run therefore ends.
 * A size that a file's content decides must be checked against its limit first.
 */
#ifndef NUMATOP_BASE_MEMORY_H
#define NUMATOP_BASE_MEMORY_H
#include <stdarg.h>
#include <stdlib.h>

/* Runs the cleanups, newest first, says "out of memory", and exits with status 1. */
void out_of_memory(void) __attribute__((noreturn));

/* For what a library has allocated. Returns @block, which is then not NULL. */
void *memory_check(void *block) __attribute__((returns_nonnull));
/* For a library's -errno. Returns @code, which is then not -ENOMEM. */
int memory_check_code(int code);

/* Like their namesakes, but a size of 0 is fine. libiberty has taken the names with an x. */
void *emalloc(size_t size) __attribute__((malloc, returns_nonnull));
void *ecalloc(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
void *ereallocarray(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
char *estrdup(const char *text); /* NULL for NULL */
char *easprintf(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
char *evasprintf(const char *format, va_list args) __attribute__((format(printf, 1, 0)));
/* Frees *@target, and puts a copy of @text, or NULL, in its place. */
void text_replace(char **target, const char *text);

/* What must be undone before such an exit. It may run in any thread, and must not allocate. */
struct cleanup {
	void (*run)(void *context);
	void *context;
	struct cleanup *next;
};

/* @cleanup is borrowed until it is removed. Removing one that was not added does nothing. */
void cleanup_add(struct cleanup *cleanup);
void cleanup_remove(struct cleanup *cleanup);

#endif
