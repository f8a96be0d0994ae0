/*
 * made_up_recording SCENE: writes a recording of a machine that neither the host nor the lab can
 * be. Each begins at 2030-01-31T01:45:00Z, and has intervals of 5 s.
 */
#include "../unit/support/advice_scene.h"
#include "base/util.h"
#include "recording/recording.h"
#include <err.h>

#define START_UNIX_NS (1896054300 * NS_PER_S)
#define ALL_COUNTERS (COUNTER_BIT(COUNTERS) - 1)
#define INTERVALS_A_MINUTE 12

struct traffic_of {
	size_t process;
	int from, to;
	uint64_t samples;
	bool is_hitm;
};

static uint32_t add_code(struct profile *profile, uint32_t process, const char *name)
{
	uint32_t area = profile_add_area(profile, &(struct profile_area){ { 0x400000, 1, process },
									  0x500000,
									  .name = "/opt/solver" });
	uint32_t location = profile_add_location(profile, 0x401000, area, NO_ENTRY);

	text_replace(&profile->locations.items[location].name, name);
	profile->locations.items[location].was_looked_up = true;
	return location;
}

static void add_samples(struct frame *frame, struct traffic_of traffic, const char *function)
{
	struct task_key key = frame->processes.items[traffic.process].key;
	uint32_t process = profile_add_process(frame->profile, key);
	bool is_remote = traffic.from != traffic.to || traffic.is_hitm;
	enum memory_level level = is_remote ? LEVEL_REMOTE_DRAM : LEVEL_LOCAL_DRAM;
	double weight = (double)traffic.samples;

	profile_add_entry(
		frame->profile,
		(struct hist_entry){
			{ process, key.id, NO_ENTRY, add_code(frame->profile, process, function),
			  NO_ENTRY, (int16_t)traffic.from, (int16_t)traffic.to,
			  frame->profile->is_estimated ? SAMPLED_STALL : SAMPLED_LOAD,
			  traffic.is_hitm ? LEVEL_REMOTE_CACHE : level,
			  is_remote ? LOCALITY_REMOTE : LOCALITY_LOCAL, traffic.is_hitm },
			{ traffic.samples, .weight = weight, .squared_weights = weight } });
}

static void add_profile(struct frame *frame, const char *sampler)
{
	frame->profile = profile_new(1024);
	frame->profile->has_lines = true;
	frame->profile->is_estimated = !strcmp(sampler, "timer");
	snprintf(frame->profile->sampler, sizeof(frame->profile->sampler), "%s", sampler);
}

static char *long_name(void)
{
	char *type = estrdup("double");

	for (int i = 0; i < 5; i++) {
		char *inner = type;

		type = i < 4 ? easprintf("std::vector<%s, std::allocator<%s> >", inner, inner)
			     : easprintf("mesh::Solver<%s>::relax(int, bool)", inner);
		free(inner);
	}
	return type;
}

/*
 * Eight nodes, of which the last has no CPUs. Seven solvers are 10% remote. `backup` makes far
 * fewer accesses, but from 02:13 to 02:30 they are 90% remote. `ping` only gets lines from another
 * cache.
 */
static struct frame *hour(int interval)
{
	bool is_incident =
		interval >= 28 * INTERVALS_A_MINUTE && interval < 45 * INTERVALS_A_MINUTE;
	struct scene_task tasks[10] = {
		[7] = { 200, 0, "backup", 2, 2500, is_incident ? 9000 : 0, 1000, 1000, 1000 },
		[8] = { 300, 0, "ping", 3, 200, 0, 0, 1000, 1000 },
	};
	static char *name;
	struct frame *frame;

	for (int i = 0; i < 7; i++)
		tasks[i] = (struct scene_task){ 100 + i,
						0,
						i ? "solver" : "culprit",
						i,
						i ? 5000 : 1000,
						i ? 10000 : 50000,
						i ? 90000 : 450000,
						1000,
						1000 };
	frame = scene_placed(tasks, 0, 8);
	scene_without_cpus(frame, 7);
	add_profile(frame, "IBS");
	name = name ?: long_name();
	for (int i = 0; i < 7; i++) {
		placement_at(frame, (size_t)i)->residency.items[0].node = i;
		add_samples(frame, (struct traffic_of){ (size_t)i, i, i, 90 }, name);
		add_samples(frame, (struct traffic_of){ (size_t)i, i, (i + 3) % 8, 10 }, name);
	}
	placement_at(frame, 7)->residency.items[0].node = is_incident ? 5 : 2;
	add_samples(frame, (struct traffic_of){ 7, 2, 5, is_incident ? 270 : 1 }, "copy");
	add_samples(frame, (struct traffic_of){ 7, 2, 2, 30 }, "copy");
	add_samples(frame, (struct traffic_of){ 8, 3, 3, 30, true }, "wait");
	array_append(&frame->devices, (struct device){ "0000:41:00.0", "eth0", DEVICE_NETWORK, 4 });
	frame->has_devices = true;
	return frame;
}

