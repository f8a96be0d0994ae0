/*
 * Where frames come from: this machine, or a file. The live source runs threads of its own; these
 * functions are for the one thread of the front end. What a source cannot do, it ignores.
 */
#ifndef NUMATOP_SOURCE_SOURCE_H
#define NUMATOP_SOURCE_SOURCE_H
#include "frame/frame.h"
#include "frame/span.h"

enum density {
	DENSITY_LOW,
	DENSITY_NORMAL,
	DENSITY_HIGH
};

/* What frames must hold beyond the tasks that ran. What nobody needs is not read. */
enum need {
	NEED_IDLE_TASKS = 1 << 0,
	NEED_OWNERS = 1 << 1,
	NEED_CGROUPS = 1 << 2,
	NEED_COMMANDS = 1 << 3, /* read early, before short-lived processes are gone */
};

#define NEED_GROUPS (NEED_OWNERS | NEED_CGROUPS | NEED_COMMANDS)

/* What profiles must hold. */
enum sample_need {
	SAMPLE_ACCESSES = 1 << 0,
	SAMPLE_CHAINS = 1 << 1,
	SAMPLE_LINES = 1 << 2,
	SAMPLE_VARIABLES = 1 << 3,
	SAMPLE_CODE_NAMES = 1 << 4, /* files are kept at hand, in case their process exits */
	SAMPLE_REGIONS = 1 << 5,    /* where nobody will be able to ask for an area's pages */
	SAMPLE_LATENCIES = 1 << 6,  /* their spread; only a perf.data's reader ever omits it */
	SAMPLE_SOURCES = 1 << 7,    /* and latencies, which only the hardware can tell */
	SAMPLE_AREAS = 1 << 8,	    /* which mapping; like the latencies, only for a perf.data */
	SAMPLE_EVERYTHING = (1 << 9) - 1
};

/* Beyond the bytes of the memory channels, which are always counted. */
enum uncore_need {
	UNCORE_NEED_BANDWIDTH = 1 << 0,
	UNCORE_NEED_L3 = 1 << 1,
	UNCORE_NEED_QUIETLY = 1 << 2,	 /* all, with no note where there are none */
	UNCORE_NEED_DIRECTIONS = 1 << 3, /* also the commands that are split by direction */
	UNCORE_NEED_ONLY_BYTES = 1 << 4, /* of the details, only those of links and other media */
};

/* A zeroed one wants no profile, and nothing else. */
struct sampling_wish {
	unsigned int needs;
	unsigned int counter; /* the COUNTER_BIT to take call chains from, if it is counted; or 0 */
	pid_t focus;	      /* if not 0, only this process has chains, and it has pages too */
	unsigned int uncore_needs;
	unsigned int task_needs;	    /* enum need; once wished for, they stay */
	pid_t monitored_pid, monitored_tid; /* to be put in a resctrl group; a TID of 0 is all */
};

enum sampler_choice {
	SAMPLER_AUTO,	  /* when a view needs samples, or counters give no remote share */
	SAMPLER_HARDWARE, /* all the time */
	SAMPLER_SOFTWARE, /* likewise */
	SAMPLER_OFF,
};

/* What is slow to read, and so is read for single processes, on request. */
enum detail {
	DETAIL_COMMAND = 1 << 0,
	DETAIL_PLACEMENT = 1 << 1,
	DETAIL_NAMES = 1 << 2, /* by source_ask_names() */
};

struct live_options {
	enum density density;
	uint64_t first_interval_ns, interval_ns;
	uint64_t intervals; /* after which it ends; 0 for no limit */
	unsigned int needs;
	uint64_t identify_ns; /* how soon those are read of a new task; 0 for as soon as is sensible
			       */
	bool with_isolated_cpus;
	enum sampler_choice sampler;
	uint32_t min_latency;	   /* in cycles; 0 for the sampler's default */
	struct sampling_wish wish; /* to begin with */
	/* The tasks to count if we may not count all: */
	const struct ids *pids; /* sorted */
	pid_t command_pid;	/* a child that has yet to exec, or 0 */
};

struct file_options {
	const char *path; /* "-" is standard input */
	struct span span;
	bool is_played; /* frames come at a person's pace, and there is no end */
	/* For perf.data, which is not cut into intervals yet: */
	uint64_t interval_ns; /* 0: one for all */
	unsigned int sample_needs;
};

/* Of a file that is played. Times are by the clock of the frames' end_ns. */
struct timeline {
	uint64_t origin_ns;	   /* the file's start, from which people count */
	uint64_t start_ns, end_ns; /* of what may be shown */
	bool is_playing;
};

struct source;

/* Counting has begun when this returns. Borrows what @options points to. */
int source_open_live(struct source **out, const struct live_options *options, struct error *err);
/* A recording or perf.data. Borrows what @options points to. */
int source_open_file(struct source **out, const struct file_options *options, struct error *err);
void source_close(struct source *source); /* accepts NULL */

/* Readable when a frame, or a detail that was asked for, has arrived. */
int source_fd(const struct source *source);
/*
 * Does not block. Sets *@frame to the next one, which the caller frees, or to NULL. Returns 0,
 * SOURCE_ENDED after the last frame, or -errno.
 */
int source_next(struct source *source, struct frame **frame, struct error *err);
#define SOURCE_ENDED 1

/* The faults that a file has survived so far, a line each. */
const struct strings *source_warnings(const struct source *source);

/* NULL unless it is a file that is played. */
const struct timeline *source_timeline(const struct source *source);
void source_play(struct source *source, bool is_playing);
/* These have the frame that they lead to come at once. A step is -1 or 1, and pauses. */
void source_step(struct source *source, int step);
void source_seek(struct source *source, struct moment moment);

/* Ends the current interval early, once it has lasted a second. */
void source_hurry(struct source *source);
/* Ends it now, as the last one. */
void source_finish(struct source *source);
/* The last frame may wait some seconds for late samples. After this it does not. */
void source_rush(struct source *source);

/* If it wants more than before, a frame with that follows within a second. */
void source_wish(struct source *source, struct sampling_wish wish);

/* Has @details of a process read, unless recent ones are at hand. */
void source_ask(struct source *source, const struct frame_process *process, bool may_have_changed,
		unsigned int details);
/* Has the code and variables of some of the profile's processes named. Returns 0 or -ENOMEM. */
int source_ask_names(struct source *source, struct frame *frame, const bool *processes);
/* Has the pages of one mapping located, for the profile's ranges. Returns 0 or -ENOMEM. */
int source_ask_ranges(struct source *source, struct frame *frame, pid_t pid, uint64_t start,
		      uint64_t end);
/*
 * Waits up to @patience_ns for what was asked, then adds what is at hand to @frame. Returns 0,
 * SOURCE_PENDING while names or ranges are still to come, or -ENOMEM.
 */
int source_answer(struct source *source, struct frame *frame, uint64_t patience_ns);
#define SOURCE_PENDING 1
#endif
