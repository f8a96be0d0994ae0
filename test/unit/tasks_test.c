/* The table of tasks, from records and from /proc. */
#include "support/fixture.h"

#include "base/clock.h"
#include "base/util.h"
#include "live/counting/proc_scan.h"
#include "symbols/confined.h"
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static struct thread *apply(struct tasks *tasks, enum record_kind kind, int seconds, pid_t pid,
			    pid_t tid, pid_t parent)
{
	return tasks_apply(tasks, &(struct record){ .kind = kind,
						    .time_ns = (uint64_t)seconds * NS_PER_S,
						    .pid = pid,
						    .tid = tid,
						    .parent = { parent, parent } });
}

static struct thread *exec_as(struct tasks *tasks, int seconds, pid_t pid, const char *name)
{
	return tasks_apply(tasks, &(struct record){ .kind = RECORD_NAME,
						    .time_ns = (uint64_t)seconds * NS_PER_S,
						    .pid = pid,
						    .tid = pid,
						    .name = { name, true } });
}

static void a_child_inherits_until_it_execs(void **state)
{
	struct fixture *fixture = *state;
	struct tasks tasks = { .root = &fixture->root };
	struct thread *child;

	fixture_task(fixture, (struct fake_task){ 5, .name = "shell" });
	tasks_running(&tasks, 5, 5, NS_PER_S)->process->in_command = true;
	child = apply(&tasks, RECORD_FORK, 2, 6, 6, 5);
	assert_string_equal(child->process->name.text, "shell");
	assert_true(child->process->in_command);
	exec_as(&tasks, 3, 6, "ls");
	assert_string_equal(child->process->name.text, "ls");
	tasks_free(&tasks);
}

static void a_reused_id_is_a_new_task(void **state)
{
	struct tasks tasks = { .root = &((struct fixture *)*state)->root };
	struct thread *first = apply(&tasks, RECORD_FORK, 1, 6, 6, 0), *second;

	apply(&tasks, RECORD_EXIT, 2, 6, 6, 0);
	second = apply(&tasks, RECORD_FORK, 2, 6, 6, 0);
	assert_ptr_not_equal(first->process, second->process);
	assert_int_equal(first->process->live_threads, 0);
	assert_ptr_equal(tasks_running(&tasks, 6, 6, 3 * NS_PER_S), second);
	tasks_free(&tasks);
}

static void an_old_sample_is_not_charged_to_the_ids_new_owner(void **state)
{
	struct fixture *fixture = *state;
	struct tasks tasks = { .root = &fixture->root };

	fixture_task(fixture, (struct fake_task){ 6, .name = "bystander", .start_ticks = 900 });
	assert_false(tasks_running(&tasks, 6, 6, NS_PER_S)->name.is_known);
	tasks_free(&tasks);
}

static void after_a_loss_a_dead_task_gets_nothing_of_its_successor(void **state)
{
	struct fixture *fixture = *state;
	struct tasks tasks = { .root = &fixture->root };

	apply(&tasks, RECORD_FORK, 1, 6, 6, 0);
	apply(&tasks, RECORD_EXIT, 2, 6, 6, 0);
	apply(&tasks, RECORD_LOST, 4, 0, 0, 0);
	fixture_task(fixture, (struct fake_task){ 6, .name = "successor", .start_ticks = 300 });
	assert_string_equal(tasks_running(&tasks, 6, 6, 5 * NS_PER_S)->process->name.text,
			    "successor");
	tasks_free(&tasks);
}

static void exec_by_another_thread_keeps_the_process(void **state)
{
	struct tasks tasks = { .root = &((struct fixture *)*state)->root };
	struct process *process = apply(&tasks, RECORD_FORK, 1, 6, 6, 0)->process;

	apply(&tasks, RECORD_FORK, 1, 6, 7, 0);
	apply(&tasks, RECORD_EXIT, 2, 6, 6, 0);
	assert_ptr_equal(exec_as(&tasks, 2, 6, "new")->process, process);
	tasks_end_interval(&tasks, 9 * NS_PER_S);
	assert_int_equal(process->live_threads, 1);
	assert_int_equal(tasks.threads.count, 1);
	apply(&tasks, RECORD_EXIT, 10, 6, 6, 0);
	tasks_end_interval(&tasks, 19 * NS_PER_S);
	assert_int_equal(tasks.all.count + tasks.processes.count + tasks.threads.count, 0);
	tasks_free(&tasks);
}

