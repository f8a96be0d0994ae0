/* Why a frame's figures are missing or in doubt, and what would help. */
#ifndef NUMATOP_FRAME_NOTE_H
#define NUMATOP_FRAME_NOTE_H
#include "base/array.h"

#include <stdint.h>

#define MAX_NOTES 256

/* Recordings hold these numbers, so a new one goes last. Their words are in note.c. */
enum note_code {
	NOTE_OTHER, /* only its text is known: a file's warning, or a note of another release */
	NOTE_NO_COUNTERS,
	NOTE_NO_RMA_OR_LMA,
	NOTE_NO_RMA,
	NOTE_NO_LMA,
	NOTE_NO_CPI,
	NOTE_NO_BANDWIDTH,
	NOTE_NO_L3,
	NOTE_CPUS_LEFT_OUT,
	NOTE_TASKS_HIDDEN,
	NOTE_ONLY_PROC,
	NOTE_ONLY_PROC_WITHOUT_TARGET,
	NOTE_USER_MODE_ONLY,
	NOTE_THREADS_NOT_COUNTED,
	NOTE_RECORDS_LOST,
	NOTE_TIME_UNATTRIBUTED,
	NOTE_COUNTERS_CONTENDED,
	NOTE_COUNTERS_THROTTLED,
	NOTE_SUB_NUMA,
	NOTE_CPU_CAVEAT,
	NOTE_HOTPLUG,
	NOTE_KVM_RELOADED,
	NOTE_GUESTS_NOT_COUNTED,
	NOTE_TASKS_COALESCED,
	NOTE_CLOCK_JUMPED,
	NOTE_READINGS_LATE,
	NOTE_UNCORE_GAP,
	NOTE_UNCORE_UNREADABLE,
	NOTE_UNCORE_SHARED,
	NOTE_NO_DRAM_DIRECTIONS,
	NOTE_NO_SAMPLES,
	NOTE_THREADS_NOT_SAMPLED,
	NOTE_NO_DATA_SOURCES,
	NOTE_FILE_WITHOUT_SAMPLES,
	NOTE_SAMPLER_THROTTLED,
	NOTE_SAMPLER_DISPLACED,
	NOTE_SAMPLER_ALTERNATES,
	NOTE_SPE_COLLISIONS,
	NOTE_SAMPLES_LATE,
	NOTE_LAST_SAMPLES_LOST,
	NOTE_PAGES_MIGRATED,
	NOTE_VAGUE_LOCAL_LOADS,
	NOTE_HITM_AS_PEER,
	NOTE_HITM_UNKNOWN,
	NOTE_TOO_MANY_NOTES,
	NOTE_NAMES_LATE,
	NOTE_PLACEMENT_DENIED,
	NOTE_PLACEMENT_DEFERRED,
	NOTE_PLACEMENT_UNSURE,
	NOTE_VIEW_NOT_IN_FILE,
	NOTE_CHAINS_NOT_RECORDED,
	NOTE_DEVICES_LATE,
	NOTE_DEVICES_NOT_IN_FILE,
	NOTE_DEVICE_HOLDERS_UNKNOWN,
	NOTE_NO_BALANCING,
	NOTE_CODE_UNNAMED,
	NOTE_NO_ALLOCATION_SITES,
	NOTE_NO_FIRST_TOUCH,
	NOTE_OBJECTS_LEFT_OUT,
	NOTE_OBJECTS_NOT_RECORDED,
	NOTE_SAMPLER_SHARES_COUNTER,
	NOTE_IDLE_LEFT_OUT,
	NOTE_CODES
};

/* Any of the texts may be NULL. Those of a recording are untrusted. */
struct note {
	uint32_t code; /* enum note_code */
	/* Where the code's own words do not tell: */
	const char *subject; /* what it is about, such as a CPU's title */
	const char *reason, *remedy;
	const char *text; /* the whole sentence, which is all that a file keeps of the above */
};

/* It owns the texts of its notes. A zeroed one is empty. */
struct notes {
	ARRAY_FIELDS(struct note);
};

/* notes_add(notes, NOTE_NO_CPI, .reason = ...) appends a copy, unless the list has that note. */
#define notes_add(notes, ...) notes_add_note(notes, &(struct note){ __VA_ARGS__ })
void notes_add_note(struct notes *notes, const struct note *note);
void notes_add_all(struct notes *notes, const struct notes *more);
/* The first with that code, or NULL. */
const struct note *notes_find(const struct notes *notes, enum note_code code);
void notes_free(struct notes *notes);

/* "No CPI: this virtual machine has no PMU; use a bare-metal host". The caller frees it. */
char *note_format(const struct note *note);
/* Adds the sentences that @sentences does not have yet. */
void notes_format(const struct notes *notes, struct strings *sentences);
#endif
