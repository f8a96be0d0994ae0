#include "scene.h"

#include "base/util.h"
#include "fixture.h"
#include "output/dump.h"
#include "output/output.h"
#include "recording/codec.h"
#include "view/view.h"
#include <stdio.h>
#include <string.h>

#define CPUS_PER_NODE 2

const struct scope everything;

static void add_node(struct frame *frame, int id, int nodes)
{
	struct frame_node node = {
		.node = { .id = id,
			  .socket = id,
			  .cpu_count = CPUS_PER_NODE,
			  .memory = { 16 * GIB, 8 * GIB, 4 * GIB, 3 * GIB, GIB / 2, GIB / 4,
				      GIB } },
		.capacity_ns = CPUS_PER_NODE * SCENE_INTERVAL_NS,
	};

	assert_true(asprintf(&node.node.cpus, "%d-%d", 2 * id, 2 * id + 1) > 0);
	node.node.online_cpus = strdup(node.node.cpus);
	for (int other = 0; other < nodes; other++)
		array_append(&node.node.distances, other == id ? 10 : 21);
	array_append(&frame->nodes, node);
	frame->capacity_ns += node.capacity_ns;
}

static void add_usage(struct frame *frame, const struct scene_task *task)
{
	uint64_t cpu_ns = task->cpu_ms * NS_PER_MS;
	struct frame_usage usage = {
		.thread = (uint32_t)frame->threads.count - 1,
		.node = task->node,
		.usage = { .cpu_ns = cpu_ns,
			   .counts = { task->rma, task->lma, task->instructions, task->cycles },
			   .covered_ns = { cpu_ns, cpu_ns, cpu_ns, cpu_ns },
			   .counting_ns = cpu_ns,
			   .flags = task->flags },
	};

	array_append(&frame->usages, usage);
	usage_add(&frame_find_node(frame, task->node)->total, &usage.usage);
}

static void add_task(struct frame *frame, const struct scene_task *task, bool starts_process)
{
	struct frame_thread thread = { .key.id = task->tid ?: task->pid, .name.is_known = true };

	snprintf(thread.name.text, sizeof(thread.name.text), "%s", task->name);
	if (starts_process)
		array_append(&frame->processes,
			     (struct frame_process){ .key.id = task->pid, .name = thread.name });
	thread.process = (uint32_t)frame->processes.count - 1;
	array_append(&frame->threads, thread);
	if (task->cpu_ms)
		add_usage(frame, task);
}

struct frame *scene_frame(struct scene scene)
{
	unsigned int counters = (COUNTER_BIT(COUNTERS) - 1) & ~scene.missing_counters;
	struct frame *frame = emalloc(sizeof(*frame));

	*frame = (struct frame){ .end_unix_ns = NS_PER_S * NS_PER_S,
				 .interval_ns = SCENE_INTERVAL_NS,
				 .cpu_title = "Some CPU",
				 .access = ACCESS_SYSTEM,
				 .task_counters = counters,
				 .node_counters = counters };
	for (int id = 0; id < scene.nodes; id++)
		add_node(frame, id, scene.nodes);
	for (const struct scene_task *task = scene.tasks; task->pid; task++)
		add_task(frame, task, task == scene.tasks || task->pid != task[-1].pid);
	frame->live_processes = frame->processes.count;
	frame->live_threads = frame->threads.count;
	return frame;
}

struct frame *scene_recorded(struct frame *frame)
{
	struct bytes bytes = { 0 };

	frame->end_ns = frame->end_ns ?: frame->interval_ns;
	assert_int_equal(frame_encode(&bytes, frame, &(struct limit){ 0 }), 0);
	frame_free(frame);
	assert_int_equal(frame_decode(&frame, bytes.items, bytes.count, &(struct limit){ 0 }), 0);
	array_free(&bytes);
	return frame;
}

struct model *scene_build(struct scene scene)
{
	return model_build(scene_frame(scene));
}

void scene_free(struct model *model)
{
	struct frame *frame = (struct frame *)model->frame;

	model_free(model);
	frame_free(frame);
}

char *scene_report(const struct model *model, const char *view, const char *format_name,
		   const char *sort_key)
{
	const struct format *format = formats;
	struct named_table named = { view };
	struct view_request request = { &everything, sort_key, .event = CHAIN_EACH };
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	while (strcmp(format->name, format_name) != 0)
		format++;
	request.is_for_people = format->is_for_people;
	view_build(&named.table, view_find(view), model, &request);
	format->write(out, &(struct report){ model->frame, &named, 1, true });
	fclose(out);
	table_free(&named.table);
	return text;
}

void scene_expect(struct frame *frame, const char *view, const char *format, const char *part)
{
	struct model *model = model_build(frame);
	char *text = scene_report(model, view, format, NULL);

	expect_within(text, part);
	free(text);
	scene_free(model);
}

char *scene_dump(const struct model *model, const struct page_request *request, int screen_lines)
{
	struct page page;
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	assert_true(page_build(&page, model, request));
	dump_write_page(out, &page, screen_lines);
	fclose(out);
	page_free(&page);
	return text;
}