/* Two threads write different words of one line, on a machine with one node. */
static struct frame *sharing(int interval)
{
	static const struct scene_task tasks[] = { { 5, 0, "counter", 0, 5000, 0, 1000, 1, 1 },
						   { 5, 6, "counter", 0, 5000, 0, 1000, 1, 1 },
						   { 0 } };
	struct frame *frame = scene_placed(tasks, 0, 1);

	(void)interval;
	add_profile(frame, "IBS");
	add_samples(frame, (struct traffic_of){ 0, 0, 0, 100 }, "count");
	for (int i = 0; i < 2; i++)
		profile_add_line_access(frame->profile,
					&(struct line_access){ { 1, 0x600000 + 8 * (uint64_t)i, 0,
								 5 + i, 0, NO_ENTRY },
							       NO_ENTRY,
							       .loads = 100,
							       .stores = 100,
							       .hitm = 100 });
	return frame;
}

/*
 * Three processes of one service, `java`, and three idle kernel threads. The samples come only
 * with the second interval. In the third, java runs on both nodes, and its placement is 40 s old.
 */
static struct frame *server(int interval, unsigned int missing_counters)
{
	const struct scene_task tasks[] = {
		{ 2, 0, "kthreadd" },
		{ 3, 0, "rcu_gp" },
		{ 4, 0, "ksoftirqd/0", 0, 1 },
		{ 100, 0, "postgres" },
		{ 101, 0, "postgres", 0, 2500, 750000, 250000, 1000, 2000 },
		{ 102, 0, "postgres", 0, 1000, 300000, 100000, 1000, 2000 },
		{ 200, 0, "java", 1, 5000, 10000, 990000, 1000, 2000 },
		{ 200, 201, "java", interval < 2, 2500, 5000, 495000, 1000, 2000 },
		{ 0 },
	};
	struct frame *frame = scene_placed(tasks, 1, 2);

	frame->task_counters = frame->node_counters = ALL_COUNTERS & ~missing_counters;
	for (size_t i = 0; i < 3; i++) {
		frame->processes.items[i].is_kernel = true;
		frame->processes.items[3 + i].cgroups =
			estrdup("/system.slice/postgresql.service\n");
		scene_add_segment(frame, 3 + i, 1, GIB - 100 * MIB);
	}
	if (!interval)
		return frame;
	add_profile(frame, missing_counters ? "timer" : "IBS");
	for (size_t i = 4; i < 6; i++) {
		add_samples(frame, (struct traffic_of){ i, 0, 1, 300 }, "scan");
		add_samples(frame, (struct traffic_of){ i, 0, 0, 100 }, "scan");
	}
	add_samples(frame, (struct traffic_of){ 6, 1, 1, 400 }, "run");
	return frame;
}

static struct frame *counted(int interval)
{
	return server(interval, 0);
}

static struct frame *estimated(int interval)
{
	return server(interval, ALL_COUNTERS);
}

static void write_scene(struct frame *(*make)(int interval), int intervals)
{
	struct recording_writer writer = { 0 };
	struct error error;

	for (int i = 0; i < intervals; i++) {
		struct frame *frame = make(i);

		frame->end_ns = (uint64_t)(i + 100) * SCENE_INTERVAL_NS;
		frame->end_unix_ns = START_UNIX_NS + (uint64_t)(i + 1) * SCENE_INTERVAL_NS;
		snprintf(frame->host, sizeof(frame->host), "db-17");
		snprintf(frame->kernel, sizeof(frame->kernel), "6.12.0<b>");
		array_for_each(process, &frame->processes) {
			bool is_old = i == 2 && !strcmp(process->name.text, "java");

			process->placement->read_ns = frame->end_ns - 40 * NS_PER_S * is_old;
			process->placement->binding_ns = frame->end_ns;
		}
		if (recording_pack(&writer, frame, &error))
			errx(1, "%s", error.text);
		recording_write(&writer, stdout);
		frame_free(frame);
	}
	recording_write_end(&writer, stdout);
	recording_writer_free(&writer);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		struct frame *(*make)(int interval);
		int intervals;
	} scenes[] = { { "hour", hour, 60 * INTERVALS_A_MINUTE },
		       { "sharing", sharing, 2 },
		       { "counted", counted, 3 },
		       { "estimated", estimated, 3 } };

	for (size_t i = 0; argc == 2 && i < COUNT_OF(scenes); i++) {
		if (strcmp(argv[1], scenes[i].name) != 0)
			continue;
		write_scene(scenes[i].make, scenes[i].intervals);
		return fflush(stdout) != 0;
	}
	errx(2, "usage: made_up_recording hour|sharing|counted|estimated");
}
