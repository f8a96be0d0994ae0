#include "host/balancing.h"

#include "base/util.h"
#include <string.h>

uint64_t balancing_pages_migrated(const struct sysroot *root)
{
	static const char label[] = "\nnuma_pages_migrated ";
	char text[16 * KIB];
	const char *line = sysroot_read(root, text, sizeof(text), "proc/vmstat") < 0
				   ? NULL
				   : strstr(text, label);

	return line ? strtoull(line + strlen(label), NULL, 10) : 0;
}
