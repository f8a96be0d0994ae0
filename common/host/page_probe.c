/* What pagemap and kpageflags say of one page. */
#include "resident_mappings.h"

#include "host/maps.h"
#include <linux/kernel-page-flags.h>
#include <unistd.h>

#define PAGEMAP_EXCLUSIVE (1ULL << 56)

bool page_probe_open(struct page_probe *probe, const struct sysroot *root, pid_t pid)
{
	*probe = (struct page_probe){ sysroot_descriptor(root, "proc/%d/pagemap", pid),
				      sysroot_descriptor(root, "proc/kpageflags") };
	return probe->pagemap_fd >= 0 && probe->flags_fd >= 0;
}

static bool read_word(int fd, uint64_t index, uint64_t *word)
{
	return pread(fd, word, sizeof(*word), (off_t)(index * sizeof(*word))) == sizeof(*word);
}

int page_probe_is_thp(const struct page_probe *probe, uint64_t address)
{
	uint64_t entry, flags;

	if (!read_word(probe->pagemap_fd, address / (uint64_t)getpagesize(), &entry))
		return -EIO;
	if (!(entry & PAGEMAP_PRESENT))
		return 0;
	if (!(entry & PAGEMAP_FRAME) || !read_word(probe->flags_fd, entry & PAGEMAP_FRAME, &flags))
		return -EACCES;
	return flags >> KPF_THP & 1;
}

bool page_probe_is_mapped_once(const struct page_probe *probe, uint64_t address)
{
	uint64_t entry;

	return read_word(probe->pagemap_fd, address / (uint64_t)getpagesize(), &entry) &&
	       entry & PAGEMAP_EXCLUSIVE;
}

void page_probe_close(struct page_probe *probe)
{
	if (probe->pagemap_fd >= 0)
		close(probe->pagemap_fd);
	if (probe->flags_fd >= 0)
		close(probe->flags_fd);
}
