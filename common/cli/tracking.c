#include "tracking.h"

#include "base/memory.h"
#include "base/sysroot.h"
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* So that the command's own descriptors get the numbers that they would have had. */
#define FIRST_RING_FD 200

/* Beside the program in the build tree, and in lib/numatop once it is installed. */
static int find_tracker(const struct sysroot *root, char path[PATH_MAX], struct error *err)
{
	static const char *const places[] = { ".", "../lib/numatop" };
	char program[PATH_MAX];
	const char *directory;
	int rc = sysroot_link(root, program, sizeof(program), "proc/self/exe");

	if (rc < 0)
		return error_errno(err, rc, "cannot find %s", TRACKER_FILE);
	directory = dirname(program);
	for (size_t i = 0; i < sizeof(places) / sizeof(*places); i++) {
		char *candidate = easprintf("%s/%s/%s", directory, places[i], TRACKER_FILE);
		bool is_there = realpath(candidate, path);

		free(candidate);
		if (is_there && strpbrk(path, " :$"))
			return error_set(err, -EINVAL,
					 "%s cannot be preloaded, because its path has a space, a "
					 "colon or a dollar sign",
					 path);
		if (is_there)
			return 0;
	}
	return error_set(err, -ENOENT, "%s is neither in %s nor in ../lib/numatop from there",
			 TRACKER_FILE, directory);
}

/* Sealed, because the command could otherwise shorten it under us. */
static int open_ring(struct tracking *tracking, const struct sysroot *root, struct error *err)
{
	int fd = memfd_create("numatop-tracker", MFD_CLOEXEC | MFD_ALLOW_SEALING), moved;
	struct stat ring, pids = { 0 };
	void *memory;

	if (fd >= 0 && (moved = fcntl(fd, F_DUPFD_CLOEXEC, FIRST_RING_FD)) >= 0) {
		close(fd);
		fd = moved;
	}
	if (fd < 0 || ftruncate(fd, sizeof(*tracking->ring)) ||
	    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) || fstat(fd, &ring) ||
	    (memory = mmap(NULL, sizeof(*tracking->ring), PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			   0)) == MAP_FAILED) {
		int rc = error_errno(err, -errno, "cannot make the ring for allocations");

		if (fd >= 0)
			close(fd);
		return rc;
	}
	sysroot_stat(root, &pids, "proc/self/ns/pid");
	*tracking = (struct tracking){
		memory, fd,
		.variable = easprintf("%d %llu %d", fd, (unsigned long long)ring.st_ino, getpid())
	};
	tracking->ring->version = TRACKER_VERSION;
	tracking->ring->pid_namespace = pids.st_ino;
	return 0;
}

int tracking_open(struct tracking *tracking, struct error *err)
{
	const char *others = getenv("LD_PRELOAD");
	char path[PATH_MAX];
	struct sysroot root;
	int rc = sysroot_open(&root, NULL, err);

	if (rc < 0)
		return rc;
	rc = find_tracker(&root, path, err) ?: open_ring(tracking, &root, err);
	sysroot_close(&root);
	/* First, so that an allocator which the user preloads comes after it. */
	if (!rc)
		tracking->preload = easprintf("%s%s%s", path, others ? ":" : "", others ?: "");
	return rc;
}

void tracking_enter(const struct tracking *tracking)
{
	const char *sanitizer = getenv("ASAN_OPTIONS");
	char *options;

	if (!tracking->ring)
		return;
	/* AddressSanitizer would refuse to start behind any other library. */
	options = easprintf("verify_asan_link_order=0:%s", sanitizer ?: "");
	setenv("ASAN_OPTIONS", options, true);
	free(options);
	fcntl(tracking->fd, F_SETFD, 0);
	setenv("LD_PRELOAD", tracking->preload, true);
	setenv(TRACKER_VARIABLE, tracking->variable, true);
}

void tracking_close(struct tracking *tracking)
{
	if (tracking->ring)
		close(tracking->fd);
	free(tracking->preload);
	free(tracking->variable);
	*tracking = (struct tracking){ 0 };
}
