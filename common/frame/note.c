#include "frame/note.h"

#include "base/memory.h"
#include <string.h>

/* In the first, {} stands for the note's subject. */
static const struct {
	const char *consequence, *reason, *remedy;
} words[NOTE_CODES] = {
	/* clang-format off */
	[NOTE_OTHER] = { "" },
	[NOTE_NO_COUNTERS] = { "No RMA, LMA or CPI" },
	[NOTE_NO_RMA_OR_LMA] = { "No RMA or LMA" },
	[NOTE_NO_RMA] = { "No RMA" },
	[NOTE_NO_LMA] = { "No LMA" },
	[NOTE_NO_CPI] = { "No CPI" },
	[NOTE_NO_BANDWIDTH] = { "No bandwidth" },
	[NOTE_NO_L3] = { "No L3 figures" },
	[NOTE_CPUS_LEFT_OUT] = { "Not all CPUs are counted" },
	[NOTE_TASKS_HIDDEN] = { "Some tasks are missing" },
	[NOTE_ONLY_PROC] = { "Only /proc is read, which misses short-lived tasks" },
	[NOTE_ONLY_PROC_WITHOUT_TARGET] = {
		"Without -p or a command, only /proc is read, which misses short-lived tasks" },
	[NOTE_USER_MODE_ONLY] = {
		"Counts are for user mode only, and their split by node is an estimate" },
	[NOTE_THREADS_NOT_COUNTED] = { "Some threads have no counts" },
	[NOTE_RECORDS_LOST] = { "The kernel lost records, so some CPU time has no known task",
		.remedy = "raise ulimit -l, or use -s low" },
	[NOTE_TIME_UNATTRIBUTED] = {
		"Over 1% of the CPU time has no known task; the nodes show how much" },
	[NOTE_COUNTERS_CONTENDED] = {
		"Other users hold hardware counters, so some counts are statistical or missing",
		.remedy = "stop them, or set kernel.nmi_watchdog=0" },
	[NOTE_COUNTERS_THROTTLED] = { "The kernel throttled sampling, so some counts are missing",
		.remedy = "raise kernel.perf_event_max_sample_rate, or use -s high" },
	[NOTE_SUB_NUMA] = { "On {}, RMA may leave out the other nodes of the same socket" },
	[NOTE_CPU_CAVEAT] = { "On {}" },
	[NOTE_HOTPLUG] = { "A CPU went offline or came online, so some of its time may be missing" },
	[NOTE_KVM_RELOADED] = { "KVM was loaded or unloaded, so the counters were opened anew, "
		"and some counts may be missing" },
	[NOTE_GUESTS_NOT_COUNTED] = { "Virtual machines have no counts, because counting them here "
		"could keep KVM from giving one its mediated PMU",
		.remedy = "run numatop in the guest" },
	[NOTE_TASKS_COALESCED] = { "Over 100,000 tasks started in one interval, so exited ones are "
		"summed in rows without an id or a command line",
		.remedy = "lower --interval" },
	[NOTE_CLOCK_JUMPED] = { "The wall clock was set, or the machine slept, so the time of day "
		"jumps; no other figure depends on it" },
	[NOTE_READINGS_LATE] = { "numatop was stopped or starved between two intervals, so one has "
		"some of the other's time and counts" },
	[NOTE_UNCORE_GAP] = { "Some counts of memory controllers, links or caches are missing for {}" },
	[NOTE_UNCORE_UNREADABLE] = { "No counts of memory controllers, links or caches", "a PMU cannot be read in sysfs" },
	[NOTE_UNCORE_SHARED] = { "The memory channels' bytes are estimated, because another "
		"program, such as numatop serve, holds some of their counters" },
	[NOTE_NO_DRAM_DIRECTIONS] = { "Only the memory controllers of AMD Zen 4 and later count "
		"their commands by direction" },
	[NOTE_NO_SAMPLES] = { "No memory samples" },
	[NOTE_THREADS_NOT_SAMPLED] = { "Some threads have no memory samples" },
	[NOTE_NO_DATA_SOURCES] = { "No latencies, data sources or contended lines" },
	[NOTE_FILE_WITHOUT_SAMPLES] = {
		"No memory samples in this file: record them with `perf mem record -a --phys-data`" },
	[NOTE_SAMPLER_THROTTLED] = {
		"The kernel throttled the sampler, so bursts have too few samples" },
	[NOTE_SAMPLER_DISPLACED] = { "The sampler lacked its counters for part of the time, so some "
		"CPUs or tasks have too few samples",
		.remedy = "stop other perf users" },
	[NOTE_SAMPLER_ALTERNATES] = { "{} cannot count RMA and LMA at once, so all events take "
		"turns, and the samples are from part of the time" },
	[NOTE_SPE_COLLISIONS] = {
		"SPE skipped samples while it followed a slow access, so such accesses have too few",
		.remedy = "use -s low" },
	[NOTE_SAMPLES_LATE] = { "An interval's memory samples were late, and count in the next",
		"a process held its mmap lock, or numatop was starved" },
	[NOTE_LAST_SAMPLES_LOST] = { "The last memory samples were late, and are lost",
		"a process held its mmap lock, or numatop was starved" },
	[NOTE_PAGES_MIGRATED] = {
		"Pages migrated, so the estimates are of a placement that is changing" },
	[NOTE_VAGUE_LOCAL_LOADS] = { "This sampler's local loads can include other nodes': record "
		"with `--phys-data --sample-cpu` to tell them apart" },
	[NOTE_HITM_AS_PEER] = { "HITM counts every load that another core's cache served, because "
		"this CPU does not say whether the line was modified" },
	[NOTE_HITM_UNKNOWN] = { "No HITM or contended lines",
		"this CPU does not say whether a load found its line modified" },
	[NOTE_TOO_MANY_NOTES] = { "Notes past the limit of 256 are left out" },
	[NOTE_NAMES_LATE] = { "Some names were not read in time, so their addresses are shown" },
	[NOTE_PLACEMENT_DENIED] = { "The nodes of other users' pages are not known",
		.remedy = "run as root, with CAP_SYS_PTRACE" },
	[NOTE_PLACEMENT_DEFERRED] = { "The nodes of some processes' pages are not read yet",
		"numatop spends at most 1% of its time on that", "run longer, or choose processes with -p" },
	[NOTE_PLACEMENT_UNSURE] = { "The nodes of a large process's pages are not known",
		"a sample of them missed too many",
		"--exact-placement counts them, but makes the process wait" },
	[NOTE_VIEW_NOT_IN_FILE] = { "No {}", "the file has no such counts",
		"numatop doctor on its machine says why" },
	[NOTE_CHAINS_NOT_RECORDED] = { "This event's call chains were not recorded",
		.remedy = "use numatop record --event" },
	[NOTE_DEVICES_LATE] = { "No devices", "they were not read" },
	[NOTE_DEVICES_NOT_IN_FILE] = { "No devices", "the file does not list them" },
	[NOTE_DEVICE_HOLDERS_UNKNOWN] = { "Who holds the devices is not known",
		"searching every process takes root, and on a large machine some intervals" },
	[NOTE_NO_BALANCING] = { "No counts of migrated pages",
		"this kernel has no NUMA balancing, or the file does not tell of it" },
	[NOTE_CODE_UNNAMED] = { "Much of the sampled code {} has no names" },
	[NOTE_NO_ALLOCATION_SITES] = { "Objects are named only by their first touch" },
	[NOTE_NO_FIRST_TOUCH] = { "First touches are not known" },
	[NOTE_OBJECTS_LEFT_OUT] = { "{} allocations or first touches were past the limits for "
		"objects, so their memory is named less precisely" },
	[NOTE_OBJECTS_NOT_RECORDED] = { "The file has no allocation sites or first touches",
		.remedy = "use numatop record --objects" },
	[NOTE_SAMPLER_SHARES_COUNTER] = { "Counters take turns, so some counts are missing. {} has "
		"one counter for both its memory samples and RMA, and other programs may hold more" },
	[NOTE_IDLE_LEFT_OUT] = { "Idle processes are left out", .remedy = "add | less to see them" },
	/* clang-format on */
};

