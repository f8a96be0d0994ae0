/* The back end of counting where no perf event may be used: CPU time from /proc. */
#include "back_ends.h"

static struct command_totals *command_of(struct counting *counting)
{
	return &((struct proc_counting *)counting)->command;
}

void proc_counting_start(struct counting *counting)
{
	pid_t pid = counting->options.live->command_pid;

	if (pid)
		command_totals_open(command_of(counting), counting->options.machine, pid);
}

void proc_counting_release(struct counting *counting)
{
	command_totals_close(command_of(counting));
}

static int take_readings(struct counting *counting, struct frame *frame)
{
	counting_read_cpu_times(counting, frame);
	return counting_credit_from_proc(counting, frame);
}

int proc_counting_settle(struct counting *counting, struct frame *frame)
{
	const struct counting_options *options = &counting->options;

	if (command_of(counting)->pid) {
		command_totals_end_interval(command_of(counting), options->machine, options->tasks);
		clocks_check_readings(options->clocks, frame);
	}
	return 0;
}

static const struct counting_ops proc_ops = {
	.access = ACCESS_PROC,
	.start = proc_counting_start,
	.release = proc_counting_release,

	.take_readings = take_readings,
	.settle = proc_counting_settle,
};

struct counting *proc_counting_open(const struct counting_options *options)
{
	struct proc_counting *proc = ecalloc(1, sizeof(*proc));

	proc->base = (struct counting){ &proc_ops, *options, .reads_proc = true };
	return &proc->base;
}
