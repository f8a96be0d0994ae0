#include "base/memory.h"

#include <errno.h>
#include <pthread.h>

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* An allocator can be given nothing. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct cleanup *cleanups;
static pid_t owner;

void out_of_memory(void)
{
	static const char message[] = "numatop: out of memory\n";

	/* A forked child has only copies of the cleanups, and its parent reports its end. */
	if (owner && owner != getpid())
		_exit(EXIT_FAILURE);
	/* Never unlocked, so that a second thread that runs out waits here for the exit. */
	pthread_mutex_lock(&lock);
	for (const struct cleanup *cleanup = cleanups; cleanup; cleanup = cleanup->next)
		cleanup->run(cleanup->context);
	(void)!write(STDERR_FILENO, message, sizeof(message) - 1);
	_exit(EXIT_FAILURE);
}

static void __attribute__((constructor)) remember_owner(void)
{
	owner = getpid();
}

void cleanup_add(struct cleanup *cleanup)
{
	pthread_mutex_lock(&lock);
	cleanup->next = cleanups;
	cleanups = cleanup;
	pthread_mutex_unlock(&lock);
}

void cleanup_remove(struct cleanup *cleanup)
{
	pthread_mutex_lock(&lock);
	for (struct cleanup **link = &cleanups; *link; link = &(*link)->next) {
		if (*link == cleanup) {
			*link = cleanup->next;
			break;
		}
	}
	pthread_mutex_unlock(&lock);
}

void *memory_check(void *block)
{
	if (!block)
		out_of_memory();
	return block;
}

int memory_check_code(int code)
{
	if (code == -ENOMEM)
		out_of_memory();
	return code;
}

void *emalloc(size_t size)
{
	return memory_check(malloc(size ?: 1));
}

void *ecalloc(size_t count, size_t size)
{
	return memory_check(calloc(count ?: 1, size ?: 1));
}

void *ereallocarray(void *block, size_t count, size_t size)
{
	return memory_check(reallocarray(block, count ?: 1, size));
}

char *estrdup(const char *text)
{
	return text ? memory_check(strdup(text)) : NULL;
}

char *evasprintf(const char *format, va_list args)
{
	char *text;

	if (vasprintf(&text, format, args) < 0)
		out_of_memory();
	return text;
}

char *easprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = evasprintf(format, args);
	va_end(args);
	return text;
}

void text_replace(char **target, const char *text)
{
	char *copy = estrdup(text);

	free(*target);
	*target = copy;
}
