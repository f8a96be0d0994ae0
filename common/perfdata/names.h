/* The build ids of a file's mappings, and the names that this host's files give by those ids. */
#ifndef NUMATOP_PERFDATA_NAMES_H
#define NUMATOP_PERFDATA_NAMES_H
#include "base/idmap.h"
#include "format.h"
#include "frame/profile.h"
#include "symbols/symbols.h"

/* A zeroed one is empty. */
struct names {
	struct idmap files;
	struct idmap jit_dumps; /* their paths, by PID */
	struct recorded_kernel kernel;
	bool waits_for_downloads;
	bool trusts_jit_files; /* they have no build id, and a PID means nothing on another host */
	struct limit passed;
	struct sysroot root;
	struct symbols *symbols; /* NULL until a name is looked up */
};

/* Takes one or more of perf's build id records. Returns 0 or -EBADMSG. */
int names_take_build_ids(struct names *names, struct scan *records);
/* Notes a MAP record, and makes up an inode for a file that has none. */
void names_take_mapping(struct names *names, struct record *record);
/* Takes the body of a record of the kernel's own mapping. @is_mmap2 tells its layout. */
void names_take_kernel(struct names *names, struct scan body, bool is_mmap2, uint16_t misc);
/* As in struct unwinder. */
bool names_find_rule(void *names, pid_t pid, const struct maps_entry *mapping, uint64_t address,
		     struct unwind_rule *rule);
/* Names the locations that @needs, of enum need, asks for. Returns 0 or -errno. */
int names_look_up(struct names *names, struct profile *profile, unsigned int needs,
		  struct error *err);
void names_free(struct names *names);
#endif
