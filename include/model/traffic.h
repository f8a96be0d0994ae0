/* A frame's uncore counts, summed up by socket, node, channel and link. */
#ifndef NUMATOP_MODEL_TRAFFIC_H
#define NUMATOP_MODEL_TRAFFIC_H
#include "frame/frame.h"
#include "model/metrics.h"

enum traffic_scope {
	SCOPE_SOCKET,
	SCOPE_NODE,
	SCOPE_CHANNEL,
	SCOPE_LINK,
	SCOPE_CACHES, /* of a socket */
};

struct traffic {
	struct {
		int32_t socket, medium, scope, id;
	} key;
	const char *pmu; /* untrusted; NULL for a sum */
	uint64_t values[QUANTITIES];
	uint64_t present, unknown, scaled; /* a bit for each quantity */
	double peer_bytes; /* of a channel: the mean of those in use in its socket; 0 if unknown */
	double max_bytes;  /* of any row of its scope */
};

/* In the order of their keys. */
struct traffics {
	ARRAY_FIELDS(struct traffic);
};

/* Borrows from @frame. The caller frees @traffics. */
void traffics_build(struct traffics *traffics, const struct frame *frame);
const struct traffic *traffics_find(const struct traffics *traffics, enum traffic_scope scope,
				    int id, enum medium medium);

/* For hash tables: the same for one socket, channel or link in every frame. */
uint32_t traffic_key_number(const struct traffic *traffic);

/* These accept NULL. */
struct figure traffic_count(const struct traffic *traffic, enum quantity quantity);
struct figure traffic_bytes(const struct traffic *traffic);
struct figure traffic_misses(const struct traffic *traffic); /* of the L3 */
struct figure traffic_ratio(const struct traffic *traffic, enum quantity top, enum quantity bottom,
			    double scale);
#endif
