/* Preloaded, it only passes calls on to glibc: the least that any preloaded tracker can cost. */
#include <stdlib.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void *__libc_malloc(size_t bytes);
void __libc_free(void *block);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void *malloc(size_t bytes)
{
	return __libc_malloc(bytes);
}

void free(void *block)
{
	__libc_free(block);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
