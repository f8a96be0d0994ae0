/* Frames made by hand, with the counter values that a machine without a PMU cannot give. */
#ifndef NUMATOP_TEST_SCENE_H
#define NUMATOP_TEST_SCENE_H
#include "base/clock.h"
#include "view/window.h"

#define SCENE_INTERVAL_NS (5 * NS_PER_S)

/* Leaves no task out. */
extern const struct scope everything;

struct scene_task {
	int pid;
	int tid; /* 0: the main thread. A process's rows follow one another */
	const char *name;
	int node;
	uint64_t cpu_ms; /* 0: idle */
	uint64_t rma, lma, instructions, cycles;
	uint32_t flags;
};

struct scene {
	const struct scene_task *tasks; /* ends with a PID of 0 */
	int nodes;
	unsigned int missing_counters;
};

/*
 * An interval of 5 s that ended at 2001-09-09T01:46:40Z. Each node has two CPUs, and 16 GiB of
 * which 8 are free, 4 active, 3 inactive, 0.5 dirty, 0.25 under writeback and 1 mapped.
 */
struct model *scene_build(struct scene scene);
struct frame *scene_frame(struct scene scene);
/* Frees @model, and the frame that it was built from. */
void scene_free(struct model *model);
/* Frees @frame, and returns it as it comes back from a recording. */
struct frame *scene_recorded(struct frame *frame);

/* What `report` prints for one view of @model. The caller frees it. */
char *scene_report(const struct model *model, const char *view, const char *format,
		   const char *sort_key);
/* Frees @frame, whose report must have @part in it. */
void scene_expect(struct frame *frame, const char *view, const char *format, const char *part);
/* The classic dump of one window. The caller frees it. */
char *scene_dump(const struct model *model, const struct page_request *request, int screen_lines);
#endif
