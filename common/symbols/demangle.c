#include "demangle.h"

#include "symbols/symbols.h"

#ifdef HAVE_LIBIBERTY
#include <setjmp.h>
#include <string.h>
#include <sys/time.h>

/* Else libiberty declares basename() in a way that glibc contradicts. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

typedef int (*demangler_fn)(const char *name, int options, demangle_callbackref print,
			    void *context);

struct output {
	char *text;
	size_t length;
	jmp_buf when_full;
};

/* Back references let a short name stand for an endless one, and only a jump stops libiberty. */
static void append(const char *piece, size_t length, void *context)
{
	struct output *output = context;
	size_t taken = MIN(length, MAX_NAME_BYTES - 1 - output->length);

	memcpy(output->text + output->length, piece, taken);
	output->length += taken;
	output->text[output->length] = '\0';
	if (taken < length)
		longjmp(output->when_full, 1);
}

static bool try_demangler(demangler_fn demangler, const char *name, char *buffer)
{
	struct output output = { .text = buffer };

	if (setjmp(output.when_full))
		return true;
	return demangler(name, DMGL_NO_OPTS, append, &output) && output.length;
}

static void set_fuse(long ms)
{
	struct itimerval timer = { .it_value = { ms / 1000, ms % 1000 * 1000 } };

	setitimer(ITIMER_VIRTUAL, &timer, NULL);
}

const char *demangle(const char *name, char buffer[static MAX_NAME_BYTES])
{
	bool is_demangled;

	if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R'))
		return name;
	/* Some names keep libiberty busy without printing anything. */
	set_fuse(MAX_DEMANGLE_MS);
	/* Rust first: its older names are valid C++ too. */
	is_demangled = try_demangler(rust_demangle_callback, name, buffer) ||
		       try_demangler(cplus_demangle_v3_callback, name, buffer);
	set_fuse(0);
	return is_demangled ? buffer : name;
}

bool symbols_have_demangling(void)
{
	return true;
}
#else
const char *demangle(const char *name, char buffer[static MAX_NAME_BYTES])
{
	(void)buffer;
	return name;
}

bool symbols_have_demangling(void)
{
	return false;
}
#endif
