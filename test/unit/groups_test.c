/* How processes are put in groups, and what those are called. */
#include "support/fixture.h"

#include "base/util.h"
#include "frame/cgroup_name.h"
#include "model/groups.h"

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define UID "0f3c2a1e-5b6d-4e7f-8a9b-0c1d2e3f4a5b"

static void cgroups_are_named_as_people_know_them(void **state)
{
	static const char *const cases[][3] = {
		{ "/system.slice/db.service/workers\n", "systemd", "db.service" },
		{ "/docker/" ID "\n", "docker", "0123456789ab" },
		{ "/machine.slice/libpod-" ID ".scope/container\n", "podman", "0123456789ab" },
		{ "/kubepods/besteffort/pod" UID "/" ID "\n", "pod", UID },
		{ "/../../pod" UID "/" ID "\n", "pod", UID },
		{ "/machine/qemu-7-mail.libvirt-qemu/emulator\n", "vm", "mail" },
		{ "/qemu.slice/101.scope\n", "vm", "101" },
		{ "/\n/system.slice/containerd.service\n/docker/" ID "\n", "docker",
		  "0123456789ab" },
		{ "/system.slice/slurmstepd.scope/job_101/step_0/user/task_0\n", "slurm",
		  "job_101" },
		{ "/system.slice/n01_slurmstepd.scope/job_103/step_batch\n", "slurm", "job_103" },
		{ "/system.slice/slurmstepd.scope/system\n", "systemd", "slurmstepd.scope" },
		{ "/system.slice/slurmd.service\n/slurm_n01/uid_1000/job_7/step_0\n", "slurm",
		  "job_7" },
		{ "/lxc/102/ns/system.slice/docker-" ID ".scope\n", "lxc", "102" },
		{ "/lxc.payload.web/system.slice/nginx.service\n", "lxc", "web" },
		{ "/lxc.monitor.web\n", "cgroup", "/lxc.monitor.web" },
		{ "/system.slice/containerd.service/system.slice:nerdctl:" ID "\n", "container",
		  "0123456789ab" },
		{ "/system.slice:docker:" ID "\n", "docker", "0123456789ab" },
		{ "/batch/night\n", "cgroup", "/batch/night" },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct cgroup_name name = cgroup_name_of(cases[i][0]);

		assert_string_equal(name.kind, cases[i][1]);
		assert_string_equal(name.name, cases[i][2]);
	}
}

static void a_pod_in_containerds_colon_style_has_both_ids(void **state)
{
	struct cgroup_name name = cgroup_name_of(
		"/system.slice/containerd.service/kubepods-burstable-"
		"pod0f3c2a1e_5b6d_4e7f_8a9b_0c1d2e3f4a5b.slice:cri-containerd:" ID "\n");

	(void)state;
	assert_string_equal(name.kind, "pod");
	assert_string_equal(name.pod_uid, UID);
	assert_string_equal(name.container_id, ID);
}

static void neighbouring_trees_and_users_stay_apart(void **state)
{
	struct frame_process even = { .tree = 100, .uid = 1000 },
			     odd = { .tree = 101, .uid = 1001 };

	(void)state;
	assert_int_not_equal(task_group_of(&even, GROUP_BY_TREE).key,
			     task_group_of(&odd, GROUP_BY_TREE).key);
	assert_int_not_equal(task_group_of(&even, GROUP_BY_USER).key,
			     task_group_of(&odd, GROUP_BY_USER).key);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cgroups_are_named_as_people_know_them),
		cmocka_unit_test(a_pod_in_containerds_colon_style_has_both_ids),
		cmocka_unit_test(neighbouring_trees_and_users_stay_apart),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
