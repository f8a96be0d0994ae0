#include "host/balancing.h"

#include "base/util.h"
#include <string.h>

#define TEXT_SIZE (16 * KIB)

static int64_t count_after(const char *text, const char *label)
{
	return strstr(text, label) ? strtoll(strstr(text, label) + strlen(label), NULL, 10) : -1;
}

void balancing_read_machine(int64_t counts[PAGE_EVENTS], const struct sysroot *root)
{
	char text[TEXT_SIZE];

	sysroot_read(root, text, sizeof(text), "proc/vmstat");
	counts[PAGES_HINT_FAULTED] = count_after(text, "\nnuma_hint_faults ");
	counts[PAGES_MIGRATED] = count_after(text, "\nnuma_pages_migrated ");
}

void balancing_read_node(int64_t counts[PAGE_EVENTS], const struct sysroot *root, int node)
{
	char text[TEXT_SIZE];

	sysroot_read(root, text, sizeof(text), "sys/devices/system/node/node%d/numastat", node);
	counts[PAGES_MISSED] = count_after(text, "\nnuma_miss ");
	counts[PAGES_FOREIGN] = count_after(text, "\nnuma_foreign ");
	sysroot_read(root, text, sizeof(text), "sys/devices/system/node/node%d/vmstat", node);
	counts[PAGES_PROMOTED] = count_after(text, "\npgpromote_success ");
}
