/*
 * Linked around the whole of numatop, it stands in for the kernel of a machine with $CPUS CPUs, 16
 * to a node. Each has $THREADS threads, of which 10 run, and switches 250 times a second: with
 * 1,024 CPUs that is just under the machine's limit. A quarter of all accesses are remote.
 *
 * What a real kernel spends on reading the groups is not in the figures. At exit, this prints the
 * longest time for which the front end did not listen.
 */
#include "base/clock.h"
#include "base/util.h"
#include "cli/run.h"
#include "live/counting/counter_set.h"
#include "perf/ring.h"
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	FULL_CPUS = 1024,
	CPUS_PER_NODE = 16,
	THREADS_PER_PROCESS = 10,
	RUNNING_PER_CPU = 10,
	MS_PER_SWITCH = 4,
	FIRST_ID = 5000000, /* above any real one */
	EVENT_SLOTS = 1 << 14,
};

static struct cpu {
	struct perf_event_mmap_page *control;
	char *data;
	uint64_t size, watermark, switch_id, switches;
	int wakeup_fd;
} cpus[FULL_CPUS];
static struct {
	int cpu;
	bool leads_counters;
} events[EVENT_SLOTS];
static int cpu_count, threads_per_cpu;
static uint64_t longest_frame_ns, longest_key_ns;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#define WRAP(name) typeof(name) __wrap_##name, __real_##name
WRAP(machine_probe);
WRAP(machine_plan_for);
WRAP(topology_read_if_changed);
WRAP(event_open);
WRAP(event_enable);
WRAP(event_set_period);
WRAP(event_share_ring);
WRAP(event_id);
WRAP(event_read_group);
WRAP(ring_open);
WRAP(run_wait);

static uint64_t pair(int low, int high)
{
	return (uint32_t)low | (uint64_t)high << 32;
}

static void emit(struct cpu *cpu, uint32_t type, uint64_t *words, size_t count)
{
	uint64_t head = cpu->control->data_head, size = count * sizeof(*words);

	memcpy(words, &(struct perf_event_header){ type, 0, (uint16_t)size }, sizeof(*words));
	/* A full ring means a loss, and a scan of /proc that would find none of these tasks. */
	while (head + size - __atomic_load_n(&cpu->control->data_tail, __ATOMIC_ACQUIRE) >
	       cpu->size * 3 / 4)
		usleep(1000);
	for (size_t i = 0; i < count; i++)
		memcpy(cpu->data + (head + i * sizeof(*words)) % cpu->size, &words[i],
		       sizeof(*words));
	__atomic_store_n(&cpu->control->data_head, head + size, __ATOMIC_RELEASE);
	if ((head + size) / cpu->watermark != head / cpu->watermark)
		eventfd_write(cpu->wakeup_fd, 1);
}

static int pid_of(int tid)
{
	return tid - tid % THREADS_PER_PROCESS;
}

static void emit_birth(struct cpu *cpu, int tid)
{
	uint64_t now_ns = monotonic_ns(), ids = pair(pid_of(tid), tid);
	uint64_t fork[] = { 0, pair(pid_of(tid), 0), pair(tid, 0), now_ns, ids, now_ns, 0 };
	uint64_t name[] = { 0, ids, 0, ids, now_ns, 0 };

	snprintf((char *)&name[2], sizeof(*name), "job%u", (unsigned int)tid % 9973);
	emit(cpu, PERF_RECORD_FORK, fork, COUNT_OF(fork));
	emit(cpu, PERF_RECORD_COMM, name, COUNT_OF(name));
}

/* The group's first value is that of its leader, the switch event. */
static struct group_values counters_at(uint64_t ns)
{
	return (struct group_values){
		ns, ns, COUNTERS + 1, { 0, ns / 3000, ns / 1000, ns, 2 * ns }
	};
}

/* Every running thread is of another process, which is the most work for the screen. */
static void emit_switch(struct cpu *cpu, int first_tid)
{
	int tid = first_tid + (int)(cpu->switches++ % RUNNING_PER_CPU) * THREADS_PER_PROCESS + 1;
	uint64_t now_ns = monotonic_ns();
	struct group_values group = counters_at(now_ns);
	uint64_t words[7 + COUNTERS + 1] = { 0,	     cpu->switch_id, pair(pid_of(tid), tid),
					     now_ns, group.count,    now_ns,
					     now_ns };

	memcpy(words + 7, group.values, group.count * sizeof(*words));
	emit(cpu, PERF_RECORD_SAMPLE, words, COUNT_OF(words));
}

static void *play_kernel(void *unused)
{
	uint64_t due_ns;

	for (int thread = 0; thread < threads_per_cpu; thread++)
		for (int cpu = 0; cpu < cpu_count; cpu++)
			emit_birth(&cpus[cpu], FIRST_ID + cpu * threads_per_cpu + thread);
	/* Real rings do not all pass their watermarks at once. */
	for (int cpu = 0; cpu < cpu_count; cpu++)
		cpus[cpu].watermark += (uint64_t)cpu % 97 * 8;
	due_ns = monotonic_ns();
	for (int turn = 0;; turn = (turn + 1) % MS_PER_SWITCH) {
		uint64_t now_ns = monotonic_ns();
		/* Catching up after a delay would look like a storm. */
		struct timespec due =
			timespec_of(due_ns = MAX(due_ns + NS_PER_MS, now_ns + NS_PER_MS / 2));

		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
		for (int cpu = turn; cpu < cpu_count; cpu += MS_PER_SWITCH)
			emit_switch(&cpus[cpu], FIRST_ID + cpu * threads_per_cpu);
	}
	return unused;
}

