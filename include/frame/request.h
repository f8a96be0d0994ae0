/*
 * What frames are to hold, and how they are to be made. What nobody needs is not read. All of this
 * is plain data, which views and front ends fill in and the session acts on.
 */
#ifndef NUMATOP_FRAME_REQUEST_H
#define NUMATOP_FRAME_REQUEST_H
#include "base/ids.h"
#include "frame/task_key.h"
#include "frame/time_range.h"

#include <sys/types.h>

enum need {
	/* Of the tasks, beyond those that ran. Once they have been requested, these stay. */
	NEED_IDLE_TASKS = 1 << 0,
	NEED_OWNERS = 1 << 1,
	NEED_CGROUPS = 1 << 2,
	NEED_EARLY_COMMANDS = 1 << 3, /* read before short-lived processes are gone */
	NEED_GROUPS = NEED_OWNERS | NEED_CGROUPS | NEED_EARLY_COMMANDS,
	TASK_NEEDS = NEED_IDLE_TASKS | NEED_GROUPS,

	/* Of the profile: */
	NEED_ACCESSES = 1 << 4,
	NEED_CHAINS = 1 << 5,
	NEED_LINES = 1 << 6,
	NEED_VARIABLES = 1 << 7,
	NEED_CODE_NAMES = 1 << 8,    /* files are kept at hand, in case their process exits */
	NEED_REGIONS = 1 << 9,	     /* where nobody will be able to look up an area's pages */
	NEED_LATENCIES = 1 << 10,    /* their spread; only a perf.data's reader ever omits it */
	NEED_AREAS = 1 << 11,	     /* which mapping; likewise */
	NEED_DATA_SOURCES = 1 << 12, /* and latencies, which only the hardware can tell */
	SAMPLE_NEEDS = (1 << 13) - NEED_ACCESSES,

	/* Of the uncore, beyond the bytes of the memory channels, which are always counted: */
	NEED_BANDWIDTH = 1 << 13,
	NEED_L3 = 1 << 14,
	NEED_ANY_UNCORE = 1 << 15,	  /* all that there is, and no note where there is none */
	NEED_DRAM_DIRECTIONS = 1 << 16,	  /* also the commands that are split by direction */
	NEED_ONLY_UNCORE_BYTES = 1 << 17, /* of the details, those of links and other media */
	UNCORE_NEEDS = (1 << 18) - NEED_BANDWIDTH,

	/* Slow to read, and so looked up only for the processes that a request names: */
	NEED_COMMAND = 1 << 18,
	NEED_PLACEMENT = 1 << 19,
	NEED_THP = 1 << 20,		/* with the placement */
	NEED_BINDING = 1 << 21,		/* every thread's affinity, the cpuset and the devices */
	NEED_VALID_PLACEMENT = 1 << 22, /* the binding, and a placement that still holds */
	PROCESS_NEEDS = (1 << 23) - NEED_COMMAND,

	NEED_BALANCING = 1 << 23, /* of all that ran; otherwise only of the busy processes */
	NEED_CGROUP_BALANCING = 1 << 24,
	NEED_DEVICES = 1 << 25,
	NEED_DEVICE_HOLDERS = 1 << 26,
	NEED_ACTIVE_GROUPS = 1 << 27, /* the owners of what ran, if there are several nodes */

	/* Of the profile too, but too costly for every recording: */
	NEED_STACKS = 1 << 28,	/* copies of them, so that chains need no frame pointers */
	NEED_OBJECTS = 1 << 29, /* first touches, and a command's allocations */
	COSTLY_SAMPLE_NEEDS = NEED_STACKS | NEED_OBJECTS,
};

/* For the frames that are still to come. A zeroed one wants only the tasks that ran. */
struct frame_request {
	unsigned int needs;
	unsigned int counter; /* the COUNTER_BIT to take call chains from, if it is counted; or 0 */
	pid_t focus;	      /* if not 0, only this process has chains, and it has pages too */
	pid_t monitored_pid, monitored_tid; /* to be put in a resctrl group; a TID of 0 is all */
};

struct process_request {
	struct task_key key;
	unsigned int needs;    /* of PROCESS_NEEDS */
	bool may_have_changed; /* otherwise an older result will do */
};

struct area_request {
	pid_t pid;
	uint64_t start, end; /* an end of 0 is no area */
};

/* All that a front end wants. It owns its arrays, and a zeroed one is empty. */
struct request {
	struct frame_request coming;
	/* The lookups for the frame at hand: */
	ARRAY(struct process_request) processes;
	bool *named;		  /* whose code and variables, by the profile's indexes; or NULL */
	bool spares_cold_code;	  /* files with few samples get names, but no sources */
	struct area_request area; /* whose pages are to be located */
};

static inline void request_clear_lookups(struct request *request)
{
	array_free(&request->processes);
	free(request->named);
	*request = (struct request){ request->coming };
}

enum precision {
	PRECISION_LOW,
	PRECISION_NORMAL,
	PRECISION_HIGH
};

enum sampler_choice {
	SAMPLER_AUTO,	  /* when a view needs samples, or counters give no remote share */
	SAMPLER_HARDWARE, /* all the time */
	SAMPLER_SOFTWARE, /* likewise */
	SAMPLER_OFF,
};

struct live_options {
	struct frame_request request; /* to begin with */
	enum precision precision;
	uint64_t first_interval_ns, interval_ns;
	bool hastens_first_frame; /* the time that starting takes comes off the first interval */
	uint64_t intervals;	  /* after which it ends; 0 for no limit */
	uint64_t identify_ns; /* how soon a new task's NEED_GROUPS are read; 0 for the default */
	bool with_isolated_cpus, with_exact_placement;
	enum sampler_choice sampler;
	uint32_t min_latency;	/* in cycles; 0 for the sampler's default */
	bool hides_own_command; /* which would match the text of a filter, because it holds it */
	/* The tasks to count if we may not count all: */
	const struct ids *pids;		   /* sorted */
	bool with_descendants;		   /* of those */
	pid_t command_pid;		   /* a child that has yet to exec, or 0 */
	struct tracker_ring *tracker_ring; /* into which it writes its allocations, or NULL */
	bool waits_for_downloads; /* of debug files, because no screen is held up by that */
};

struct file_options {
	const char *path; /* "-" is standard input */
	struct time_range range;
	bool is_played; /* frames come at a speed for people, and there is no end */
	/* For perf.data, which is not divided into intervals yet: */
	uint64_t interval_ns; /* 0: one for all */
	unsigned int needs;
	bool (*is_stopped)(void); /* or NULL; one interval can take long to read */
};

/* What a source returns in place of a frame after the last one. */
#define SOURCE_ENDED 1
#endif
