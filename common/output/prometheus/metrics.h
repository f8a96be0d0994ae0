/* What is exported. A metric is one row of a table in metrics.c. */
#ifndef NUMATOP_OUTPUT_PROMETHEUS_METRICS_H
#define NUMATOP_OUTPUT_PROMETHEUS_METRICS_H
#include "view/view.h"

/* What rows with the same labels, and later intervals, do to a value. */
enum metric_type {
	METRIC_COUNTER, /* both add to it */
	METRIC_AMOUNT,	/* rows add to it */
	METRIC_LEVEL,	/* it is unknown for several rows */
};

struct metric {
	const char *name; /* after its family's prefix; rows with one name are adjacent */
	enum metric_type type;
	const char *help;
	enum column_id column; /* where the value comes from, or else: */
	struct figure (*get)(const struct row *row);
	const char *label; /* a further one, written out */
	bool is_percent;   /* exported from 0 to 1, with the method as a label */
};

enum family_id {
	FAMILY_NODES,
	FAMILY_GROUPS,
	FAMILY_PROCESSES,
	FAMILY_SOCKETS,
	FAMILY_CHANNELS,
	FAMILY_LINKS,
	/* These have only gauges. */
	FAMILY_FINDINGS,
	FAMILY_NODE_KINDS,
	FAMILY_DEVICES,
	FAMILIES
};

#define MAX_LABELS 4

struct label {
	const char *name;
	enum column_id column;
};

/* The metrics about one kind of row. */
struct family {
	const char *prefix, *view;
	struct label labels[MAX_LABELS + 1];
	const struct metric *metrics[2]; /* each list ends with a row that has no name */
	enum traffic_scope scope;	 /* of the bandwidth view's rows */
	bool may_be_idle;		 /* the view leaves out what used nothing */
};

extern const struct family families[FAMILIES];

size_t family_size(const struct family *family);
const struct metric *family_metric(const struct family *family, size_t index);
struct figure metric_of(const struct metric *metric, const struct row *row);
#endif
