/*
 * The kernel's records: from a ring, through the decoder, the task table and two CPUs'
 * attributions, to a frame. The first byte chooses the mode of counting, and where in the ring the
 * records start.
 */
#include "fuzzer.h"

#include "../unit/support/perf_writer.h"
#include "live/counting/cpu_counters.h"
#include "model/model.h"
#include "recording/codec.h"

enum {
	RING_BYTES = 4096,
	CPUS = 2,
	MODES = 3,
	PERIOD = 1000000,
	/* Types that no kernel uses tell us what to do. */
	TYPE_OTHER_CPU = 100,
	TYPE_END_INTERVAL,
	TYPE_OTHER_MODE,
	TYPE_OTHER_FORMAT,
};

struct machine_at_work {
	struct tasks tasks;
	struct cpu_counters cpus[CPUS];
	int cpu;
	struct record_format format; /* of any event, as in a file of perf's */
};

static void require_inside(const struct perf_event_header *raw, const void *part, size_t size)
{
	size_t offset = (size_t)((const char *)part - (const char *)raw);

	REQUIRE(!size || (offset <= raw->size && size <= raw->size - offset));
}

static void check_pointers(const struct perf_event_header *raw, const struct record *record)
{
	const struct sample_fields *sample = &record->sample;

	if (record->kind == RECORD_SAMPLE) {
		REQUIRE(record->group.count <= GROUP_MAX_EVENTS &&
			sample->chain_length < RING_BYTES);
		require_inside(raw, sample->chain, sample->chain_length * sizeof(uint64_t));
		require_inside(raw, sample->raw, sample->raw_size);
		require_inside(raw, sample->user_registers.values,
			       sample->user_registers.count * sizeof(uint64_t));
	} else if (record->kind == RECORD_NAME) {
		require_inside(raw, record->name.text, strlen(record->name.text) + 1);
	} else if (record->kind == RECORD_MAP) {
		REQUIRE(record->mapping.start < record->mapping.end);
		require_inside(raw, record->mapping.name, strlen(record->mapping.name));
		require_inside(raw, record->build_id, record->build_id_size);
	}
}

/* Whatever the records say, no time is made up, and every count is somebody's or unattributed. */
static void check_sums(const struct frame *frame, const struct frame_node *node)
{
	struct usage sum = node->unattributed;

	array_for_each(usage, &frame->usages)
		if (usage->node == node->node.id)
			usage_add(&sum, &usage->usage);
	REQUIRE(sum.cpu_ns == node->total.cpu_ns && sum.cpu_ns <= node->capacity_ns);
	REQUIRE(!memcmp(sum.counts, node->total.counts, sizeof(sum.counts)));
}

static void close_cpu(struct cpu_counters *cpu, struct frame_node *node, struct fuzz_input *details)
{
	struct attribution *attribution = &cpu->attribution;
	struct cpu_time kernel_time = { 0 };

	cpu->end_ns = fuzz_number(details, 8);
	for (int counter = 0; counter < COUNTERS; counter++) {
		struct counter_value *value = &cpu->end_reading.of[counter];

		*value = attribution->at.of[counter];
		value->count += fuzz_number(details, 2);
		value->enabled_ns += fuzz_number(details, 3);
		value->running_ns += fuzz_number(details, 3);
	}
	kernel_time.busy_ns = fuzz_number(details, 4);
	kernel_time.stolen_ns = fuzz_number(details, 3);
	kernel_time.is_known = kernel_time.busy_ns;
	cpu->is_dead = fuzz_number(details, 1) == 1;
	cpu_counters_end_interval(cpu);
	*node = (struct frame_node){ { cpu->id },
				     .capacity_ns = attribution->time_ns - attribution->opened_ns };
	attribution_close_interval(
		attribution,
		&(struct attribution_close){ cpu->id, node, kernel_time, kernel_time.busy_ns % 2 });
}

static void end_interval(struct machine_at_work *machine, struct fuzz_input details)
{
	struct frame *frame = calloc(1, sizeof(*frame));
	struct model *model;

	array_reserve(&frame->nodes, CPUS);
	for (int cpu = 0; cpu < CPUS; cpu++)
		close_cpu(&machine->cpus[cpu], array_push(&frame->nodes), &details);
	tasks_export(&machine->tasks, frame, details.size);
	REQUIRE(!frame_check(frame, &(struct limit){ 0 }));
	REQUIRE(frame->live_processes <= frame->live_threads);
	REQUIRE(frame->live_threads <= machine->tasks.threads.count);
	array_for_each(node, &frame->nodes)
		check_sums(frame, node);
	model = model_build(frame);
	model_free(model);
	frame_free(frame);
	tasks_end_interval(&machine->tasks, machine->cpus->attribution.time_ns);
}

static void take_raw(struct machine_at_work *machine, const struct perf_event_header *raw)
{
	struct fuzz_input body = { (const uint8_t *)(raw + 1), raw->size - sizeof(*raw) };
	struct cpu_counters *cpu = &machine->cpus[machine->cpu];
	struct perf_event_attr attr = { 0 };
	struct record record;

	if (raw->type == TYPE_OTHER_CPU) {
		machine->cpu = (machine->cpu + 1) % CPUS;
	} else if (raw->type == TYPE_END_INTERVAL) {
		end_interval(machine, body);
	} else if (raw->type == TYPE_OTHER_MODE) {
		cpu->mode = MODE_COUNTED_SWITCHES + raw->misc % MODES;
	} else if (raw->type == TYPE_OTHER_FORMAT) {
		memcpy(&attr, body.at, MIN(body.size, sizeof(attr)));
		machine->format = record_format_of(&attr);
	}
	if (record_decode_as(&record, raw, &machine->format))
		check_pointers(raw, &record);
	if (!record_decode(&record, raw, CPU_SAMPLE_TYPE))
		return;
	check_pointers(raw, &record);
	if (record.kind != RECORD_SAMPLE)
		tasks_apply(&machine->tasks, &record);
	cpu_counters_feed(cpu, &record);
}

