/* C++ and Rust names as their source spells them, without parameters or hashes. */
#ifndef NUMATOP_SYMBOLS_DEMANGLE_H
#define NUMATOP_SYMBOLS_DEMANGLE_H
#include "bounds.h"

/*
 * Returns @buffer, or @name if that is not mangled. A name that takes longer than MAX_DEMANGLE_MS
 * kills the process with SIGVTALRM, so this is for a confined child.
 */
const char *demangle(const char *name, char buffer[static MAX_NAME_BYTES]);
#endif
