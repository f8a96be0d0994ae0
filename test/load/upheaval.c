/*
 * upheaval [CGROUP_DIRECTORY]: until it is killed, makes processes, threads, mappings and names
 * that come and go, and cgroups for them below that directory.
 */
#include <err.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	PAUSE_US = 20000,
	THREADS = 4,
	MAPPING_STEP = 64 << 10,
	ROUNDS_PER_CGROUP = 10,
};

static void *use_a_mapping(void *unused)
{
	size_t size = MAPPING_STEP * (1 + (size_t)gettid() % 8);
	char *map = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (map != MAP_FAILED) {
		memset(map, 1, size);
		munmap(map, size);
	}
	return unused;
}

static void join_cgroup(const char *cgroup)
{
	char path[PATH_MAX + sizeof("/cgroup.procs")];
	FILE *file;

	snprintf(path, sizeof(path), "%s/cgroup.procs", cgroup);
	file = fopen(path, "w");
	if (!file || fputs("0", file) < 0 || fclose(file))
		err(2, "cannot join %s", cgroup);
}

/* The last of each cgroup's lives long enough to be seen there. */
static void live_briefly(long round, const char *cgroup)
{
	pthread_t threads[THREADS];
	char name[32];

	if (*cgroup)
		join_cgroup(cgroup);
	snprintf(name, sizeof(name), "brief%ld", round);
	prctl(PR_SET_NAME, name);
	for (int i = 0; i < THREADS; i++)
		if (pthread_create(&threads[i], NULL, use_a_mapping, NULL))
			errx(2, "cannot start a thread");
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	if (round % 2)
		execlp("sleep", "sleep",
		       round % ROUNDS_PER_CGROUP == ROUNDS_PER_CGROUP - 1 ? "0.15" : "0", NULL);
	_exit(0);
}

int main(int argc, char **argv)
{
	char cgroup[PATH_MAX] = "";

	for (long round = 0;; round++) {
		int status = 0;
		pid_t child;

		if (argc > 1 && round % ROUNDS_PER_CGROUP == 0) {
			rmdir(cgroup);
			snprintf(cgroup, sizeof(cgroup), "%s/%ld.scope", argv[1], round);
			mkdir(cgroup, 0755);
		}
		if (!(child = fork()))
			live_briefly(round, cgroup);
		use_a_mapping(NULL);
		if (child < 0 || waitpid(child, &status, 0) < 0 || status)
			errx(2, "a child failed");
		usleep(PAUSE_US);
	}
}
