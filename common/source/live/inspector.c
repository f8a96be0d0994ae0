#include "inspector.h"

#include "base/memory.h"
#include "symbols/symbols.h"
#include "worker.h"
#include <limits.h>
#include <string.h>

/* A paused screen and the dump look at different frames, so an answer may have to wait. */
enum {
	MOST_HELD_ANSWERS = 8,
	MOST_WAITING_RETAINS = 1024,
	FRAMES_PER_TRIM = 4
};

struct inspector {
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

struct asked_site {
	uint32_t index, area; /* in the profile; in the question */
	uint64_t address;
	bool is_data;
	char *name, *source;
	uint64_t offset;
};

/* With no sites and no wish for ranges, it only retains its areas' files. */
struct question {
	struct job job;
	uint64_t frame_ns;
	ARRAY(struct asked_area) areas;
	ARRAY(struct asked_site) sites;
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
	array_for_each(site, &question->sites) {
		free(site->name);
		free(site->source);
	}
	array_free(&question->areas);
	array_free(&question->sites);
	array_free(&question->ranges.pages);
	free(question);
}

static void name_site(struct symbols *symbols, const struct asked_area *area,
		      struct asked_site *site)
{
	struct symbol symbol = { 0 };
	bool is_found;

	if (area->kind == AREA_KERNEL)
		is_found = symbols_find_kernel(symbols, site->address, &symbol);
	else if (site->is_data)
		is_found = symbols_find_variable(symbols, area->pid, &area->mapping, site->address,
						 &symbol);
	else
		is_found = symbols_find_code(symbols, area->pid, &area->mapping, site->address,
					     true, &symbol);
	if (!is_found)
		return;
	site->offset = symbol.offset;
	frame_set_text(&site->name, symbol.name);
	frame_set_text(&site->source, symbol.source);
}

static bool answer(struct job *job, void *state)
{
	struct question *question = (struct question *)job;
	const struct asked_area *first = question->areas.items;
	struct profile_ranges *ranges = &question->ranges;
	struct tools *tools = state;

	if (ranges->was_asked) {
		ranges->failure = page_ranges_read(&ranges->pages, &tools->root, ranges->pid,
						   ranges->start, ranges->end);
		ranges->is_read = true;
		return true;
	}
	if (!question->sites.count) {
		symbols_retain(tools->symbols, first->pid, &first->mapping);
		return false;
	}
	array_for_each(site, &question->sites)
		name_site(tools->symbols, &question->areas.items[site->area], site);
	if (question->trims)
		symbols_trim(tools->symbols);
	return true;
}

int inspector_open(struct inspector **out, int notify_fd, struct error *err)
{
	struct inspector *inspector = calloc(1, sizeof(*inspector));
	struct tools *tools = calloc(1, sizeof(*tools));
	int rc = inspector && tools ? sysroot_open(&tools->root, NULL, err) : error_no_memory(err);

	if (rc < 0) {
		free(tools);
	} else if (!(tools->symbols = symbols_open(&tools->root))) {
		destroy_tools(tools);
		rc = error_no_memory(err);
	} else {
		rc = worker_open(&inspector->worker, tools, destroy_tools, notify_fd, err);
	}
	if (rc < 0)
		free(inspector);
	else
		*out = inspector;
	return rc;
}

void inspector_close(struct inspector *inspector)
{
	if (!inspector)
		return;
	worker_close(inspector->worker);
	array_for_each(question, &inspector->held)
		destroy_question(&(*question)->job);
	array_free(&inspector->held);
	free(inspector);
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
static int post(struct inspector *inspector, struct question *question, bool is_whole,
		unsigned int most_waiting)
{
	if (is_whole && (question->areas.count || question->ranges.was_asked))
		worker_post(inspector->worker, &question->job, most_waiting);
	else if (question)
		destroy_question(&question->job);
	return is_whole ? 0 : -ENOMEM;
}

void inspector_retain(void *inspector, pid_t pid, const struct maps_entry *mapping)
{
	struct question *question = new_question(0);

	post(inspector, question, question && add_mapping(question, pid, AREA_MAPPING, mapping),
	     MOST_WAITING_RETAINS);
}

static bool add_site(struct question *question, struct profile *profile, uint32_t index,
		     struct idmap *areas)
{
	struct profile_site *site = &profile->sites.items[index];
	ptrdiff_t area = idmap_get_index(areas, site->key.area);

	if (area < 0) {
		area = (ptrdiff_t)question->areas.count;
		if (!add_area(question, profile, site->key.area) ||
		    idmap_put_index(areas, site->key.area, (size_t)area) < 0)
			return false;
	}
	site->was_asked = true;
	return array_append(&question->sites,
			    (struct asked_site){ index, (uint32_t)area, site->key.address,
						 site->key.caller == DATA_SITE });
}

int inspector_ask_names(struct inspector *inspector, struct frame *frame, const bool *processes)
{
	struct question *question = new_question(frame->end_ns);
	struct profile *profile = frame->profile;
	struct idmap areas = { 0 };
	bool is_whole = question;

	for (uint32_t i = 0; is_whole && i < profile->sites.count; i++) {
		const struct profile_area *area =
			&profile->areas.items[profile->sites.items[i].key.area];

		if (!profile->sites.items[i].was_asked && processes[area->key.process] &&
		    (area->key.kind == AREA_MAPPING || area->key.kind == AREA_KERNEL))
			is_whole = add_site(question, profile, i, &areas);
	}
	idmap_free(&areas);
	if (is_whole && frame->end_ns > inspector->last_frame_ns) {
		inspector->last_frame_ns = frame->end_ns;
		question->trims = ++inspector->frames % FRAMES_PER_TRIM == 0;
	}
	return post(inspector, question, is_whole, UINT_MAX);
}

static bool is_same_mapping(const struct profile_ranges *a, const struct profile_ranges *b)
{
	return a->pid == b->pid && a->start == b->start && a->end == b->end;
}

int inspector_ask_ranges(struct inspector *inspector, struct frame *frame, pid_t pid,
			 uint64_t start, uint64_t end)
{
	struct profile_ranges *ranges = &frame->profile->ranges,
			      wanted = { pid, start, end, .was_asked = true };
	struct question *question;

	if (is_same_mapping(ranges, &wanted))
		return 0;
	array_free(&ranges->pages);
	*ranges = wanted;
	question = new_question(frame->end_ns);
	if (question)
		question->ranges = wanted;
	return post(inspector, question, question, UINT_MAX);
}

static void deliver(struct question *question, struct profile *profile)
{
	if (question->ranges.is_read && !profile->ranges.is_read &&
	    is_same_mapping(&question->ranges, &profile->ranges)) {
		profile->ranges = question->ranges;
		question->ranges = (struct profile_ranges){ 0 };
	}
	array_for_each(asked, &question->sites) {
		struct profile_site *site = &profile->sites.items[asked->index];

		site->name = asked->name;
		site->source = asked->source;
		site->name_offset = asked->offset;
		asked->name = asked->source = NULL;
	}
}

int inspector_answer(struct inspector *inspector, struct frame *frame, uint64_t patience_ns)
{
	bool is_done = worker_wait(inspector->worker, patience_ns);
	size_t kept = 0;

	for (struct job *job; (job = worker_take(inspector->worker));) {
		if (!array_append(&inspector->held, (struct question *)job)) {
			destroy_question(job);
			return -ENOMEM;
		}
	}
	for (size_t i = 0; i < inspector->held.count; i++) {
		struct question *question = inspector->held.items[i];
		bool is_for_frame = question->frame_ns == frame->end_ns;

		if (is_for_frame)
			deliver(question, frame->profile);
		if (is_for_frame || inspector->held.count - i > MOST_HELD_ANSWERS)
			destroy_question(&question->job);
		else
			inspector->held.items[kept++] = question;
	}
	inspector->held.count = kept;
	return is_done ? 0 : SOURCE_PENDING;
}
