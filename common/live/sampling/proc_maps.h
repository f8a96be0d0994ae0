/* Keeps the engine's address spaces of live processes right, by /proc where records fall short. */
#ifndef NUMATOP_LIVE_SAMPLING_PROC_MAPS_H
#define NUMATOP_LIVE_SAMPLING_PROC_MAPS_H
#include "engine/aggregate.h"
#include "engine/maps_table.h"

/* Zero it and set the root. */
struct proc_maps {
	const struct sysroot *root;
	struct maps_table table;
	struct idmap pending_execs; /* how many of each PID are announced, but not yet applied */
};

/* Until it is applied, /proc shows a later program than the one that the samples are of. */
void proc_maps_announce_exec(struct proc_maps *maps, pid_t pid);

void proc_maps_apply(struct proc_maps *maps, const struct maps_change *change, uint64_t now_ns);
/* Never NULL, and valid until the next call. It has the code, and the data if that is wanted. */
struct address_space *proc_maps_for(struct proc_maps *maps, const struct sample *sample,
				    bool wants_data, uint64_t now_ns);
/* The same, without the mappings that have gone, unless that would cost too much. */
struct address_space *proc_maps_reread(struct proc_maps *maps, pid_t pid, uint64_t now_ns);
/* Records were lost, so each is read again when it is next needed. */
void proc_maps_distrust(struct proc_maps *maps);
void proc_maps_free(struct proc_maps *maps);

#endif