bool __wrap_topology_read_if_changed(struct topology *topology, const struct topology *known,
				     const struct sysroot *root)
{
	(void)topology, (void)known, (void)root;
	return false;
}

int __wrap_machine_probe(struct machine *machine, const char *sysroot, struct error *error)
{
	struct topology *topology = &machine->topology;
	int rc = __real_machine_probe(machine, sysroot, error);

	cpu_count = (int)strtol(getenv("CPUS") ?: "1024", NULL, 10);
	if (cpu_count < 1 || cpu_count > FULL_CPUS)
		errx(2, "CPUS must be from 1 to %d", FULL_CPUS);
	threads_per_cpu = (int)strtol(getenv("THREADS") ?: "100", NULL, 10);
	if (threads_per_cpu < RUNNING_PER_CPU * THREADS_PER_PROCESS)
		errx(2, "THREADS must be at least %d", RUNNING_PER_CPU * THREADS_PER_PROCESS);
	topology_free(topology);
	*topology = (struct topology){ 0 };
	for (int cpu = 0; cpu < cpu_count; cpu++) {
		struct node node = { cpu / CPUS_PER_NODE, cpu / CPUS_PER_NODE,
				     .cpu_count = MIN(CPUS_PER_NODE, cpu_count - cpu) };

		array_append(&topology->node_of_cpu, node.id);
		if (!(cpu % CPUS_PER_NODE))
			array_append(&topology->nodes, node);
	}
	array_free(&machine->uncore);
	array_free(&machine->plans);
	array_append(&machine->plans, *machine_plan_for(machine, 0));
	machine->access = ACCESS_SYSTEM;
	for (int cpu = 0; !rc && cpu < cpu_count; cpu++)
		rc = idset_add(&topology->online, cpu);
	return rc;
}

const struct counter_plan *__wrap_machine_plan_for(const struct machine *machine, int cpu)
{
	static const struct counter_plan all = { COUNTER_BIT(COUNTERS) - 1 };

	(void)machine, (void)cpu;
	return &all;
}

int __wrap_event_open(const struct perf_event_attr *attr, pid_t tid, int cpu, int leader_fd)
{
	int fd = eventfd(0, EFD_CLOEXEC);

	/* Alarms for new tasks have rings of their own, which this does not model. */
	if (tid >= 0 || cpu < 0 || !attr->sample_id_all || fd < 0 || fd >= EVENT_SLOTS) {
		close(fd);
		return -EACCES;
	}
	events[fd].cpu = cpu;
	events[fd].leads_counters = false;
	if (attr->watermark)
		cpus[cpu] = (struct cpu){ .watermark = attr->wakeup_watermark, .wakeup_fd = fd };
	if (attr->type != PERF_TYPE_SOFTWARE) {
		events[leader_fd].leads_counters = true;
		cpus[cpu].switch_id = (uint64_t)leader_fd;
	}
	return fd;
}

int __wrap_ring_open(struct ring *ring, int fd, size_t size)
{
	struct cpu *cpu = &cpus[events[fd].cpu];
	int memory_fd = memfd_create("perf_event", MFD_CLOEXEC);

	if (ftruncate(memory_fd, (off_t)size + getpagesize()) ||
	    __real_ring_open(ring, memory_fd, size))
		err(2, "cannot make a ring");
	/* A mapping of our own, which outlives numatop's. */
	cpu->control = mmap(NULL, size + (size_t)getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED,
			    memory_fd, 0);
	cpu->data = (char *)cpu->control + getpagesize();
	cpu->size = size;
	close(memory_fd);
	return 0;
}

/* Counting starts when the last CPU's switches are turned on. */
int __wrap_event_set_period(int fd, uint64_t period)
{
	static pthread_t kernel;

	if (!kernel && period == 1 && events[fd].cpu == cpu_count - 1 &&
	    (pthread_create(&kernel, NULL, play_kernel, NULL) ||
	     pthread_setname_np(kernel, "kernel")))
		abort();
	return 0;
}

int __wrap_event_enable(int fd)
{
	return fd < 0 ? -EBADF : 0;
}

int __wrap_event_share_ring(int fd, int ring_owner_fd)
{
	return events[fd].cpu == events[ring_owner_fd].cpu ? 0 : -EINVAL;
}

int __wrap_event_id(int fd, uint64_t *id)
{
	*id = (uint64_t)fd;
	return 0;
}

int __wrap_event_read_group(int leader_fd, struct group_values *group)
{
	*group = events[leader_fd].leads_counters ? counters_at(monotonic_ns())
						  : (struct group_values){ .count = 2 };
	return 0;
}

int __wrap_run_wait(struct run *run, int input_fd, int output_fd, const struct frame **frame,
		    struct error *error)
{
	static uint64_t returned_ns;
	static int event;
	uint64_t *longest_ns = event == RUN_INPUT ? &longest_key_ns : &longest_frame_ns;
	uint64_t now_ns = monotonic_ns();

	if (returned_ns)
		*longest_ns = MAX(*longest_ns, now_ns - returned_ns);
	event = __real_run_wait(run, input_fd, output_fd, frame, error);
	returned_ns = monotonic_ns();
	if (event == RUN_END)
		fprintf(stderr, "%.1f %.1f\n", seconds_of(longest_frame_ns) * 1000,
			seconds_of(longest_key_ns) * 1000);
	return event;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
