#include "fixture.h"

#include "live/probe/machine.h"
#include <ftw.h>
#include <limits.h>
#include <string.h>

int fixture_set_up(void **state)
{
	struct fixture *fixture = malloc(sizeof(*fixture));
	struct error err;

	*state = fixture;
	if (!fixture)
		return -1;
	*fixture = (struct fixture){ .directory = "/tmp/numatop-fixture-XXXXXX" };
	return mkdtemp(fixture->directory) ? sysroot_open(&fixture->root, fixture->directory, &err)
					   : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	return remove(path);
}

void fixture_link(const struct fixture *fixture, const char *path, const char *target)
{
	fixture_write(fixture, path, "for its directories");
	fixture_remove(fixture, path);
	assert_int_equal(symlinkat(target, fixture->root.fd, path), 0);
}

void fixture_remove(const struct fixture *fixture, const char *path)
{
	char full[PATH_MAX];

	snprintf(full, sizeof(full), "%s/%s", fixture->directory, path);
	assert_int_equal(nftw(full, remove_entry, 16, FTW_DEPTH | FTW_PHYS), 0);
}

int fixture_tear_down(void **state)
{
	struct fixture *fixture = *state;

	sysroot_close(&fixture->root);
	fixture_remove(fixture, "");
	free(fixture);
	return 0;
}

void fixture_write(const struct fixture *fixture, const char *path, const char *format, ...)
{
	char full[PATH_MAX];
	va_list args;
	FILE *file;

	snprintf(full, sizeof(full), "%s/%s", fixture->directory, path);
	for (char *slash = full; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(full, 0700);
		*slash = '/';
	}
	file = fopen(full, "w");
	assert_non_null(file);
	va_start(args, format);
	vfprintf(file, format, args);
	va_end(args);
	assert_int_equal(fclose(file), 0);
}

void fixture_task(const struct fixture *fixture, struct fake_task task)
{
	char path[64];

	snprintf(path, sizeof(path), "proc/%d/task/%d/stat", task.pid, task.tid ?: task.pid);
	fixture_write(fixture, path,
		      "%d (%s) %c 1 1 1 0 -1 4194304 0 0 0 0 %d 0 0 0 20 0 %d 0 %d "
		      "0 0 18446744073709551615 0 0 0 0 0 0 0 0 0 0 0 0 17 %d 0 0 0 0 0\n",
		      task.tid ?: task.pid, task.name, task.has_exited ? 'Z' : 'S', task.cpu_ticks,
		      task.threads ?: 1, task.start_ticks, task.cpu);
}

void fixture_probe(const struct fixture *fixture, struct machine *machine, const char *cpuinfo,
		   const char *online)
{
	struct error err;

	fixture_write(fixture, "proc/cpuinfo", "processor\t: 0\n%s", cpuinfo);
	fixture_write(fixture, "sys/devices/system/cpu/online", "%s\n", online);
	assert_int_equal(machine_probe(machine, fixture->directory, &err), 0);
}

void expect_within(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("no %s in %s", part, text);
}
