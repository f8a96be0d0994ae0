#include "live/lookup/symbolizer.h"

#include "base/worker.h"
#include "known_names.h"
#include "symbols/symbols.h"
#include <limits.h>

enum {
	MAX_WAITING_RETAINS = 1024,
	FRAMES_PER_TRIM = 4,
	/* One marks what is unused, the next frees it. A third is for files retained late. */
	TRIMS_TO_EMPTY = 3,
	MIN_HOT_SAMPLES = 10
};

/* The worker's own. */
struct symbolizer_state {
	struct sysroot root;
	struct symbols *symbols;
	enum kept_names kept_names;
};

struct job_area {
	pid_t pid;
	enum area_kind kind;
	struct maps_entry mapping; /* its name is owned */
};

struct job_location {
	uint32_t index, area; /* in the profile; in the job */
	uint64_t address;
	bool is_data, wants_source, wants_detail;
	char *name, *source, *detail;
	uint64_t offset, bytes;
};

/* It holds copies of what it needs, because its frame may be gone before it is done. */
struct symbolizer_job {
	struct job job;
	uint64_t frame_ns;
	ARRAY(struct job_area) areas;
	ARRAY(struct job_location) locations;
	struct profile_ranges ranges;
	bool spares_cold_code;
};

/* What has been requested for one frame. A paused screen and the dump hold different ones. */
struct frame_lookups {
	bool *named; /* by the profile's indexes of processes */
	struct area_request area;
	ARRAY(struct symbolizer_job *) done;
};

struct symbolizer {
	struct worker *worker;
	struct idmap frames; /* their lookups, by their end_ns */
	struct known_names known;
	uint64_t newest_frame_ns, frame_count;
	unsigned int trims_left;
};

static void destroy_state(void *argument)
{
	struct symbolizer_state *state = argument;

	symbols_close(state->symbols);
	sysroot_close(&state->root);
	free(state);
}

static void destroy_job(struct job *base)
{
	struct symbolizer_job *job = (struct symbolizer_job *)base;

	array_for_each(area, &job->areas)
		free((char *)area->mapping.name);
	array_for_each(location, &job->locations) {
		free(location->name);
		free(location->source);
		free(location->detail);
	}
	array_free(&job->areas);
	array_free(&job->locations);
	array_free(&job->ranges.pages);
	free(job);
}

static void name_location(struct symbols *symbols, const struct job_area *area,
			  struct job_location *location)
{
	struct symbol symbol = { 0 };
	bool is_found;

	if (area->kind == AREA_KERNEL)
		is_found = symbols_find_kernel(symbols, location->address, &symbol);
	else if (location->is_data)
		is_found = symbols_find_variable(symbols, area->pid, &area->mapping,
						 location->address, &symbol);
	else
		is_found = symbols_find_code(symbols, area->pid, &area->mapping, location->address,
					     location->wants_source, &symbol);
	if (!is_found)
		return;
	location->offset = symbol.offset;
	location->name = estrdup(symbol.name);
	location->source = estrdup(symbol.source);
	location->bytes = symbol.bytes;
	if (location->wants_detail && area->kind != AREA_KERNEL)
		location->detail =
			estrdup((location->is_data ? symbols_find_member : symbols_find_inlined)(
				symbols, &(struct mapped_address){ area->pid, NULL, &area->mapping,
								   location->address }));
}

static bool name_locations(struct job *base, void *argument)
{
	struct symbolizer_job *job = (struct symbolizer_job *)base;
	struct symbolizer_state *state = argument;

	/* A file that has been hot has its lines already. */
	state->kept_names = job->spares_cold_code ? KEEP_SYMBOLS : KEEP_SYMBOLS_AND_LINES;
	array_for_each(location, &job->locations)
		name_location(state->symbols, &job->areas.items[location->area], location);
	return true;
}

static bool trim(struct job *base, void *argument)
{
	(void)base;
	symbols_trim(((struct symbolizer_state *)argument)->symbols);
	return false;
}

static bool locate_pages(struct job *base, void *argument)
{
	struct profile_ranges *ranges = &((struct symbolizer_job *)base)->ranges;
	struct symbolizer_state *state = argument;

	ranges->failure = page_ranges_read(&ranges->pages, &state->root, ranges->pid, ranges->start,
					   ranges->end);
	ranges->is_read = true;
	return true;
}

static bool retain_file(struct job *base, void *argument)
{
	const struct job_area *area = ((struct symbolizer_job *)base)->areas.items;
	struct symbolizer_state *state = argument;

	symbols_retain(state->symbols, area->pid, &area->mapping);
	return false;
}

static bool let_go(void *argument)
{
	const struct symbolizer_state *state = argument;

	return symbols_let_go(state->symbols, state->kept_names);
}

int symbolizer_open(struct symbolizer **out, int notify_fd, bool waits_for_downloads,
		    struct error *err)
{
	struct symbolizer_state *state = ecalloc(1, sizeof(*state));
	struct worker *worker;
	int rc = sysroot_open(&state->root, NULL, err);

