#include "frame/usage.h"

#include "base/util.h"

void usage_add(struct usage *sum, const struct usage *more)
{
	USAGE_FIELDS(FIELD_MERGE)
	for (int counter = 0; counter < COUNTERS; counter++) {
		sum->counts[counter] += more->counts[counter];
		sum->covered_ns[counter] += more->covered_ns[counter];
	}
}

struct usage usage_share(const struct usage *usage, uint64_t part, uint64_t whole)
{
	struct usage share = {
		.cpu_ns = share_of(usage->cpu_ns, part, whole),
		.doubt_ns = share_of(usage->doubt_ns, part, whole),
		.counting_ns = share_of(usage->counting_ns, part, whole),
		.flags = usage->flags,
	};

	for (int counter = 0; counter < COUNTERS; counter++) {
		share.counts[counter] = share_of(usage->counts[counter], part, whole);
		share.covered_ns[counter] = share_of(usage->covered_ns[counter], part, whole);
	}
	return share;
}

struct usage usage_split(struct usage *rest, uint64_t part, uint64_t *whole)
{
	struct usage share = usage_share(rest, part, *whole);

	rest->cpu_ns -= share.cpu_ns;
	rest->doubt_ns -= share.doubt_ns;
	rest->counting_ns -= share.counting_ns;
	for (int counter = 0; counter < COUNTERS; counter++) {
		rest->counts[counter] -= share.counts[counter];
		rest->covered_ns[counter] -= share.covered_ns[counter];
	}
	*whole -= part;
	return share;
}
