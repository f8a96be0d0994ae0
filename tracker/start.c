/* Finds the real allocator and numatop's ring, at the first call that comes. */
#include "tracker.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* dlsym() may ask for memory, and does without. */
static void *no_malloc(size_t bytes)
{
	(void)bytes;
	return NULL;
}

static void *no_calloc(size_t count, size_t bytes)
{
	return no_malloc(count * bytes);
}

static void no_free(void *block)
{
	(void)block;
}

struct next next = { no_malloc, no_calloc, .free = no_free };
struct tracker_ring *ring;
struct tracker_table *table;
__thread struct tracked_thread self;

static pid_t own_pid;

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void *map(size_t bytes, int flags, int fd)
{
	void *memory = (void *)syscall(SYS_mmap, NULL, bytes, PROT_READ | PROT_WRITE, flags, fd, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

/* Without huge pages, it also cannot merge with a mapping of the program's. */
void *reserve(size_t bytes)
{
	int failure = errno;
	void *memory = map(bytes, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);

	if (memory)
		madvise(memory, bytes, MADV_NOHUGEPAGE);
	errno = failure;
	return memory;
}

#define FIND(name) (next.name = (typeof(next.name))dlsym(RTLD_NEXT, #name))

static void find_next(void)
{
	FIND(mmap);
	FIND(munmap);
	FIND(mremap);
	FIND(sbrk);
	FIND(brk);
	FIND(free);
	FIND(realloc);
	FIND(memalign);
	FIND(aligned_alloc);
	FIND(valloc);
	FIND(posix_memalign);
	FIND(calloc);
	FIND(malloc);
	operators_start();
}

/* The number may be another file's by now. */
static struct tracker_ring *map_if_ring(int fd, unsigned long inode)
{
	struct stat file;

	if (fstat(fd, &file) || file.st_ino != inode || file.st_size != sizeof(*ring) ||
	    fcntl(fd, F_GET_SEALS) <= 0)
		return NULL;
	return map(sizeof(*ring), MAP_SHARED, fd);
}

static struct tracker_ring *find_ring(void)
{
	char *text = getenv(TRACKER_VARIABLE), path[64];
	struct tracker_ring *found;
	unsigned long inode;
	struct stat file;
	int fd;

	if (!text)
		return NULL;
	fd = (int)strtol(text, &text, 10);
	inode = strtoul(text, &text, 10);
	found = map_if_ring(fd, inode);
	if (found)
		return found;
	/* A parent has closed it, as Python's subprocess does. */
	snprintf(path, sizeof(path), "/proc/%ld/fd/%d", strtol(text, NULL, 10), fd);
	fd = stat(path, &file) || file.st_ino != inode
		     ? -1
		     : open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	found = map_if_ring(fd, inode);
	if (fd >= 0)
		close(fd);
	return found;
}

/* Elsewhere, its PID would be taken for another process's. */
static bool shares_pids_with(const struct tracker_ring *found)
{
	struct stat pids;

	return stat("/proc/self/ns/pid", &pids) || pids.st_ino == found->pid_namespace;
}

static void announce_fork(void)
{
	pid_t parent = own_pid;
	int failure = errno;

	own_pid = getpid();
	if (ring && getppid() && own_pid != 1)
		announce(ALLOCATION_START, (uintptr_t)table, (size_t)parent, 0);
	else
		ring = NULL;
	errno = failure;
}

static void attach(void)
{
	struct tracker_ring *found = find_ring();

	if (!found || found->version != TRACKER_VERSION || !shares_pids_with(found))
		return;
	table = reserve(sizeof(*table));
	if (!table || !sites_start())
		return;
	marks_start();
	own_pid = getpid();
	pthread_atfork(NULL, NULL, announce_fork);
	ring = found;
	announce(ALLOCATION_START, (uintptr_t)table, 0, 0);
}

/* Making a second thread takes memory, so the first calls all come from one. */
bool start_and_enter(void)
{
	static bool has_next, has_tried;
	int failure = errno;

	if (self.is_inside)
		return false;
	self.is_inside = true;
	if (!has_next) {
		has_next = true;
		find_next();
	}
	/* The dynamic loader allocates before there is an environment. */
	if (!has_tried && environ) {
		has_tried = true;
		attach();
	}
	errno = failure;
	self.is_inside = ring;
	self.skips = ring || !has_tried ? 0 : INT32_MAX;
	return ring;
}

__attribute__((constructor)) static void start(void)
{
	if (start_and_enter())
		leave();
}
