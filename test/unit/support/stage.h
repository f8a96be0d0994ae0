/* For the symbols tests: the sample programs, running or loaded, and questions about them. */
#ifndef NUMATOP_TEST_STAGE_H
#define NUMATOP_TEST_STAGE_H
#include "fixture.h"

#include "symbols/symbols.h"
#include <limits.h>

/* Where the debug file of first.so and stripped.so belongs. */
#define DEBUG_FILE "usr/lib/debug/.build-id/11/11111111111111.debug"

struct path {
	char text[PATH_MAX];
};

struct named_mapping {
	struct maps_entry entry;
	struct path name;
};

/* An address and the mapping of a file that holds it, or else the nearest below. */
struct place {
	pid_t pid;
	uint64_t address;
	struct named_mapping mapping;
};

struct stage {
	struct fixture *fixture; /* with a link to /proc, so that it can be our own root */
	struct sysroot host;
	struct symbols *symbols;
	pid_t target;
	int target_input;
	char told[1024];
	void *plugin;
	uint64_t plugin_line; /* of its hidden function */
};

int stage_set_up(void **state);
int stage_tear_down(void **state);
#define stage_test(test) cmocka_unit_test_setup_teardown(test, stage_set_up, stage_tear_down)
/* Forgets all names. */
void stage_reopen(struct stage *stage, const struct sysroot *root);

struct path sample_path(const char *name);
struct path stage_path(const struct stage *stage, const char *name);
/* Makes the directories on the way to @name, and removes what is there. */
struct path stage_vacate(const struct stage *stage, const char *name);
/* Writes over a file that is there, which keeps its inode. */
struct path stage_copy(const struct stage *stage, const char *sample, const char *name);

struct launch {
	const char *program, *plugin, *root;
	bool (*prepare)(const struct stage *stage); /* in the child */
};

/* Skips the test if we lack the rights for @root or @prepare. */
void stage_start(struct stage *stage, struct launch launch);
void stage_stop(struct stage *stage);
uint64_t stage_told(const struct stage *stage, const char *key);
struct place stage_place(const struct stage *stage, const char *key);
/* Loads a plugin here, in place of the last. Returns the place of its hidden function. */
struct place stage_load(struct stage *stage, const char *path);
void stage_unload(struct stage *stage);
/*
 * Makes the fixture our root, and gives @place to a made-up process whose root is the fixture's
 * directory @root, such as "/jail" or "". Its file must be below that. Once for each test.
 */
struct place stage_adopt(struct stage *stage, struct place place, const char *root);

struct place place_of(const struct stage *stage, pid_t pid, uint64_t address);
/* As if @path had been mapped there instead. */
struct place place_in_file(struct place place, const char *path);
/* With a range that /proc/PID/map_files lacks, so that root too must go by the name. */
struct place place_by_name(struct place place);

void stage_retain(const struct stage *stage, struct place place);
uint64_t offset_at(const struct stage *stage, struct place place); /* within its function */
/* These return "-" for nothing. */
const char *code_at(const struct stage *stage, struct place place);
const char *source_at(const struct stage *stage, struct place place);
const char *variable_at(const struct stage *stage, struct place place, uint64_t *offset);
void assert_source(const struct stage *stage, struct place place, const char *file, uint64_t line);
#endif
