/* Scenes with placement, and what advice makes of them. */
#ifndef NUMATOP_TEST_ADVICE_SCENE_H
#define NUMATOP_TEST_ADVICE_SCENE_H
#include "advice/advice.h"
#include "scene.h"

/* PID 5 keeps one CPU of node 0 busy, and is 90% remote. */
extern const struct scene_task far_task[];

/* Each process has 1 GiB on @node and may run anywhere, as was read at the end of the interval. */
struct frame *scene_placed(const struct scene_task *tasks, int node, int nodes);
struct placement *placement_at(struct frame *frame, size_t process);
/* Makes @bytes of what the process has on @node a segment of that size. */
struct segment *scene_add_segment(struct frame *frame, size_t process, int node, uint64_t bytes);
/* Takes the CPUs from the node, and returns it. */
struct node *scene_without_cpus(struct frame *frame, int node);

/* These free @frame, which goes through a recording. The caller frees the findings. */
struct findings scene_findings(struct frame *frame);
/* Of the first finding. @rule is NULL for none, and @evidence is a part of it. */
void expect_finding(struct frame *frame, const char *rule, const char *command,
		    const char *evidence);
void expect_command(const struct finding *finding, const char *command);
#endif