static bool is_same_text(const char *a, const char *b)
{
	return !strcmp(a ?: "", b ?: "");
}

static bool is_same_note(const struct note *a, const struct note *b)
{
	return a->code == b->code && is_same_text(a->subject, b->subject) &&
	       is_same_text(a->reason, b->reason) && is_same_text(a->remedy, b->remedy) &&
	       is_same_text(a->text, b->text);
}

void notes_add_note(struct notes *notes, const struct note *note)
{
	array_for_each(known, notes)
		if (is_same_note(known, note))
			return;
	*array_push(notes) =
		(struct note){ note->code, estrdup(note->subject), estrdup(note->reason),
			       estrdup(note->remedy), estrdup(note->text) };
}

/* Each is compared with all before it, so their number bounds the work. */
void notes_add_all(struct notes *notes, const struct notes *more)
{
	for (size_t i = 0; i < more->count && notes->count < MAX_NOTES; i++)
		notes_add_note(notes, &more->items[i]);
	if (notes->count == MAX_NOTES)
		notes_add(notes, NOTE_TOO_MANY_NOTES);
}

const struct note *notes_find(const struct notes *notes, enum note_code code)
{
	array_for_each(note, notes)
		if (note->code == code)
			return note;
	return NULL;
}

void notes_free(struct notes *notes)
{
	array_for_each(note, notes) {
		free((char *)note->subject);
		free((char *)note->reason);
		free((char *)note->remedy);
		free((char *)note->text);
	}
	array_free(notes);
}

char *note_format(const struct note *note)
{
	const char *consequence = words[note->code].consequence;
	const char *reason = note->reason ?: words[note->code].reason;
	const char *remedy = note->remedy ?: words[note->code].remedy;
	const char *gap = strchrnul(consequence, '{');

	if (note->text)
		return estrdup(note->text);
	return easprintf("%.*s%s%s%s%s%s%s", (int)(gap - consequence), consequence,
			 note->subject ?: "", *gap ? gap + strlen("{}") : "", reason ? ": " : "",
			 reason ?: "", remedy ? "; " : "", remedy ?: "");
}

void notes_format(const struct notes *notes, struct strings *sentences)
{
	array_for_each(note, notes) {
		char *sentence = note_format(note);

		strings_add(sentences, "%s", sentence);
		free(sentence);
	}
}
