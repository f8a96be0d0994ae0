#include "sample_windows.h"

#include "base/clock.h"
#include "view/requests.h"
#include "view/view.h"
#include <inttypes.h>
#include <string.h>

#define NO_SAMPLES "No samples in this interval."

static const char *kind_of(const struct page_request *request)
{
	return request->subject.tid ? "thread" : "process";
}

/* As Intel's titles name a task: "pid: 12" or "lwpid: 13". */
static const char *id_label(const struct page_request *request)
{
	return request->subject.tid ? "lwpid" : "pid";
}

static int id_of(const struct page_request *request)
{
	return request->subject.tid ?: request->subject.process.id;
}

/* As in Intel's: the task, any @facts and the interval share the brackets. */
static void set_classic_title(struct page *page, const struct model *model,
			      const struct page_request *request, const char *what,
			      const char *facts)
{
	snprintf(page->title, sizeof(page->title), "%s (%s: %d, %sinterval: %.1fs)", what,
		 id_label(request), id_of(request), facts, seconds_of(model->frame->interval_ns));
	page->short_title_length = (int)strlen(what) + 1;
}

static void filter_for(struct sample_filter *filter, const struct model *model,
		       const struct page_request *request)
{
	struct selection selection = request->selection;

	if (windows[request->window].is_pooled)
		selection.group = request->subject.group;
	sample_filter_init(filter, model, &selection, request->subject.process);
	filter->tid = request->subject.tid;
	if (request->window == WINDOW_AREA_CHAINS || request->window == WINDOW_RANGES)
		filter->area_start = request->subject.start;
	filter->area_end = request->subject.end;
	if (request->window == WINDOW_OFFSETS)
		filter->line = request->subject.group;
	if (request->window == WINDOW_MATRIX && !request->subject.process.id)
		sample_filter_add_nobody(filter, request->selection.scope);
}

struct frame_request page_needs(const struct page_request *request)
{
	const struct window *window = &windows[request->window];
	struct frame_request coming = { window->needs };

	/* The windows about one task all want everything, so that going between them is instant. */
	if (coming.needs & SAMPLE_NEEDS && request->subject.process.id) {
		coming.focus = request->subject.process.id;
		if (coming.needs & NEED_ACCESSES)
			coming.needs |= NEED_CHAINS | NEED_LINES | NEED_VARIABLES | NEED_CODE_NAMES;
	}
	if (request->folds_services || request->subject.service)
		coming.needs |= NEED_GROUPS;
	if (window->monitors) {
		coming.monitored_pid = request->subject.process.id;
		coming.monitored_tid = request->subject.tid;
	}
	if (request->window == WINDOW_CHAINS)
		coming.counter = COUNTER_BIT(request->selection.event);
	return coming;
}

void page_add_lookups(const struct page_request *request, const struct model *model,
		      struct request *lookups)
{
	const struct page_subject *subject = &request->subject;
	unsigned int needs = windows[request->window].needs;
	struct sample_filter filter;

	if (request->window == WINDOW_RANGES)
		lookups->area =
			(struct area_request){ subject->process.id, subject->start, subject->end };
	if (!(needs & NEED_CODE_NAMES))
		return;
	filter_for(&filter, model, request);
	request_add_names(lookups, &filter, needs);
	sample_filter_free(&filter);
}

/* The frame at hand may have been sampled for the window before. */
static bool is_sampled_for(const struct page_request *request, const struct profile *profile)
{
	unsigned int needs = windows[request->window].needs;

	if (needs & NEED_LINES && !profile->has_lines)
		return false;
	if (request->window == WINDOW_RANGES && profile->has_regions)
		return true;
	if (!(needs & NEED_CHAINS) && request->window != WINDOW_RANGES)
		return true;
	return profile->has_chains &&
	       (!profile->focus || profile->focus == request->subject.process.id);
}

/* Fills the page's table, and its preface too if there is a grouper for that. */
static bool fill(struct page *page, const struct model *model, const struct page_request *request,
		 sample_grouper *group, sample_grouper *group_preface)
{
	const struct profile *profile = model->frame->profile;
	const char *absence = profile ? profile->absence : NULL;
	struct sample_filter filter;

	if (request->subject.process.id && model_find_process(model, request->subject.process) < 0)
		return false;
	if (model->frame->is_recorded)
		page->if_empty = absence ?: "The file does not have these samples.";
	else
		page->if_empty = "Sampling. The first figures are on their way.";
	if (!profile || !is_sampled_for(request, profile))
		return true;
	page->if_empty = absence ?: NO_SAMPLES;
	if (profile->is_estimated && windows[request->window].needs & NEED_DATA_SOURCES)
		return true;
	if (*profile->sampler)
		page->if_empty = NO_SAMPLES;
	filter_for(&filter, model, request);
	if (windows[request->window].is_pooled)
		sample_filter_pool(&filter, &page->table, request->selection.group_by);
	table_add_groups(&page->table, group, &filter);
	if (group_preface)
		table_add_groups(&page->preface, group_preface, &filter);
	page->samples = samples_summarise(&filter);
	sample_filter_free(&filter);
	return true;
}

