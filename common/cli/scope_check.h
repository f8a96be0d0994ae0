/* Whether the processes and the cgroup that the user named exist on this machine. */
#ifndef NUMATOP_CLI_SCOPE_CHECK_H
#define NUMATOP_CLI_SCOPE_CHECK_H
#include "base/error.h"
#include "model/scope.h"

/* Also brings the cgroup's path into the kernel's form. */
int scope_resolve(struct scope *scope, struct error *err);
/* Gives a cgroup's full path the form that a recording has, whichever machine that is from. */
void scope_resolve_for_file(struct scope *scope);
#endif
