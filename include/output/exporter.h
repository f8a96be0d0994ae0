/* Prometheus metrics: adds frames up into series, and writes them as text. For one thread. */
#ifndef NUMATOP_OUTPUT_EXPORTER_H
#define NUMATOP_OUTPUT_EXPORTER_H
#include "view/view.h"

#define EXPORTER_MAX_GROUPS 10000
#define EXPORTER_MAX_PROCESSES 10000

struct exporter_options {
	const struct scope *scope;
	enum group_by group_by;
	size_t processes;   /* how many have series of their own */
	uint64_t expiry_ns; /* for how long the series of what has vanished stay */
};

struct exporter;

/* Borrows what @options points to. */
struct exporter *exporter_new(const struct exporter_options *options);
void exporter_free(struct exporter *exporter); /* accepts NULL */
/* Frames should list idle processes, so that their groups do not expire. */
void exporter_add(struct exporter *exporter, const struct model *model);
/* @last is the frame that was added last, or NULL. The caller checks the stream. */
void exporter_write(const struct exporter *exporter, const struct frame *last, FILE *out);
#endif