	if (rc < 0) {
		free(state);
		return rc;
	}
	state->symbols = symbols_open(&state->root);
	state->kept_names = KEEP_SYMBOLS_AND_LINES;
	if (waits_for_downloads)
		symbols_wait_for_downloads(state->symbols, DOWNLOADS_WAIT_NS);
	rc = worker_open(&worker, state, destroy_state, notify_fd, err);
	if (rc < 0)
		return rc;
	worker_set_chore(worker, let_go);
	*out = ecalloc(1, sizeof(**out));
	(*out)->worker = worker;
	return 0;
}

static void free_lookups(struct frame_lookups *lookups)
{
	if (!lookups)
		return;
	array_for_each(job, &lookups->done)
		destroy_job(&(*job)->job);
	array_free(&lookups->done);
	free(lookups->named);
	free(lookups);
}

void symbolizer_close(struct symbolizer *symbolizer)
{
	struct frame_lookups *lookups;

	if (!symbolizer)
		return;
	worker_close(symbolizer->worker);
	idmap_for_each(lookups, &symbolizer->frames)
		free_lookups(lookups);
	idmap_free(&symbolizer->frames);
	known_names_free(&symbolizer->known);
	free(symbolizer);
}

void symbolizer_forget(struct symbolizer *symbolizer, const struct frame *frame)
{
	free_lookups(idmap_remove(&symbolizer->frames, frame->end_ns));
}

static struct symbolizer_job *new_job(bool (*run)(struct job *, void *), uint64_t frame_ns)
{
	struct symbolizer_job *job = emalloc(sizeof(*job));

	*job = (struct symbolizer_job){ { .run = run, .destroy = destroy_job }, frame_ns };
	return job;
}

static void add_area(struct symbolizer_job *job, pid_t pid, enum area_kind kind,
		     struct maps_entry mapping)
{
	mapping.name = estrdup(mapping.name);
	*array_push(&job->areas) = (struct job_area){ pid, kind, mapping };
}

void symbolizer_retain(void *symbolizer, pid_t pid, const struct maps_entry *mapping)
{
	struct symbolizer_job *job = new_job(retain_file, 0);

	add_area(job, pid, AREA_MAPPING, *mapping);
	worker_post(((struct symbolizer *)symbolizer)->worker, &job->job, MAX_WAITING_RETAINS);
}

static bool can_name(const struct profile_area *area, const bool *processes)
{
	return processes[area->key.process] &&
	       (area->key.kind == AREA_MAPPING || area->key.kind == AREA_KERNEL);
}

/* By area: the samples in its code or in what that calls directly. The caller frees it. */
static uint64_t *count_code_samples(const struct profile *profile)
{
	uint64_t *samples = ecalloc(profile->areas.count, sizeof(*samples));
	const struct profile_location *locations = profile->locations.items;

	array_for_each(entry, &profile->entries) {
		const struct profile_location *own;

		if (entry->key.location == NO_ENTRY)
			continue;
		own = &locations[entry->key.location];
		samples[own->key.area] += entry->sum.samples;
		if (own->key.caller < DATA_LOCATION &&
		    locations[own->key.caller].key.area != own->key.area)
			samples[locations[own->key.caller].key.area] += entry->sum.samples;
	}
	/* However few its samples, a contended line is worth its source. */
	array_for_each(access, &profile->line_accesses)
		if (access->hitm && access->key.location != NO_ENTRY)
			samples[locations[access->key.location].key.area] += MIN_HOT_SAMPLES;
	return samples;
}

static void add_locations(struct symbolizer_job *job, const struct profile *profile,
			  const struct request *request, const bool *except)
{
	uint64_t *samples = request->spares_cold_code ? count_code_samples(profile) : NULL;
	struct idmap job_areas = { 0 }; /* by the profile's indexes */
	bool *details = profile_wanted_details(profile);

	for (uint32_t i = 0; i < profile->locations.count; i++) {
		const struct profile_location *location = &profile->locations.items[i];
		const struct profile_area *area = &profile->areas.items[location->key.area];
		bool is_data = location->key.caller == DATA_LOCATION;
		bool is_cold = samples && !is_data && samples[location->key.area] < MIN_HOT_SAMPLES;
		ptrdiff_t at;

		if (!can_name(area, request->named) || except[area->key.process])
			continue;
		at = idmap_get_index(&job_areas, location->key.area);
		if (at < 0) {
			at = (ptrdiff_t)job->areas.count;
			idmap_put_index(&job_areas, location->key.area, job->areas.count);
			add_area(job, profile_process_key(profile, area->key.process).id,
				 area->key.kind, profile_area_mapping(area));
		}
		*array_push(&job->locations) =
			(struct job_location){ i,	(uint32_t)at, location->key.address,
					       is_data, !is_cold,     details[i] && !is_cold };
	}
	idmap_free(&job_areas);
	free(details);
	free(samples);
}

