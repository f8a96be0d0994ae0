#include "live/lookup/symbolizer.h"

#include "base/memory.h"
#include "base/worker.h"
#include "symbols/symbols.h"
#include <limits.h>
#include <string.h>

/* A paused screen and the dump look at different frames, so an answer may have to wait. */
enum {
	MAX_HELD_ANSWERS = 8,
	MAX_WAITING_RETAINS = 1024,
	FRAMES_PER_TRIM = 4
};

struct symbolizer {
	struct worker *worker;
	ARRAY(struct question *) held;
	uint64_t last_frame_ns, frames;
};

/* The worker's own. */
struct tools {
	struct sysroot root;
	struct symbols *symbols;
};

struct asked_area {
	pid_t pid;
	enum area_kind kind;
	struct maps_entry mapping; /* its name is owned */
};

struct asked_location {
	uint32_t index, area; /* in the profile; in the question */
	uint64_t address;
	bool is_data;
	char *name, *source;
	uint64_t offset;
};

/* With no locations and no wish for ranges, it only retains its areas' files. */
struct question {
	struct job job;
	uint64_t frame_ns;
	ARRAY(struct asked_area) areas;
	ARRAY(struct asked_location) locations;
	struct profile_ranges ranges;
	bool trims;
};

static void destroy_tools(void *state)
{
	struct tools *tools = state;

	symbols_close(tools->symbols);
	sysroot_close(&tools->root);
	free(tools);
}

static void destroy_question(struct job *job)
{
	struct question *question = (struct question *)job;

	array_for_each(area, &question->areas)
		free((char *)area->mapping.name);
	array_for_each(location, &question->locations) {
		free(location->name);
		free(location->source);
	}
	array_free(&question->areas);
	array_free(&question->locations);
	array_free(&question->ranges.pages);
	free(question);
}

static void name_location(struct symbols *symbols, const struct asked_area *area,
			  struct asked_location *location)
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
					     true, &symbol);
	if (!is_found)
		return;
	location->offset = symbol.offset;
	frame_set_text(&location->name, symbol.name);
	frame_set_text(&location->source, symbol.source);
}

static bool answer(struct job *job, void *state)
{
	struct question *question = (struct question *)job;
	const struct asked_area *first = question->areas.items;
	struct profile_ranges *ranges = &question->ranges;
	struct tools *tools = state;

	if (ranges->was_looked_up) {
		ranges->failure = page_ranges_read(&ranges->pages, &tools->root, ranges->pid,
						   ranges->start, ranges->end);
		ranges->is_read = true;
		return true;
	}
	if (!question->locations.count) {
		symbols_retain(tools->symbols, first->pid, &first->mapping);
		return false;
	}
	array_for_each(location, &question->locations)
		name_location(tools->symbols, &question->areas.items[location->area], location);
	if (question->trims)
		symbols_trim(tools->symbols);
	return true;
}

int symbolizer_open(struct symbolizer **out, int notify_fd, struct error *err)
{
	struct symbolizer *symbolizer = calloc(1, sizeof(*symbolizer));
	struct tools *tools = calloc(1, sizeof(*tools));
	int rc = symbolizer && tools ? sysroot_open(&tools->root, NULL, err) : error_no_memory(err);

	if (rc < 0) {
		free(tools);
	} else if (!(tools->symbols = symbols_open(&tools->root))) {
		destroy_tools(tools);
		rc = error_no_memory(err);
	} else {
		rc = worker_open(&symbolizer->worker, tools, destroy_tools, notify_fd, err);
	}
	if (rc < 0)
		free(symbolizer);
	else
		*out = symbolizer;
	return rc;
}

void symbolizer_close(struct symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	worker_close(symbolizer->worker);
	array_for_each(question, &symbolizer->held)
		destroy_question(&(*question)->job);
	array_free(&symbolizer->held);
	free(symbolizer);
}

static struct question *new_question(uint64_t frame_ns)
{
	struct question *question = memory_noted(calloc(1, sizeof(*question)));

	if (question)
		*question =
			(struct question){ .job = { .run = answer, .destroy = destroy_question },
					   .frame_ns = frame_ns };
	return question;
}

static bool add_mapping(struct question *question, pid_t pid, enum area_kind kind,
			const struct maps_entry *mapping)
{
	struct asked_area *area = array_push(&question->areas);

	if (!area)
		return false;
	*area = (struct asked_area){ pid, kind, *mapping };
	area->mapping.name = memory_noted(strdup(mapping->name));
	return area->mapping.name;
}

static bool add_area(struct question *question, const struct profile *profile, uint32_t index)
{
	const struct profile_area *area = &profile->areas.items[index];
	struct maps_entry mapping = profile_area_mapping(area);

	return add_mapping(question, profile_process_key(profile, area->key.process).id,
			   area->key.kind, &mapping);
}

