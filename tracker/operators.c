/*
 * C++'s new and delete. An allocator such as jemalloc has its own, which bypass its malloc, so for
 * that these do what the standard library's would. The standard library's call malloc, where they
 * are seen, and a program's own must be left alone, so these go straight on to either.
 */
#include "tracker.h"

#include <dlfcn.h>
#include <elf.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum form {
	NEW,
	NEW_ARRAY,
	NEW_NOTHROW,
	NEW_ARRAY_NOTHROW,
	DELETE,
	DELETE_ARRAY,
	DELETE_SIZED,
	DELETE_ARRAY_SIZED,
	DELETE_NOTHROW,
	DELETE_ARRAY_NOTHROW,
	FORMS
};

/* Those with one argument ignore the second. */
typedef void *new_fn(size_t bytes, uintptr_t more);
typedef void delete_fn(void *block, uintptr_t more);

static const char *const names[FORMS] = {
	"_Znwm",   "_Znam",   "_ZnwmRKSt9nothrow_t",  "_ZnamRKSt9nothrow_t",  "_ZdlPv", "_ZdaPv",
	"_ZdlPvm", "_ZdaPvm", "_ZdlPvRKSt9nothrow_t", "_ZdaPvRKSt9nothrow_t",
};
static void *passed_on[FORMS];

static void *file_of(const void *function)
{
	Dl_info info;

	return function && dladdr(function, &info) ? info.dli_fbase : NULL;
}

/*
 * A C program may load C++ code later, which must then find the operators that it would have found.
 * The dynamic loader passes over a symbol without a value. The table is apart from the code.
 */
static void withdraw(const char *name)
{
	uintptr_t page_bytes = (uintptr_t)getpagesize(), page;
	void *found = dlsym(RTLD_DEFAULT, name);
	Elf64_Sym *symbol = NULL;
	Dl_info info;

	if (file_of(found) != file_of(names) ||
	    !dladdr1(found, &info, (void **)&symbol, RTLD_DL_SYMENT) || !symbol)
		return;
	page = (uintptr_t)&symbol->st_value & -page_bytes;
	if (mprotect((void *)page, page_bytes, PROT_READ | PROT_WRITE))
		return;
	symbol->st_value = 0;
	mprotect((void *)page, page_bytes, PROT_READ);
}

void operators_start(void)
{
	void *next_new = dlsym(RTLD_NEXT, names[NEW]);
	bool is_allocators = next_new && file_of(next_new) == file_of(next.malloc);

	for (int i = 0; i < FORMS && !is_allocators; i++) {
		passed_on[i] = next_new ? dlsym(RTLD_NEXT, names[i]) : NULL;
		if (!passed_on[i])
			withdraw(names[i]);
	}
	dlerror();
}

/* Only the real one can run the program's handler, and throw. */
__attribute__((noinline)) static void *fail(enum form form, size_t bytes, uintptr_t more)
{
	new_fn *real = (new_fn *)dlsym(RTLD_NEXT, names[form]);

	if (!real)
		abort();
	return real(bytes, more);
}

__attribute__((noinline)) static void *allocate(enum form form, size_t bytes, uintptr_t more,
						const void *caller)
{
	void *block;

	/* This may be the program's first call. */
	if (!ring && enter())
		leave();
	if (passed_on[form])
		return ((new_fn *)passed_on[form])(bytes, more);
	block = skips_allocation(bytes, caller) ? next.malloc(bytes)
						: tracked_malloc(bytes, caller);
	return block ?: fail(form, bytes, more);
}

#define DEFINE_NEW(name, form)                                                                     \
	EXPORTED new_fn name;                                                                      \
	void *name(size_t bytes, uintptr_t more)                                                   \
	{                                                                                          \
		new_fn *real = passed_on[form];                                                    \
                                                                                                   \
		return real ? real(bytes, more) : allocate(form, bytes, more, CALLER);             \
	}

#define DEFINE_DELETE(name, form)                                                                  \
	EXPORTED delete_fn name;                                                                   \
	void name(void *block, uintptr_t more)                                                     \
	{                                                                                          \
		delete_fn *real = passed_on[form];                                                 \
                                                                                                   \
		if (real)                                                                          \
			real(block, more);                                                         \
		else                                                                               \
			free(block);                                                               \
	}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
DEFINE_NEW(_Znwm, NEW)
DEFINE_NEW(_Znam, NEW_ARRAY)
DEFINE_NEW(_ZnwmRKSt9nothrow_t, NEW_NOTHROW)
DEFINE_NEW(_ZnamRKSt9nothrow_t, NEW_ARRAY_NOTHROW)
DEFINE_DELETE(_ZdlPv, DELETE)
DEFINE_DELETE(_ZdaPv, DELETE_ARRAY)
DEFINE_DELETE(_ZdlPvm, DELETE_SIZED)
DEFINE_DELETE(_ZdaPvm, DELETE_ARRAY_SIZED)
DEFINE_DELETE(_ZdlPvRKSt9nothrow_t, DELETE_NOTHROW)
DEFINE_DELETE(_ZdaPvRKSt9nothrow_t, DELETE_ARRAY_NOTHROW)
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