static void request_names(struct symbolizer *symbolizer, struct frame_lookups *lookups,
			  const struct frame *frame, const struct request *request)
{
	struct symbolizer_job *job = new_job(name_locations, frame->end_ns);

	job->spares_cold_code = request->spares_cold_code;
	add_locations(job, frame->profile, request, lookups->named);
	for (size_t i = 0; i < frame->profile->processes.count; i++)
		lookups->named[i] |= request->named[i];
	if (job->locations.count)
		worker_post(symbolizer->worker, &job->job, UINT_MAX);
	else
		destroy_job(&job->job);
}

static bool is_of_area(const struct profile_ranges *ranges, struct area_request area)
{
	return ranges->pid == area.pid && ranges->start == area.start && ranges->end == area.end;
}

static void request_pages(struct symbolizer *symbolizer, struct frame_lookups *lookups,
			  const struct frame *frame, struct area_request area)
{
	struct profile_ranges ranges = { .pid = area.pid, .start = area.start, .end = area.end };
	struct symbolizer_job *job;

	if (is_of_area(&ranges, lookups->area))
		return;
	lookups->area = area;
	job = new_job(locate_pages, frame->end_ns);
	job->ranges = ranges;
	worker_post(symbolizer->worker, &job->job, UINT_MAX);
}

/* It goes on after the last request for names, so that no table or helper stays for good. */
static void trim_if_due(struct symbolizer *symbolizer, const struct frame *frame)
{
	if (!symbolizer->trims_left || frame->end_ns <= symbolizer->newest_frame_ns)
		return;
	symbolizer->newest_frame_ns = frame->end_ns;
	if (++symbolizer->frame_count % FRAMES_PER_TRIM)
		return;
	if (!--symbolizer->trims_left)
		known_names_free(&symbolizer->known);
	worker_post(symbolizer->worker, &new_job(trim, 0)->job, UINT_MAX);
}

static void request_lookups(struct symbolizer *symbolizer, const struct frame *frame,
			    const struct request *request)
{
	struct frame_lookups *lookups = idmap_get(&symbolizer->frames, frame->end_ns);

	if (!lookups) {
		lookups = idmap_put_new(&symbolizer->frames, frame->end_ns, sizeof(*lookups));
		lookups->named = ecalloc(frame->profile->processes.count, sizeof(*lookups->named));
	}
	if (request->named)
		request_names(symbolizer, lookups, frame, request);
	if (request->area.end)
		request_pages(symbolizer, lookups, frame, request->area);
}

void symbolizer_request(struct symbolizer *symbolizer, const struct frame *frame,
			const struct request *request)
{
	if (frame->profile)
		request_lookups(symbolizer, frame, request);
	if (request->named || request->coming.needs & NEED_CODE_NAMES)
		symbolizer->trims_left = TRIMS_TO_EMPTY;
	trim_if_due(symbolizer, frame);
}

bool symbolizer_wait(struct symbolizer *symbolizer, uint64_t timeout_ns)
{
	return worker_wait(symbolizer->worker, timeout_ns);
}

/* Sorts the finished jobs by frame, and returns the lookups of @frame, or NULL. */
static struct frame_lookups *take_results(struct symbolizer *symbolizer, const struct frame *frame)
{
	for (struct job *base; (base = worker_take(symbolizer->worker));) {
		struct symbolizer_job *job = (struct symbolizer_job *)base;
		struct frame_lookups *lookups = idmap_get(&symbolizer->frames, job->frame_ns);

		if (lookups)
			*array_push(&lookups->done) = job;
		else
			destroy_job(base);
	}
	return idmap_get(&symbolizer->frames, frame->end_ns);
}

bool symbolizer_has_results(struct symbolizer *symbolizer, const struct frame *frame)
{
	const struct frame_lookups *lookups = take_results(symbolizer, frame);

	return lookups && lookups->done.count;
}

static void apply_job(struct symbolizer_job *job, struct profile *profile, struct area_request area)
{
	if (job->ranges.is_read && is_of_area(&job->ranges, area)) {
		array_free(&profile->ranges.pages);
		profile->ranges = job->ranges;
		job->ranges = (struct profile_ranges){ 0 };
	}
	array_for_each(result, &job->locations) {
		struct profile_location *location = &profile->locations.items[result->index];

		free(location->name);
		free(location->source);
		free(location->detail);
		location->name = result->name;
		location->source = result->source;
		location->name_offset = result->offset;
		location->detail = result->detail;
		location->bytes = result->bytes;
		result->name = result->source = result->detail = NULL;
	}
	destroy_job(&job->job);
}

void symbolizer_apply(struct symbolizer *symbolizer, struct frame *frame)
{
	struct frame_lookups *lookups = take_results(symbolizer, frame);
	struct profile *profile = frame->profile;

	if (!lookups)
		return;
	array_for_each(job, &lookups->done)
		apply_job(*job, profile, lookups->area);
	lookups->done.count = 0;
	/* Only a screen shows a frame before its names have come. */
	if (profile->focus)
		known_names_exchange(&symbolizer->known, profile);
	/* Also those whose names are late, so that they count among the unnamed. */
	array_for_each(location, &profile->locations)
		location->was_looked_up |=
			can_name(&profile->areas.items[location->key.area], lookups->named);
}
