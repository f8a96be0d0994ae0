/* What a path leads to, by the tables of mounts. No file system is asked, because one might hang.
 */
#ifndef NUMATOP_HOST_MOUNTS_H
#define NUMATOP_HOST_MOUNTS_H
#include "base/sysroot.h"

/* Whether @path is the same file for @pid as for us. A service may have its own /tmp, say. */
bool mounts_agree_on(const struct sysroot *root, pid_t pid, const char *path);
#endif