static void explain_if_sampled(struct page *page, const char *text)
{
	if (page->samples.samples)
		page->if_empty = text;
}

bool fill_areas(struct page *page, const struct model *model, const struct page_request *request)
{
	bool is_there = fill(page, model, request, group_by_area, NULL);
	struct sample_sum sum = page->samples.weighed;
	char latency[48] = "AVG.LAT: -, ";

	if (sum.timed && model->frame->profile->nominal_khz)
		snprintf(latency, sizeof(latency), "AVG.LAT: %.0fns, ",
			 1e6 * sum.weighted_cycles / sum.timed_weight /
				 (double)model->frame->profile->nominal_khz);
	set_classic_title(page, model, request, "Monitoring memory areas", latency);
	return is_there;
}

bool fill_memory_nodes(struct page *page, const struct model *model,
		       const struct page_request *request)
{
	set_classic_title(page, model, request, "Memory access node distribution overview", "");
	return fill(page, model, request, group_by_memory_node, NULL);
}

bool fill_ranges(struct page *page, const struct model *model, const struct page_request *request)
{
	const struct page_subject *subject = &request->subject;
	const struct profile *profile = model->frame->profile;
	const struct profile_ranges *ranges = profile ? &profile->ranges : NULL;
	bool has_regions = profile && profile->has_regions;
	bool is_there =
		fill(page, model, request, has_regions ? group_by_region : group_by_range, NULL);
	char size[CELL_SIZE];

	format_size(size, sizeof(size), subject->end - subject->start);
	page_set_title(page, model, "Break down of memory area for physical memory on node");
	snprintf(page->subtitle, sizeof(page->subtitle), "Memory area(%" PRIX64 ", %.16s), %s(%d)",
		 subject->start, size, kind_of(request), id_of(request));
	if (has_regions)
		snprintf(page->remark, sizeof(page->remark), "only the 2M regions with samples");
	if (has_regions || !profile || !is_sampled_for(request, profile))
		return is_there;
	if (!ranges->is_read || ranges->pid != subject->process.id ||
	    ranges->start != subject->start || ranges->end != subject->end) {
		page->table.rows.count = 0;
		page->if_empty = "Locating the pages.";
	} else if (ranges->failure) {
		page->if_empty = ranges->failure == -EACCES || ranges->failure == -EPERM
					 ? "Another user's pages cannot be located; run as root."
					 : "The pages cannot be located.";
	} else {
		page->if_empty = "None of its pages is resident.";
		format_size(size, sizeof(size), ranges->pages.step_bytes);
		if (ranges->pages.is_coarse)
			snprintf(page->remark, sizeof(page->remark),
				 "one page of each %.16s was located", size);
	}
	return is_there;
}

/* Puts the chains in order, and gives each frame a row. */
static void list_frames(struct table *table)
{
	struct table frames = { 0 };

	table_sort(table, COLUMN_SAMPLES);
	array_for_each(chain, &table->rows)
		for (; chain->depth < chain->group->names.count; chain->depth++)
			array_append(&frames.rows, *chain);
	array_free(&table->rows);
	table->rows = frames.rows;
}

bool fill_chains(struct page *page, const struct model *model, const struct page_request *request)
{
	static const char *const names[COUNTERS] = { [COUNTER_RMA] = "RMA",
						     [COUNTER_LMA] = "LMA",
						     [COUNTER_INSTRUCTIONS] = "IR",
						     [COUNTER_CYCLES] = "Cycle" };
	enum counter counter = (enum counter)request->selection.event;
	char what[64];
	enum note_code absence = chains_explain_absence(model->frame, request->selection.event);
	bool is_there = fill(page, model, request, group_by_chain, NULL);

	snprintf(what, sizeof(what), "Call-chain when %s generates \"%s\"", kind_of(request),
		 names[counter]);
	set_classic_title(page, model, request, what, "");
	if (absence)
		page->if_empty = page->absence = note_format(&(struct note){ absence });
	if (counter > COUNTER_LMA && !model->frame->is_recorded &&
	    !(model->frame->task_counters & COUNTER_BIT(counter)))
		page->if_empty = "This event is not counted here; numatop doctor says why.";
	list_frames(&page->table);
	return is_there;
}