/* Takes @question over. @is_whole says that nothing was left out of it for lack of memory. */
static int post(struct symbolizer *symbolizer, struct question *question, bool is_whole,
		unsigned int most_waiting)
{
	if (is_whole && (question->areas.count || question->ranges.was_looked_up))
		worker_post(symbolizer->worker, &question->job, most_waiting);
	else if (question)
		destroy_question(&question->job);
	return is_whole ? 0 : -ENOMEM;
}

void symbolizer_retain(void *symbolizer, pid_t pid, const struct maps_entry *mapping)
{
	struct question *question = new_question(0);

	post(symbolizer, question, question && add_mapping(question, pid, AREA_MAPPING, mapping),
	     MAX_WAITING_RETAINS);
}

static bool add_location(struct question *question, struct profile *profile, uint32_t index,
			 struct idmap *areas)
{
	struct profile_location *location = &profile->locations.items[index];
	ptrdiff_t area = idmap_get_index(areas, location->key.area);

	if (area < 0) {
		area = (ptrdiff_t)question->areas.count;
		if (!add_area(question, profile, location->key.area) ||
		    idmap_put_index(areas, location->key.area, (size_t)area) < 0)
			return false;
	}
	location->was_looked_up = true;
	return array_append(&question->locations,
			    (struct asked_location){ index, (uint32_t)area, location->key.address,
						     location->key.caller == DATA_LOCATION });
}

int symbolizer_ask_names(struct symbolizer *symbolizer, struct frame *frame, const bool *processes)
{
	struct question *question = new_question(frame->end_ns);
	struct profile *profile = frame->profile;
	struct idmap areas = { 0 };
	bool is_whole = question;

	for (uint32_t i = 0; is_whole && i < profile->locations.count; i++) {
		const struct profile_area *area =
			&profile->areas.items[profile->locations.items[i].key.area];

		if (!profile->locations.items[i].was_looked_up && processes[area->key.process] &&
		    (area->key.kind == AREA_MAPPING || area->key.kind == AREA_KERNEL))
			is_whole = add_location(question, profile, i, &areas);
	}
	idmap_free(&areas);
	if (is_whole && frame->end_ns > symbolizer->last_frame_ns) {
		symbolizer->last_frame_ns = frame->end_ns;
		question->trims = ++symbolizer->frames % FRAMES_PER_TRIM == 0;
	}
	return post(symbolizer, question, is_whole, UINT_MAX);
}

static bool is_same_mapping(const struct profile_ranges *a, const struct profile_ranges *b)
{
	return a->pid == b->pid && a->start == b->start && a->end == b->end;
}

int symbolizer_ask_ranges(struct symbolizer *symbolizer, struct frame *frame, pid_t pid,
			  uint64_t start, uint64_t end)
{
	struct profile_ranges *ranges = &frame->profile->ranges,
			      wanted = { pid, start, end, .was_looked_up = true };
	struct question *question;

	if (is_same_mapping(ranges, &wanted))
		return 0;
	array_free(&ranges->pages);
	*ranges = wanted;
	question = new_question(frame->end_ns);
	if (question)
		question->ranges = wanted;
	return post(symbolizer, question, question, UINT_MAX);
}

static void deliver(struct question *question, struct profile *profile)
{
	if (question->ranges.is_read && !profile->ranges.is_read &&
	    is_same_mapping(&question->ranges, &profile->ranges)) {
		profile->ranges = question->ranges;
		question->ranges = (struct profile_ranges){ 0 };
	}
	array_for_each(asked, &question->locations) {
		struct profile_location *location = &profile->locations.items[asked->index];

		location->name = asked->name;
		location->source = asked->source;
		location->name_offset = asked->offset;
		asked->name = asked->source = NULL;
	}
}

int symbolizer_answer(struct symbolizer *symbolizer, struct frame *frame, uint64_t timeout_ns)
{
	bool is_done = worker_wait(symbolizer->worker, timeout_ns);
	size_t kept = 0;

	for (struct job *job; (job = worker_take(symbolizer->worker));) {
		if (!array_append(&symbolizer->held, (struct question *)job)) {
			destroy_question(job);
			return -ENOMEM;
		}
	}
	for (size_t i = 0; i < symbolizer->held.count; i++) {
		struct question *question = symbolizer->held.items[i];
		bool is_for_frame = question->frame_ns == frame->end_ns;

		if (is_for_frame)
			deliver(question, frame->profile);
		if (is_for_frame || symbolizer->held.count - i > MAX_HELD_ANSWERS)
			destroy_question(&question->job);
		else
			symbolizer->held.items[kept++] = question;
	}
	symbolizer->held.count = kept;
	return is_done ? 0 : SOURCE_PENDING;
}
