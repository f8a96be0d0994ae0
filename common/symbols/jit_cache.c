#include "jit_cache.h"

#include "base/clock.h"
#include "host/task.h"
#include "safe_open.h"
#include "symbols/symbols.h"
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

/* How often we look for a file that is new, or that has taken the place of ours. */
#define SEARCH_PERIOD_NS (250 * NS_PER_MS)
/* Likewise for a jitdump, which takes a reading of the process's mappings. */
#define DUMP_SEARCH_PERIOD_NS (2 * NS_PER_S)
/* For coarse timestamps and small steps of the clock. */
#define AGE_SLACK_NS (2 * NS_PER_S)

struct jit_process {
	struct jit_map map;
	uint64_t start_ns;
	dev_t device; /* of the file that the map is from */
	ino_t inode;
	uint64_t next_search_ns, next_dump_search_ns;
	bool has_file; /* at the last search */
	bool is_used;
};

/* As the process knows it: the last in NSpid. */
static pid_t innermost_pid(const struct sysroot *root, pid_t pid)
{
	char *ids = sysroot_field(root, "NSpid:", "proc/%d/status", pid);
	const char *last = ids ? strrchr(ids, '\t') : NULL;

	if (last)
		pid = (pid_t)strtol(last, NULL, 10);
	free(ids);
	return pid;
}

/* Nobody removes these files, so an earlier process with this PID may have left one. */
static bool predates(const struct stat *file, uint64_t start_ns)
{
	uint64_t age_ns = excess(clock_ns(CLOCK_BOOTTIME), start_ns) + AGE_SLACK_NS;

	return file->st_mtim.tv_sec < (time_t)(excess(clock_ns(CLOCK_REALTIME), age_ns) / NS_PER_S);
}

/* Anyone can write to /tmp, and a hard link could lend another file's owner. */
static bool belongs_to(const struct sysroot *root, pid_t pid, const struct stat *file)
{
	struct task_status status;

	return file->st_nlink == 1 && !task_read_status(root, task_live_id(root, pid), &status) &&
	       (file->st_uid == status.uid || !file->st_uid);
}

static int open_map(const struct sysroot *root, pid_t pid, uint64_t start_ns, struct stat *status)
{
	int directory = handle_of_process(root, pid, "root"), fd;
	char path[64];

	if (directory < 0)
		return directory;
	snprintf(path, sizeof(path), JIT_MAP_FORMAT, innermost_pid(root, pid));
	fd = open_in_root(root, directory, path, LINK_REFUSE);
	close(directory);
	if (fd < 0 ||
	    (!fstat(fd, status) && belongs_to(root, pid, status) && !predates(status, start_ns)))
		return fd;
	close(fd);
	return -EPERM;
}

struct dump_search {
	const struct sysroot *root;
	pid_t pid;
	int fd;
};

static int open_if_dump(const struct maps_entry *entry, void *context)
{
	struct dump_search *search = context;

	if (mapping_is_jit_dump(entry))
		search->fd = mapped_file_open(search->root, search->pid, entry);
	return search->fd < 0 ? 0 : -ECANCELED;
}

static int open_dump(const struct sysroot *root, struct jit_process *process, pid_t pid,
		     struct stat *status)
{
	struct dump_search search = { root, pid, -ENOENT };

	if (monotonic_ns() < process->next_dump_search_ns)
		return -EAGAIN;
	process->next_dump_search_ns = monotonic_ns() + DUMP_SEARCH_PERIOD_NS;
	maps_walk(root, pid, open_if_dump, &search);
	if (search.fd < 0 || !fstat(search.fd, status))
		return search.fd;
	close(search.fd);
	return -ENOENT;
}

bool mapping_is_jit_dump(const struct maps_entry *mapping)
{
	return mapping->is_executable && !fnmatch("jit-[0-9]*.dump", basename(mapping->name), 0);
}

static void forget_file(struct jit_cache *cache, struct jit_process *process)
{
	cache->bytes -= process->map.bytes;
	jit_map_clear(&process->map);
	held_files_drop(cache->held, process);
	process->has_file = false;
}

/* If the process or its file has gone, what we have stays. */
static void search(struct jit_cache *cache, struct jit_process *process, pid_t pid)
{
	struct stat status = { 0 };
	struct task_stat task;
	int fd;

	process->next_search_ns = monotonic_ns() + SEARCH_PERIOD_NS;
	process->has_file = false;
	if (task_read_stat(cache->root, pid, pid, &task))
		return;
	if (task.start_ns != process->start_ns)
		forget_file(cache, process);
	process->start_ns = task.start_ns;
	fd = open_map(cache->root, pid, task.start_ns, &status);
	if (fd < 0)
		fd = open_dump(cache->root, process, pid, &status);
	if (fd < 0)
		return;
	if (status.st_dev != process->device || status.st_ino != process->inode)
		forget_file(cache, process);
	process->device = status.st_dev;
	process->inode = status.st_ino;
	process->has_file = true;
	held_files_put(cache->held, process, fd, pid, true);
}

static struct jit_process *find_process(struct jit_cache *cache, pid_t pid)
{
	struct jit_process *process = idmap_get(&cache->processes, (uint64_t)pid);

	if (!process && cache->processes.count < MAX_JIT_MAPS)
		process = idmap_put_new(&cache->processes, (uint64_t)pid, sizeof(*process));
	if (!process)
		return NULL;
	process->is_used = true;
	if (monotonic_ns() >= process->next_search_ns ||
	    (process->has_file && held_files_get(cache->held, process) < 0))
		search(cache, process, pid);
	return process;
}

void jit_cache_retain(struct jit_cache *cache, pid_t pid)
{
	find_process(cache, pid);
}

static void update_map(struct jit_cache *cache, struct jit_process *process)
{
	size_t others = cache->bytes - process->map.bytes;
	int fd = held_files_get(cache->held, process);

	if (fd < 0)
		return;
	jit_map_update(&process->map, fd,
		       MIN(MAX_JIT_MAP_BYTES, excess(MAX_JIT_MAPS_BYTES, others)));
	cache->bytes = others + process->map.bytes;
}

const struct jit_entry *jit_cache_find(struct jit_cache *cache, pid_t pid, uint64_t address)
{
	struct jit_process *process = find_process(cache, pid);

	if (!process)
		return NULL;
	update_map(cache, process);
	return jit_map_find(&process->map, address);
}

void jit_cache_let_go(struct jit_cache *cache)
{
	struct jit_process *process;

	idmap_for_each(process, &cache->processes) {
		if (!held_files_find_orphan(cache->held, process))
			continue;
		update_map(cache, process);
		held_files_drop(cache->held, process);
	}
}

static bool release_process(void *value, void *context)
{
	struct jit_process *process = value;

	if (process->is_used) {
		process->is_used = false;
		process->next_search_ns = 0;
		return false;
	}
	forget_file(context, process);
	free(process);
	return true;
}

void jit_cache_trim(struct jit_cache *cache)
{
	idmap_sweep(&cache->processes, release_process, cache);
}

void jit_cache_free(struct jit_cache *cache)
{
	struct jit_process *process;

	idmap_for_each(process, &cache->processes)
		forget_file(cache, process);
	idmap_free_all(&cache->processes);
}
