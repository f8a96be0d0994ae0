/* Reads the code around a sampled IP without stopping its process, or moving or fetching a page. */
#ifndef NUMATOP_LIVE_SAMPLING_CODE_READER_H
#define NUMATOP_LIVE_SAMPLING_CODE_READER_H
#include "base/idmap.h"
#include "host/maps.h"
#include "platform/stall.h"

/* Zero it and set the root. */
struct code_reader {
	const struct sysroot *root;
	struct idmap descriptors;
	struct idmap windows; /* of code that cannot change, since hot code is sampled again */
};

/* Code that no file holds for good, and that may so have changed since it ran. */
bool code_can_change(const struct maps_entry *mapping);
/* False if the IP's own byte cannot be read. */
bool code_read(struct code_reader *reader, struct code_window *code, pid_t pid,
	       const struct maps_entry *mapping, uint64_t ip);
/* Lets go of the files, which keep their file systems busy. It can still be used. */
void code_reader_close(struct code_reader *reader);
/* The descriptor of a process's memory, which stays the reader's, or -errno. */
int code_reader_memory(struct code_reader *reader, pid_t pid);
#endif