bool fill_area_chains(struct page *page, const struct model *model,
		      const struct page_request *request)
{
	struct page_request of_loads = *request;
	struct page areas = { 0 };
	size_t kept = 0;

	of_loads.selection.event = CHAIN_LOAD;
	page_set_title(page, model, "Call-chain when %s accesses the memory area (%s: %d)",
		       kind_of(request), id_label(request), id_of(request));
	if (!fill(page, model, &of_loads, group_by_chain, NULL))
		return false;
	list_frames(&page->table);
	/* From all the areas, so that its share is the one in their window. */
	of_loads.window = WINDOW_AREAS;
	fill(&areas, model, &of_loads, group_by_area, NULL);
	page->preface = areas.table;
	page->preface.columns = windows[WINDOW_AREAS].columns;
	array_for_each(row, &page->preface.rows)
		if (row->group->start == request->subject.start)
			page->preface.rows.items[kept++] = *row;
	page->preface.rows.count = kept;
	return true;
}

static struct cgroup_name group_of(const struct model *model, const struct page_request *request)
{
	array_for_each(process, &model->frame->processes) {
		struct task_group group;

		if (!model->processes[process - model->frame->processes.items])
			continue;
		group = task_group_of(process, request->selection.group_by);
		if (group.key == request->subject.group)
			return group.name;
	}
	return (struct cgroup_name){ .name = "a group that did not run" };
}

static void set_task_title(struct page *page, const struct model *model,
			   const struct page_request *request, const char *what)
{
	ptrdiff_t process = request->subject.process.id
				    ? model_find_process(model, request->subject.process)
				    : -1;

	if (windows[request->window].is_pooled)
		page_set_title(page, model, "%s of %s", what, group_of(model, request).name);
	else if (process < 0)
		page_set_title(page, model, "%s", what);
	else
		page_set_title(page, model, "%s of the %s %d in \"%s\"", what, kind_of(request),
			       id_of(request), model->frame->processes.items[process].name.text);
}

bool fill_group_areas(struct page *page, const struct model *model,
		      const struct page_request *request)
{
	set_task_title(page, model, request, "Memory areas");
	return fill(page, model, request, group_by_pooled_area, NULL);
}

bool fill_functions(struct page *page, const struct model *model,
		    const struct page_request *request)
{
	set_task_title(page, model, request, "Functions");
	return fill(page, model, request, group_by_function, NULL);
}

bool fill_variables(struct page *page, const struct model *model,
		    const struct page_request *request)
{
	set_task_title(page, model, request, "Variables");
	return fill(page, model, request, group_by_variable, NULL);
}

bool fill_objects(struct page *page, const struct model *model, const struct page_request *request)
{
	set_task_title(page, model, request, "Objects");
	return fill(page, model, request, group_by_object, NULL);
}

bool fill_levels(struct page *page, const struct model *model, const struct page_request *request)
{
	set_task_title(page, model, request, "Data sources");
	return fill(page, model, request, group_by_operation, NULL);
}

bool fill_latency(struct page *page, const struct model *model, const struct page_request *request)
{
	bool is_there = fill(page, model, request, group_by_latency, group_by_locality);

	set_task_title(page, model, request, "Load latency");
	page->preface.columns = latency_columns;
	table_sort(&page->preface, COLUMN_LOCALITY);
	page->preface.sorted_by = COLUMN_NONE;
	explain_if_sampled(page, "These samples have no latency.");
	return is_there;
}

bool fill_matrix(struct page *page, const struct model *model, const struct page_request *request)
{
	bool is_there = fill(page, model, request, group_machine_by_route, NULL);

	set_task_title(page, model, request, "Loads from node to node");
	explain_if_sampled(page, "No sampled load reached memory.");
	return is_there;
}

bool fill_lines(struct page *page, const struct model *model, const struct page_request *request)
{
	bool is_there = fill(page, model, request, group_by_line, NULL);

	set_task_title(page, model, request, "Contended cache lines");
	if (model->frame->profile && model->frame->profile->hitm == HITM_UNKNOWN)
		explain_if_sampled(page,
				   "This CPU does not say whether a load found its line modified.");
	else
		explain_if_sampled(
			page, "No sampled load found its line modified in another CPU's cache.");
	return is_there;
}

bool fill_offsets(struct page *page, const struct model *model, const struct page_request *request)
{
	bool is_there = fill(page, model, request, group_by_offset, NULL);

	page_set_title(page, model, "Who uses the cache line at %" PRIX64, request->subject.start);
	explain_if_sampled(page, "The line was not contended in this interval.");
	return is_there;
}
