/* The address spaces of sampled processes. Reads /proc where records do not suffice. */
#ifndef NUMATOP_LIVE_SAMPLING_PROC_MAPS_H
#define NUMATOP_LIVE_SAMPLING_PROC_MAPS_H
#include "batch.h"

/* Zero it and set the root. */
struct spaces {
	const struct sysroot *root;
	struct idmap processes;
	struct address_space empty;
};

void spaces_apply(struct spaces *spaces, const struct batch_item *item, uint64_t now_ns);
/* Never NULL, and valid until the next call. It has the code, and the data if that is wanted. */
struct address_space *spaces_for(struct spaces *spaces, const struct sample *sample,
				 bool wants_data, uint64_t now_ns);
/* The same, without the mappings that have gone, unless that would cost too much. */
struct address_space *spaces_reread(struct spaces *spaces, pid_t pid, uint64_t now_ns);
/* Records were lost, so each is read again when it is next needed. */
void spaces_distrust(struct spaces *spaces);
/* Forgets those that have had no sample since @used_ns. */
void spaces_forget(struct spaces *spaces, uint64_t used_ns);
void spaces_free(struct spaces *spaces);
#endif
