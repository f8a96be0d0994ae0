#include "advice_scene.h"

#include "fixture.h"

const struct scene_task far_task[] = { { 5, 0, "far", 0, 5000, 900000, 100000 }, { 0 } };

struct frame *scene_placed(const struct scene_task *tasks, int node, int nodes)
{
	struct frame *frame = scene_frame((struct scene){ tasks, nodes });

	frame->end_ns = frame->interval_ns;
	frame->page_bytes = 4 * KIB;
	array_for_each(process, &frame->processes) {
		struct placement *placement = process->placement = ecalloc(1, sizeof(*placement));

		process->key.start_ns = (uint64_t)process->key.id * NS_PER_S;
		placement->read_ns = placement->binding_ns = frame->end_ns;
		placement->affinity = (struct affinity){ easprintf("0-%d", 2 * nodes - 1),
							 .has_all_threads = true };
		array_append(&placement->residency, (struct node_bytes){ node, GIB });
	}
	return frame;
}

struct placement *placement_at(struct frame *frame, size_t process)
{
	return frame->processes.items[process].placement;
}

struct segment *scene_add_segment(struct frame *frame, size_t process, int node, uint64_t bytes)
{
	struct segment *segment = array_push(&placement_at(frame, process)->residency.segments);

	*segment = (struct segment){ 1, node, bytes, bytes, .name = estrdup("/data/file") };
	return segment;
}

struct node *scene_without_cpus(struct frame *frame, int node)
{
	struct node *found = &frame_find_node(frame, node)->node;

	*found->cpus = *found->online_cpus = '\0';
	found->cpu_count = 0;
	return found;
}

struct findings scene_findings(struct frame *frame)
{
	struct model *model = model_build(scene_recorded(frame));
	struct findings findings = { 0 };

	advice_find(&findings, model, &(struct advice_query){ &everything });
	scene_free(model);
	return findings;
}

void expect_command(const struct finding *finding, const char *command)
{
	char printed[COMMAND_SIZE];

	actions_format(&finding->actions, printed);
	assert_string_equal(printed, command);
}

void expect_finding(struct frame *frame, const char *rule, const char *command,
		    const char *evidence)
{
	struct findings findings = scene_findings(frame);

	assert_string_equal(findings.count ? findings.items[0].rule : "none", rule ?: "none");
	if (findings.count) {
		expect_command(findings.items, command);
		expect_within(findings.items[0].evidence, evidence);
	}
	findings_free(&findings);
}
