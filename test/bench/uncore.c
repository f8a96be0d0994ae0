/* bench-uncore SYSROOT: what a refresh of that tree's uncore PMUs costs, from reading to rows. */
#include "base/clock.h"
#include "live/uncore/uncore_counters.h"
#include "model/model.h"
#include <err.h>
#include <string.h>
#include <sys/resource.h>

enum {
	CACHES = 24,
	REFRESHES = 5000
};

static long reads_so_far(const struct sysroot *host)
{
	char text[512];

	sysroot_read(host, text, sizeof(text), "proc/self/io");
	return strtol((strstr(text, "syscr:") ?: "syscr: 0") + strlen("syscr:"), NULL, 10);
}

static double user_ms(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return 1e3 * (double)usage.ru_utime.tv_sec + 1e-3 * (double)usage.ru_utime.tv_usec;
}

/* A cpumask can name only CPUs that are here, so the one cache's groups are read for all. */
static void add_caches(struct uncore_counters *uncore)
{
	size_t count = uncore->groups.count;

	for (size_t i = 0; i < count; i++)
		for (int cache = 1;
		     cache < CACHES &&
		     uncore->plan.items[uncore->groups.items[i].items[0]].key.kind == UNCORE_CACHE;
		     cache++) {
			struct uncore_group copy = uncore->groups.items[i];

			array_append(&uncore->groups, copy);
		}
}

int main(int argc, char **argv)
{
	struct machine machine;
	struct uncore_counters uncore = { &machine, .with_details = true };
	struct sysroot host;
	struct error error;
	double began_ms;
	long reads;

	if (argc != 2 || machine_probe(&machine, argv[1], &error) < 0 ||
	    sysroot_open(&host, NULL, &error) < 0)
		errx(1, "usage: bench-uncore SYSROOT");
	uncore_counters_open(&uncore);
	add_caches(&uncore);
	reads = reads_so_far(&host);
	began_ms = user_ms();
	for (int i = 0; i < REFRESHES; i++) {
		struct frame *frame = ecalloc(1, sizeof(*frame));

		uncore_counters_end_interval(&uncore, frame);
		if (frame->notes.count)
			errx(1, "a refresh failed");
		model_free(model_build(frame));
		frame_free(frame);
	}
	printf("%zu groups: %ld reads and %.3f ms of user time a refresh (target: under 2)\n",
	       uncore.groups.count, (reads_so_far(&host) - reads) / REFRESHES,
	       (user_ms() - began_ms) / REFRESHES);
	uncore_counters_close(&uncore);
	machine_close(&machine);
	return 0;
}
