/* The processes of a service are judged, and moved, as one. */
#include "support/fixture.h"

#include "frame/trim.h"
#include "support/advice_scene.h"
#include <string.h>

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define UID "0f3c2a1e-5b6d-4e7f-8a9b-0c1d2e3f4a5b"
#define UNIT "/system.slice/db.service\n"

/* An idle parent, and children of which none is busy enough by itself. */
static const struct scene_task database[] = { { 5, 0, "db" },
					      { 6, 0, "db", 0, 200, 900, 100 },
					      { 7, 0, "db", 0, 240, 900, 100 },
					      { 8, 0, "db", 0, 100, 900, 100 },
					      { 0 } };

static struct frame *in_cgroup(const struct scene_task *tasks, const char *cgroups)
{
	struct frame *frame = scene_placed(tasks, 1, 2);

	array_for_each(process, &frame->processes)
		process->cgroups = strdup(cgroups);
	return frame;
}

static void one_finding_covers_all_that_live(void **state)
{
	struct frame *frame = in_cgroup(database, UNIT);
	struct findings findings;

	(void)state;
	frame->processes.items[3].has_exited = true;
	findings = scene_findings(frame);
	assert_int_equal(findings.count, 1);
	assert_int_equal(findings.items[0].subject.task.id, 7);
	assert_int_equal(findings.items[0].subject.pids.count, 3);
	assert_string_equal(findings.items[0].subject.group, "db.service");
	expect_command(findings.items, "for p in 5 6 7; do taskset -acp 2-3 $p; done");
	findings_free(&findings);
}

static void outside_a_service_only_forks_belong_together(void **state)
{
	static const char *const cgroups[] = { "/\n", "/user.slice/session-2.scope\n",
					       "/system.slice/ssh.service\n" };

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cgroups); i++) {
		struct frame *frame = in_cgroup(database, cgroups[i]);

		expect_finding(in_cgroup(database, cgroups[i]), NULL, "", "");
		frame->processes.items[2].family = frame->processes.items[3].family = 6;
		expect_finding(frame, "remote_memory",
			       "for p in 6 7 8; do taskset -acp 2-3 $p; done", "db (3 processes)");
	}
}

static void the_setting_is_in_the_owners_terms(void **state)
{
	static const char *const cases[][2] = {
		{ UNIT, "`systemctl edit db.service` and add these lines under [Service]: "
			"`CPUAffinity=` `CPUAffinity=2-3`" },
		{ "/user.slice/user@1000.service/app.slice/a\\x2db.service\n",
		  "`systemctl --user edit 'a\\x2db.service'`" },
		{ "/docker/" ID "\n", "`docker update --cpuset-cpus=2-3 0123456789ab`" },
		{ "/machine.slice/libpod-" ID ".scope\n",
		  "`podman update --cpuset-cpus=2-3 0123456789ab`" },
		{ "/kubepods/pod" UID "/" ID "\n", "topologyManagerPolicy: single-numa-node" },
		{ "/machine/qemu-7-mail.libvirt-qemu\n",
		  "`virsh numatune mail --mode preferred --nodeset 1 --config`" },
		{ "/qemu.slice/101.scope\n", "`qm set 101 --affinity 2-3`" },
		{ "/lxc/102/ns\n", "container 102, set lxc.cgroup2.cpuset.cpus to 2-3" },
		{ "/system.slice/slurmstepd.scope/job_7/step_0\n",
		  "`srun --cpu-bind=ldoms --mem-bind=local`" },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct findings findings = scene_findings(in_cgroup(database, cases[i][0]));

		expect_within(findings.items[0].setting, cases[i][1]);
		findings_free(&findings);
	}
}

/* Node 1 has no idle CPU, and node 0 room for 1.35 GiB. */
static struct frame *sharing_a_gib(void)
{
	struct frame *frame = in_cgroup(database, UNIT);

	frame->nodes.items[1].total.cpu_ns = 2 * frame->nodes.items[1].capacity_ns;
	frame->nodes.items[0].node.memory[MEMORY_FREE] = 3 * GIB / 2;
	for (size_t i = 0; i < frame->processes.count; i++)
		scene_add_segment(frame, i, 1, GIB)->other_users = 3;
	return frame;
}