static void proc_gives_the_time_since_the_last_scan(void **state)
{
	struct fixture *fixture = *state;
	struct tasks tasks = { .root = &fixture->root };
	struct topology topology = { .node_of_cpu = { (int[]){ 0, 4 }, 2, 2 } };
	struct proc_scan scan = { &tasks, &topology };
	const struct thread *old, *new, *gone;

	fixture_task(fixture, (struct fake_task){ 5, .name = "old", .cpu_ticks = 100 });
	fixture_task(fixture, (struct fake_task){ 9, .name = "gone" });
	assert_int_equal(proc_scan(&scan, SCAN_BASELINE), 0);
	fixture_task(fixture, (struct fake_task){ 5, .name = "renamed", .threads = 2,
						  .cpu_ticks = 130, .cpu = 1 });
	fixture_task(fixture,
		     (struct fake_task){ 5, 6, .name = "new", .threads = 2, .cpu_ticks = 2 });
	fixture_remove(fixture, "proc/9");
	assert_int_equal(proc_scan(&scan, SCAN_CREDIT), 0);
	old = idmap_get(&tasks.threads, 5), new = idmap_get(&tasks.threads, 6),
	gone = idmap_get(&tasks.threads, 9);
	assert_string_equal(old->process->name.text, "renamed");
	assert_int_equal(thread_cpu_ns(old), 300 * NS_PER_MS);
	assert_int_equal(old->usages->node, 4);
	assert_int_equal(thread_cpu_ns(new), 20 * NS_PER_MS);
	assert_int_equal(gone->process->live_threads, 0);
	tasks_free(&tasks);
}

static void an_exited_main_threads_time_is_not_counted_again(void **state)
{
	struct fixture *fixture = *state;
	struct tasks tasks = { .root = &fixture->root };
	struct topology topology = { .node_of_cpu = { (int[]){ 0 }, 1, 1 } };
	struct proc_scan scan = { &tasks, &topology };

	fixture_task(fixture, (struct fake_task){ 5, .name = "main", .threads = 2, .cpu_ticks = 100,
						  .has_exited = true });
	fixture_task(fixture, (struct fake_task){ 5, 6, .name = "heir", .threads = 2 });
	assert_int_equal(proc_scan(&scan, SCAN_BASELINE), 0);
	tasks_end_interval(&tasks, monotonic_ns() + 9 * NS_PER_S);
	fixture_task(fixture,
		     (struct fake_task){ 5, 6, .name = "heir", .threads = 2, .cpu_ticks = 2 });
	assert_int_equal(proc_scan(&scan, SCAN_CREDIT), 0);
	assert_int_equal(process_cpu_ns(idmap_get(&tasks.processes, 5)), 20 * NS_PER_MS);
	tasks_free(&tasks);
}

static void idle(const void *context, int out)
{
	(void)context, (void)out;
	sleep(60);
}

static pid_t start_child(void)
{
	pid_t pid = fork();

	if (!pid) {
		idle(NULL, -1);
		_exit(0);
	}
	assert_true(pid > 0);
	return pid;
}

static bool is_in_command(struct tasks *tasks, pid_t pid)
{
	return tasks_running(tasks, pid, pid, clock_ns(CLOCK_BOOTTIME))->process->in_command;
}

static void not_every_child_of_ours_is_the_command(void **state)
{
	const struct confined_job job = { idle, .files = { -1, -1 }, .max_bytes = GIB };
	pid_t earlier = start_child(), command = start_child(), orphan = start_child();
	struct sysroot host;
	struct tasks tasks = { .root = &host, .command_pid = command };
	struct confined parser;
	struct error err;
	bool found[4];

	(void)state;
	assert_int_equal(sysroot_open(&host, NULL, &err), 0);
	assert_int_equal(confined_start(&parser, &host, &job), 0);
	found[0] = is_in_command(&tasks, earlier);
	found[1] = is_in_command(&tasks, command);
	tasks.knows_earlier_children = true;
	found[2] = is_in_command(&tasks, parser.pid);
	found[3] = is_in_command(&tasks, orphan);
	confined_end(&parser);
	for (const pid_t *pid = (pid_t[]){ earlier, command, orphan, 0 }; *pid; pid++) {
		kill(*pid, SIGKILL);
		waitpid(*pid, NULL, 0);
	}
	tasks_free(&tasks);
	sysroot_close(&host);
	assert_memory_equal(found, ((bool[]){ false, true, false, true }), sizeof(found));
}

static void a_task_that_outlives_its_exit_record_is_alive(void **state)
{
	struct fixture *fixture = *state;
	struct tasks tasks = { .root = &fixture->root };
	struct topology topology = { 0 };
	struct proc_scan scan = { &tasks, &topology };
	struct process *process = apply(&tasks, RECORD_FORK, 1, 6, 6, 0)->process;

	apply(&tasks, RECORD_EXIT, 2, 6, 6, 0);
	fixture_task(fixture, (struct fake_task){ 6, .name = "sudo", .start_ticks = 100 });
	assert_int_equal(proc_scan(&scan, SCAN_CREDIT), 0);
	assert_int_equal(process->live_threads, 1);
	assert_string_equal(process->name.text, "sudo");
	tasks_free(&tasks);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		fixture_test(a_child_inherits_until_it_execs),
		fixture_test(a_reused_id_is_a_new_task),
		fixture_test(an_old_sample_is_not_charged_to_the_ids_new_owner),
		fixture_test(after_a_loss_a_dead_task_gets_nothing_of_its_successor),
		fixture_test(exec_by_another_thread_keeps_the_process),
		fixture_test(proc_gives_the_time_since_the_last_scan),
		fixture_test(an_exited_main_threads_time_is_not_counted_again),
		fixture_test(not_every_child_of_ours_is_the_command),
		fixture_test(a_task_that_outlives_its_exit_record_is_alive),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
