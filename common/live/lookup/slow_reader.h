/* The slow readings of /proc and /sys that the process lookup makes, within their budgets. */
#ifndef NUMATOP_LIVE_LOOKUP_SLOW_READER_H
#define NUMATOP_LIVE_LOOKUP_SLOW_READER_H
#include "frame/frame.h"

/* What changes when a process's pages do. */
struct page_signs {
	int64_t machine_migrations; /* or -1 */
	uint64_t faults, resident_bytes;
};

struct known_placement {
	struct placement placement;
	struct page_signs signs; /* when the residency was read */
};

/* It fills up with time, and may be overdrawn. */
struct read_budget {
	int64_t left_ns;
	uint64_t filled_ns;
};

/* For one thread. Zero it and set the first three. */
struct slow_reader {
	const struct sysroot *root;
	uint64_t interval_ns;
	bool counts_always;	  /* however long a process has to wait for that */
	struct read_budget walks; /* of page tables, which are charged the time that they take */
	struct read_budget files; /* all else, which is charged a fixed time for each file */

	int64_t migrations;	/* of the whole machine */
	uint64_t migrations_ns; /* when they were read */
	struct devices devices;
	uint64_t devices_ns, irqs_ns; /* when they were read */
	/* The search for who holds the devices, which goes on from one call to the next: */
	struct ids unsearched;
	struct devices found;
	uint64_t search_ns; /* when it began */
	bool was_denied;
};

/* Whether the process of a read that has just been made was that of @key, and still whole. */
bool slow_reader_saw(const struct slow_reader *reader, struct task_key key, bool got_nothing);
/* Brings what @needs names up to date, as far as the budgets go. False if the process has gone. */
bool slow_reader_read_placement(struct slow_reader *reader, struct known_placement *known,
				struct task_key key, unsigned int needs);
/* Brings reader->devices up to date likewise. */
void slow_reader_read_devices(struct slow_reader *reader, bool with_holders);
void slow_reader_free(struct slow_reader *reader);
#endif