static void shared_buffers_count_once(void **state)
{
	static const char command[] =
		"for p in 5 6 7 8; do taskset -acp 0-1 $p && migratepages $p all 0; done";
	struct frame *frame = sharing_a_gib();

	(void)state;
	expect_finding(sharing_a_gib(), "remote_memory", command, "has room");
	/* Of one whose pages were not read, all private memory may have to move. */
	placement_at(frame, 0)->failure = RESIDENCY_NOT_READ;
	placement_at(frame, 0)->footprint =
		(struct footprint){ .anonymous = GIB / 4, .shared = GIB };
	expect_finding(frame, "remote_memory", command, "has room");
	frame = sharing_a_gib();
	placement_at(frame, 0)->failure = RESIDENCY_NOT_READ;
	placement_at(frame, 0)->footprint =
		(struct footprint){ .anonymous = GIB / 2, .shared = GIB };
	expect_finding(frame, "remote_memory", "", "no room");
}

static void what_others_map_is_not_taken_from_them(void **state)
{
	struct frame *frame = scene_placed(far_task, 1, 2);

	(void)state;
	frame->nodes.items[1].total.cpu_ns = frame->nodes.items[1].capacity_ns;
	scene_add_segment(frame, 0, 1, GIB)->other_users = SOME_USERS;
	expect_finding(frame, "remote_memory", "", "other processes map much of it too");
	/* Another service of the same size maps it too. */
	frame = sharing_a_gib();
	placement_at(frame, 0)->residency.segments.items[0].other_users = 7;
	expect_finding(frame, "remote_memory", "", "other processes map much of it too");
}

static void a_part_of_a_service_moves_nothing_of_the_rest(void **state)
{
	static const bool kept[] = { false, true, true, false };
	struct frame *frame = sharing_a_gib();
	struct findings findings;

	(void)state;
	frame_trim(frame, kept, NULL);
	expect_finding(frame, "remote_memory", "", "other processes map much of it too");
	frame = in_cgroup(database, UNIT);
	frame_trim(frame, kept, NULL);
	findings = scene_findings(frame);
	expect_command(findings.items, "for p in 6 7; do taskset -acp 2-3 $p; done");
	assert_string_equal(findings.items[0].setting, "");
	findings_free(&findings);
}

/* Pooled, they would look like one program whose memory was first touched on node 1. */
static void only_the_misplaced_member_is_moved(void **state)
{
	static const struct scene_task ranks[] = { { 5, 0, "rank", 0, 5000, 1000, 0 },
						   { 6, 0, "rank", 1, 5000, 0, 1000 },
						   { 0 } };

	(void)state;
	for (int are_bound = 0; are_bound < 2; are_bound++) {
		struct frame *frame = in_cgroup(ranks, UNIT);
		struct findings findings;

		for (size_t i = 0; are_bound && i < 2; i++)
			text_replace(&placement_at(frame, i)->affinity.cpus, i ? "2-3" : "0-1");
		findings = scene_findings(frame);
		assert_int_equal(findings.count, 1);
		expect_command(findings.items, "taskset -acp 2-3 5");
		assert_string_equal(findings.items[0].setting, "");
		findings_free(&findings);
	}
}

static void hundreds_of_processes_are_found_by_the_command(void **state)
{
	struct scene_task tasks[301] = { { 0 } };
	struct frame *frame;

	(void)state;
	for (int i = 0; i < 300; i++)
		tasks[i] = (struct scene_task){ 1000 + i, 0, "db", 0, 10, 900, 100 };
	expect_finding(in_cgroup(tasks, UNIT), "remote_memory",
		       "for p in $(find /sys/fs/cgroup/system.slice/db.service -name cgroup.procs "
		       "-exec cat {} +); do taskset -acp 2-3 $p; done",
		       "");
	frame = in_cgroup(tasks, "/\n");
	array_for_each(process, &frame->processes)
		process->family = 1000;
	expect_finding(frame, "remote_memory",
		       "for p in 1000 $(pgrep -P 1000); do taskset -acp 2-3 $p; done", "");
	frame = in_cgroup(tasks, UNIT);
	frame->is_narrowed = true;
	expect_finding(frame, "remote_memory", "", "too long to give");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_finding_covers_all_that_live),
		cmocka_unit_test(outside_a_service_only_forks_belong_together),
		cmocka_unit_test(the_setting_is_in_the_owners_terms),
		cmocka_unit_test(shared_buffers_count_once),
		cmocka_unit_test(a_part_of_a_service_moves_nothing_of_the_rest),
		cmocka_unit_test(what_others_map_is_not_taken_from_them),
		cmocka_unit_test(only_the_misplaced_member_is_moved),
		cmocka_unit_test(hundreds_of_processes_are_found_by_the_command),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