static void start(struct machine_at_work *machine, uint64_t choice)
{
	static const struct counter_plan plan = { COUNTER_BIT(COUNTER_RMA) |
						  COUNTER_BIT(COUNTER_LMA) };

	*machine = (struct machine_at_work){ .tasks.root = fuzz_root() };
	for (int i = 0; i < CPUS; i++) {
		struct cpu_counters *cpu = &machine->cpus[i];

		*cpu = (struct cpu_counters){ i, .counters.plan = &plan,
					      .mode = MODE_COUNTED_SWITCHES + choice % MODES };
		for (int event = 0; event < CPU_EVENTS; event++)
			cpu->events[event] = (typeof(*cpu->events)){ NO_EVENT, event + 1, PERIOD };
		attribution_init(&cpu->attribution, &machine->tasks, plan.counters, 0);
		cpu->attribution.node = i;
		cpu->attribution.counters_alternate = choice & 4;
	}
}

void fuzz_one(struct fuzz_input input)
{
	static uint64_t data[RING_BYTES / 8], joined[RING_BYTES / 8];
	uint64_t choice = fuzz_number(&input, 1);
	struct ring ring = { NULL, (char *)data, RING_BYTES, .tail = choice * 16,
			     .joined = joined };
	struct machine_at_work machine;

	input = fuzz_take(&input, MIN(input.size / 8 * 8, RING_BYTES));
	for (ring.head = ring.tail; input.size; ring.head += 8)
		data[ring.head % RING_BYTES / 8] = fuzz_number(&input, 8);
	start(&machine, choice);
	for (const struct perf_event_header *raw; (raw = ring_peek(&ring));
	     ring_consume(&ring, raw)) {
		void *exact = fuzz_copy((struct fuzz_input){ (const uint8_t *)raw, raw->size });

		take_raw(&machine, exact);
		free(exact);
	}
	end_interval(&machine, input);
	for (int cpu = 0; cpu < CPUS; cpu++)
		attribution_free(&machine.cpus[cpu].attribution);
	tasks_free(&machine.tasks);
}

static void write_counted(struct perf_writer *writer, struct happening at, int event)
{
	const uint64_t words[] = { event + 1,	       (uint64_t)at.tid << 32 | (uint32_t)at.pid,
				   at.time_ns,	       3,
				   at.time_ns,	       at.time_ns,
				   at.time_ns / 1000,  at.time_ns / 300,
				   at.time_ns / PERIOD };
	struct blob body = { 0 };

	blob_add(&body, words, sizeof(words));
	write_record(writer, PERF_RECORD_SAMPLE, 0, &body, NULL);
}

/* Threads come and go, on both CPUs, with a sample of every event. */
static void write_story(struct perf_writer *writer)
{
	struct happening at = { .pid = 7, .tid = 7, .time_ns = PERIOD, .address = 0x1000 };

	write_fork(writer, at, 1);
	write_name(writer, at, "seven", true);
	write_mapping(writer, at, 4096, 0, "/data");
	at.tid = 8;
	write_fork(writer, at, 7);
	for (int i = 0; i < 2 * CPU_EVENTS; i++, at.time_ns += PERIOD) {
		at.tid = 7 + i % 2;
		write_counted(writer, at, i % CPU_EVENTS);
		if (i % 5 == 4)
			write_record(writer, TYPE_OTHER_CPU, 0, &(struct blob){ 0 }, NULL);
	}
	write_record(writer, TYPE_END_INTERVAL, 0, &(struct blob){ .size = 104 }, NULL);
	write_exit(writer, at);
	at.tid = ID_RELEASED;
	write_counted(writer, at, EVENT_COUNTED_SWITCH);
	write_record(writer, TYPE_OTHER_MODE, 1, &(struct blob){ 0 }, NULL);
	write_lost(writer, at, 3);
}

static void write_rich_sample(struct perf_writer *writer, struct perf_event_attr *event)
{
	struct blob format = { 0 };

	*event = memory_event();
	event->sample_type |= PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW |
			      PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER |
			      PERF_SAMPLE_STACK_USER;
	event->read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
	event->sample_regs_user = 0x103;
	blob_add(&format, event, sizeof(*event));
	write_record(writer, TYPE_OTHER_FORMAT, 0, &format, NULL);
	write_sample(writer, (struct happening){ .pid = 7, .tid = 7, .source = FROM_L3 });
}

void fuzz_make_seeds(void)
{
	struct perf_event_attr event = { .sample_type = CPU_SAMPLE_TYPE, .sample_id_all = true };
	char *bytes;
	size_t size;
	struct perf_writer writer = { open_memstream(&bytes, &size), .events = &event };

	REQUIRE(writer.out);
	write_story(&writer);
	write_rich_sample(&writer, &event);
	REQUIRE(!fclose(writer.out));
	for (int choice = 0; choice < MODES; choice++)
		fuzz_seed((uint8_t)(200 + choice), bytes, size);
	free(bytes);
}
