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
	struct limit passed;
	struct sysroot root;
	struct symbols *symbols; /* NULL until a name is looked up */
};

/* Takes one or more of perf's build id records. Returns 0 or -EBADMSG. */
int names_take_build_ids(struct names *names, struct scan *records);
/* Notes a MAP record, and makes up an inode for a file that has none.  */
void names_take_mapping(struct names *names, struct record *record);
/* Names the locations that @needs, of enum need, asks for. Returns 0 or -errno. */
int names_look_up(struct names *names, struct profile *profile, unsigned int needs,
		  struct error *err);
void names_free(struct names *names);
#endif
