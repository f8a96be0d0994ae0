/* What a kind of source provides. The functions mean what those in source/source.h do. */
#ifndef NUMATOP_SESSION_OPERATIONS_H
#define NUMATOP_SESSION_OPERATIONS_H
#include "session/source.h"

/* Only for this machine. */
struct live_operations {
	void (*hurry)(struct source *source);
	void (*wanted)(struct source *source, struct frame_request wanted);
	void (*ask)(struct source *source, const struct frame_process *process,
		    bool may_have_changed, unsigned int details);
	int (*ask_names)(struct source *source, struct frame *frame, const bool *processes);
	int (*ask_ranges)(struct source *source, struct frame *frame, pid_t pid, uint64_t start,
			  uint64_t end);
	int (*answer)(struct source *source, struct frame *frame, uint64_t timeout_ns);
	void (*rush)(struct source *source);
};

/* Only for a file that is played. */
struct player_operations {
	void (*play)(struct source *source, bool is_playing);
	void (*step)(struct source *source, int step);
	void (*seek)(struct source *source, struct moment moment);
};

/* The first member of a source's own struct. */
struct source {
	int (*next)(struct source *source, struct frame **frame, struct error *err);
	void (*finish)(struct source *source);
	void (*close)(struct source *source);
	const struct live_operations *live;	/* or NULL */
	const struct player_operations *player; /* likewise */
	int ready_fd;
	struct strings warnings;
	struct timeline timeline;
};
#endif
