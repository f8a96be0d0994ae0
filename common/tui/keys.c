/* What each key does. A key is one row of the table at the end. */
#include "base/util.h"
#include "place.h"
#include <ctype.h>

static enum browser_effect go_to(struct browser *browser, enum window_id window,
				 struct page_subject subject)
{
	/* Going back to a window already on the way keeps the way short. */
	for (int depth = 0; depth <= browser->depth; depth++)
		if (browser->places[depth].window == window)
			browser->depth = depth - 1;
	browser->depth++;
	*here(browser) = (struct place){ .window = window, .subject = subject };
	return EFFECT_NEW_PAGE;
}

/* False if there is no row. */
static bool take_selection(struct browser *browser, struct page_subject *subject)
{
	size_t cursor = here(browser)->cursor;

	if (cursor >= browser->page.table.rows.count)
		return false;
	browser_select(browser, cursor);
	*subject = here(browser)->pinned;
	if (window_of(browser)->needs & SAMPLE_NEEDS)
		subject->tid = here(browser)->subject.tid;
	return true;
}

static enum browser_effect open_selection(struct browser *browser, enum window_id window)
{
	struct page_subject subject;

	if (!take_selection(browser, &subject))
		return EFFECT_NONE;
	if (window == WINDOW_PROCESS && !subject.process.id)
		return EFFECT_NONE;
	if (!(window_of(browser)->needs & SAMPLE_NEEDS) || subject.start ||
	    window == WINDOW_PROCESS)
		return go_to(browser, window, subject);
	browser->message = "This row is not a mapping";
	return EFFECT_MOVED;
}

static enum browser_effect open_row(struct browser *browser, int key)
{
	const struct table *table = &browser->page.table;
	size_t cursor = here(browser)->cursor;
	const struct fold *fold =
		cursor < table->rows.count ? table->rows.items[cursor].fold : NULL;

	(void)key;
	if (!fold)
		return open_selection(browser, window_of(browser)->opens);
	browser_select(browser, cursor);
	if (fold->service)
		return go_to(browser, WINDOW_GROUP,
			     (struct page_subject){ .service = fold->service });
	browser->lists_idle_kernel = true;
	return EFFECT_MOVED;
}

static enum window_id window_for(int key)
{
	static const enum window_id by_key[] = {
		['l'] = WINDOW_AREAS,	  ['d'] = WINDOW_MEMORY_NODES,	  ['c'] = WINDOW_CHAINS,
		['u'] = WINDOW_FUNCTIONS, ['v'] = WINDOW_VARIABLES,	  ['e'] = WINDOW_LEVELS,
		['y'] = WINDOW_LATENCY,	  ['m'] = WINDOW_MATRIX,	  ['s'] = WINDOW_LINES,
		['n'] = WINDOW_NODES,	  ['i'] = WINDOW_PER_INSTRUCTION, ['w'] = WINDOW_BANDWIDTH,
		['a'] = WINDOW_ADVICE,	  ['g'] = WINDOW_GROUPS,	  ['z'] = WINDOW_PLACEMENT,
		['x'] = WINDOW_L3,	  ['k'] = WINDOW_BALANCING,	  ['j'] = WINDOW_DEVICES,
		['o'] = WINDOW_OCCUPANCY, ['p'] = WINDOW_TASK_BANDWIDTH,  ['f'] = WINDOW_OBJECTS,
	};

	return by_key[key];
}

/* For the task that this window is about, else for the selected one or the whole machine. */
static enum browser_effect open_samples(struct browser *browser, int key)
{
	enum window_id window = window_for(key);
	struct page_subject subject = here(browser)->subject;

	if (window == WINDOW_CHAINS && here(browser)->window == WINDOW_AREAS)
		return open_selection(browser, WINDOW_AREA_CHAINS);
	if (!subject.process.id && window != WINDOW_MATRIX && window != WINDOW_LINES &&
	    !take_selection(browser, &subject))
		return EFFECT_NONE;
	if (subject.process.id == NO_TASK)
		return EFFECT_NONE;
	return go_to(browser, window, (struct page_subject){ subject.process, subject.tid });
}

static enum window_id group_window_for(int key)
{
	static const enum window_id by_key[] = {
		['l'] = WINDOW_GROUP_AREAS,
		['u'] = WINDOW_GROUP_FUNCTIONS,
		['m'] = WINDOW_GROUP_MATRIX,
		['k'] = WINDOW_GROUP_BALANCING,
	};

	return by_key[key];
}

/* For the group that this window is about, else for the selected one. */
static enum browser_effect open_for_group(struct browser *browser, int key)
{
	struct page_subject subject = here(browser)->subject;

	if (!window_of(browser)->is_pooled && !take_selection(browser, &subject))
		return EFFECT_NONE;
	return go_to(browser, group_window_for(key),
		     (struct page_subject){ .group = subject.group });
}

static enum browser_effect choose_event(struct browser *browser, int key)
{
	static const enum counter numbered[] = { COUNTER_RMA, COUNTER_LMA, COUNTER_CYCLES,
						 COUNTER_INSTRUCTIONS };

	*here(browser) = (struct place){ .window = WINDOW_CHAINS,
					 .subject = here(browser)->subject,
					 .event = numbered[key - '1'] };
	return EFFECT_NEW_PAGE;
}

static enum browser_effect open_window(struct browser *browser, int key)
{
	return go_to(browser, window_for(key), (struct page_subject){ 0 });
}

static enum browser_effect regroup(struct browser *browser, int key)
{
	browser->group_by = (browser->group_by + 1) % GROUPINGS;
	return open_window(browser, key);
}

static enum browser_effect go_back(struct browser *browser, int key)
{
	if (key == INPUT_ESCAPE && *browser_filter(browser)) {
		*browser_filter(browser) = '\0';
		return EFFECT_MOVED;
	}
	if (!browser->depth) {
		here(browser)->cursor = 0;
		here(browser)->is_pinned = false;
		return EFFECT_MOVED;
	}
	browser->depth--;
	return EFFECT_NEW_PAGE;
}

static enum browser_effect go_home(struct browser *browser, int key)
{
	(void)key;
	browser->depth = 0;
	return EFFECT_NEW_PAGE;
}

static enum browser_effect move(struct browser *browser, int key)
{
	struct place *place = here(browser);
	size_t step = key == INPUT_UP || key == INPUT_DOWN ? 1 : browser->page_rows;
	bool is_up = key == INPUT_UP || key == INPUT_PAGE_UP || key == INPUT_FIRST;

	if (key == INPUT_FIRST || key == INPUT_LAST)
		step = line_count(browser);
	if (step > 1)
		place->first_row = is_up ? excess(place->first_row, step) : place->first_row + step;
	browser_select(browser, is_up ? excess(place->cursor, step) : place->cursor + step);
	return EFFECT_MOVED;
}

static enum browser_effect sort_by_number(struct browser *browser, int key)
{
	static const enum column_id numbered[] = { COLUMN_RMA, COLUMN_LMA, COLUMN_RMA_PER_LMA,
						   COLUMN_CPI, COLUMN_CPU_PCT };

	return browser_sort_by(browser, numbered[key - '1']);
}

static enum browser_effect sort_by_neighbour(struct browser *browser, int key)
{
	const enum column_id *list = browser->page.table.columns;
	int count = 0, at = 0;

	for (; list[count]; count++)
		if (list[count] == browser->page.table.sorted_by)
			at = count;
	if (!count)
		return EFFECT_NONE;
	do
		at = (at + (key == '>' ? 1 : count - 1)) % count;
	while (!table_shows(&browser->page.table, list[at]));
	return browser_sort_by(browser, list[at]);
}

static enum browser_effect toggle(struct browser *browser, int key)
{
	bool *const flags[] = {
		['f'] = &browser->shows_commands,    [' '] = &browser->is_paused,
		['~'] = &browser->shows_diagnostics, ['+'] = &browser->folds_services,
		['*'] = &browser->lists_idle_kernel,
	};

	*flags[key] = !*flags[key];
	return EFFECT_MOVED;
}

static enum browser_effect pass_on(struct browser *browser, int key)
{
	static const enum browser_effect by_key[] = {
		['q'] = EFFECT_QUIT,	['r'] = EFFECT_REFRESH,	      ['?'] = EFFECT_HELP,
		['/'] = EFFECT_FILTER,	[' '] = EFFECT_PLAY_OR_PAUSE, ['['] = EFFECT_STEP_BACK,
		[']'] = EFFECT_STEP_ON, ['t'] = EFFECT_PROMPT_TIME,   ['!'] = EFFECT_NEXT_FINDING,
	};

	(void)browser;
	return by_key[key];
}

static bool can_open(const struct browser *browser)
{
	return window_of(browser)->opens;
}

static bool is_home(const struct browser *browser)
{
	return !browser->depth;
}

static bool is_away(const struct browser *browser)
{
	return browser->depth;
}

static bool is_live(const struct browser *browser)
{
	return !browser->is_paused && !browser->timeline;
}

static bool is_replay(const struct browser *browser)
{
	return browser->timeline;
}

static bool is_playing(const struct browser *browser)
{
	return is_replay(browser) && browser->timeline->is_playing;
}

static bool is_paused(const struct browser *browser)
{
	return browser->is_paused;
}

static bool is_still(const struct browser *browser)
{
	return !is_playing(browser);
}

static bool is_off_nodes(const struct browser *browser)
{
	return browser_place(browser)->window != WINDOW_NODES;
}

static bool lists_tasks(const struct browser *browser)
{
	return window_of(browser)->lists_tasks;
}

static bool has_columns(const struct browser *browser)
{
	return window_of(browser)->columns[0] && !window_of(browser)->keeps_order;
}

static bool is_in_task(const struct browser *browser)
{
	return browser_place(browser)->subject.process.id;
}

static bool has_task(const struct browser *browser)
{
	return is_in_task(browser) || window_of(browser)->opens == WINDOW_PROCESS;
}

static bool is_in_samples(const struct browser *browser)
{
	return window_of(browser)->needs & SAMPLE_NEEDS;
}

static bool is_off_samples(const struct browser *browser)
{
	return !is_in_samples(browser);
}

static bool is_in_groups(const struct browser *browser)
{
	return browser_place(browser)->window == WINDOW_GROUPS;
}

static bool is_in_pool(const struct browser *browser)
{
	return window_of(browser)->is_pooled;
}

static bool is_off_pool(const struct browser *browser)
{
	return !is_in_pool(browser);
}

static bool has_group(const struct browser *browser)
{
	return is_in_groups(browser) || is_in_pool(browser);
}

static bool is_in_traffic(const struct browser *browser)
{
	return browser_place(browser)->window == WINDOW_BANDWIDTH;
}

static bool is_monitoring(const struct browser *browser)
{
	return window_of(browser)->monitors;
}

static bool has_traffic(const struct browser *browser)
{
	return browser->model->traffics.count && !is_in_task(browser);
}

static bool has_diagnostics(const struct browser *browser)
{
	return column_is_in(window_of(browser)->columns, COLUMN_ATTRIBUTION);
}

static bool estimates(const struct browser *browser)
{
	return column_is_dead(COLUMN_LMA, browser->model->frame);
}

static bool counts(const struct browser *browser)
{
	return !column_is_dead(COLUMN_RPI, browser->model->frame);
}

static bool lists_chains(const struct browser *browser)
{
	return browser_place(browser)->window == WINDOW_CHAINS;
}

const char *const key_topic_titles[KEY_TOPICS] = {
	[TOPIC_WHO] = "Who uses remote memory?",
	[TOPIC_DATA] = "Which data?",
	[TOPIC_CODE] = "Which code?",
	[TOPIC_ADVICE] = "What can I do about it?",
	[TOPIC_MACHINE] = "What is the machine doing?",
	[TOPIC_REPLAY] = "When did it happen?",
	[TOPIC_MOVING] = "Getting around",
};

/* The bottom line offers them in this order, as far as they fit. */
/* clang-format off */
#define ON(name) .topic = TOPIC_##name
const struct key_binding key_bindings[] = {
	{ ' ', "Space", "go on", NULL, is_paused, toggle },
	{ ' ', "Space", "pause", NULL, is_playing, pass_on },
	{ ' ', "Space", "play", NULL, is_replay, pass_on, is_still },
	{ '!', "!", "finding", "Go to the next finding. The timeline marks its start with !",
	  is_replay, pass_on, is_off_samples, ON(REPLAY) },
	{ '[', "[ ]", "step", "Go to the previous or the next interval, as Left and Right do",
	  is_replay, pass_on, ON(REPLAY) },
	{ ']', .applies = is_replay, .act = pass_on },
	{ INPUT_ENTER, "Enter", "open", "Open the selected row: a process, then its threads",
	  can_open, open_row, ON(WHO) },
	{ 'b', "B", "back", "Go back", is_away, go_back, ON(MOVING) },
	{ '1', "1-4", "RMA LMA cycles IR", "In the call chains, choose RMA, LMA, cycles or instructions",
	  lists_chains, choose_event, ON(CODE) },
	{ '2', .applies = lists_chains, .act = choose_event },
	{ '3', .applies = lists_chains, .act = choose_event },
	{ '4', .applies = lists_chains, .act = choose_event },
	{ 'a', "A", "advice", "Show what is misplaced, and the command that fixes it", NULL,
	  open_window, is_home, ON(ADVICE) },
	{ 't', "T", "seek", "Go to a time such as 02:13, as a click on the timeline does", is_replay,
	  pass_on, is_off_samples, ON(REPLAY) },
	{ '~', "~", "method", "Show or hide the columns that tell how a figure was obtained",
	  has_diagnostics, toggle, estimates, ON(WHO) },
	{ 'n', "N", "nodes", "Show the nodes", is_off_nodes, open_window, is_off_samples, ON(MACHINE) },
	{ '+', "+", "fold", "Fold each service into one row, or unfold it", lists_processes, toggle,
	  ON(WHO) },
	{ 'g', "G", "regroup", NULL, is_in_groups, regroup },
	{ 'g', "G", "groups", "Show groups by cgroup; press it again for trees, names or users", NULL,
	  open_window, is_home, ON(WHO) },
	{ 'l', "L", "areas", NULL, has_group, open_for_group },
	{ 'u', "U", "functions", NULL, has_group, open_for_group },
	{ 'm', "M", "matrix", NULL, is_in_pool, open_for_group },
	{ 'k', "K", "balancing", NULL, is_in_groups, open_for_group },
	{ 'l', "L", "areas", "Show the mappings that the task or group uses", has_task, open_samples,
	  ON(DATA) },
	{ 'u', "U", "functions", "Show the functions that make its accesses", has_task, open_samples,
	  is_in_task, ON(CODE) },
	{ 'f', "F", "objects", "In an open task, show its objects and who touched them first",
	  is_in_task, open_samples, ON(DATA) },
	{ 'c', "C", "chains", "Show its call chains, or those into the selected mapping", has_task,
	  open_samples, is_in_task, ON(CODE) },
	{ 'm', "M", "matrix", "Show the loads from node to node, of the task or the machine",
	  is_off_pool, open_samples, ON(MACHINE) },
	{ 'w', "W", "bandwidth", "Show the bandwidth of sockets, channels and links", NULL, open_window,
	  has_traffic, ON(MACHINE) },
	{ 'x', "X", "L3", "Show the hit rate of the L3 caches, and the latency of misses", NULL,
	  open_window, is_in_traffic, ON(MACHINE) },
	{ 'j', "J", NULL, "Show the devices, and which nodes they are on", NULL, open_window,
	  ON(MACHINE) },
	{ 'o', "O", "occupancy", "Put the open task in a resctrl group, and show its cache use",
	  is_in_task, open_samples, is_monitoring, ON(MACHINE) },
	{ 'p', "P", "bandwidth", "From the task's cache use, show its memory bandwidth", is_monitoring,
	  open_samples, ON(MACHINE) },
	{ 'z', "Z", "placement", "Show what binds the process: its affinity, cpuset and policy",
	  has_task, open_samples, is_in_task, ON(ADVICE) },
	{ 'k', "K", NULL, "Show the pages that NUMA balancing is already moving", NULL, open_window,
	  ON(ADVICE) },
	{ 'y', "Y", "latency", "Show how long its loads take", has_task, open_samples, is_in_task,
	  ON(DATA) },
	{ 's', "S", "sharing", "Show contended cache lines, such as those of false sharing", NULL,
	  open_samples, is_in_task, ON(DATA) },
	{ 'd', "D", "by node", "Show its accesses by the node of the page", has_task, open_samples,
	  is_in_samples, ON(DATA) },
	{ 'v', "V", "variables", "Show its global variables", has_task, open_samples, is_in_samples,
	  ON(DATA) },
	{ 'e', "E", "levels", "Show which caches and memories served it", has_task, open_samples,
	  is_in_samples, ON(DATA) },
	{ '/', "/", "filter", "Filter by name or command line", lists_tasks, pass_on, ON(WHO) },
	{ '<', "< >", "sort", "Sort by the previous or the next column", has_columns, sort_by_neighbour,
	  ON(WHO) },
	{ '>', .applies = has_columns, .act = sort_by_neighbour },
	{ '1', "1-5", NULL, "Sort by RMA, LMA, RMA/LMA, CPI or CPU%", lists_tasks, sort_by_number,
	  ON(WHO) },
	{ '2', .applies = lists_tasks, .act = sort_by_number },
	{ '3', .applies = lists_tasks, .act = sort_by_number },
	{ '4', .applies = lists_tasks, .act = sort_by_number },
	{ '5', .applies = lists_tasks, .act = sort_by_number },
	{ 'f', "F", "commands", "In the list of processes, show their command lines", lists_processes,
	  toggle, ON(WHO) },
	{ '*', "*", NULL, "List the idle kernel threads, or fold them again", lists_processes, toggle,
	  ON(WHO) },
	{ 'i', "I", "per instr.", "Show the accesses for each thousand instructions", is_home,
	  open_window, counts, ON(WHO) },
	{ ' ', "Space", "pause", "Pause the screen, or go on", is_live, toggle, ON(MOVING) },
	{ INPUT_UP, "Up Down", NULL, "Move the selection, which then stays on its task", NULL, move,
	  ON(MOVING) },
	{ INPUT_DOWN, .act = move },
	{ INPUT_PAGE_UP, "PgUp PgDn", NULL, "Move by a page", NULL, move, ON(MOVING) },
	{ INPUT_PAGE_DOWN, .act = move },
	{ INPUT_FIRST, "Home End", NULL, "Move to the first or the last row", NULL, move, ON(MOVING) },
	{ INPUT_LAST, .act = move },
	{ INPUT_ESCAPE, "Esc", NULL, "Clear the filter, go back, or return to the top", NULL, go_back,
	  ON(MOVING) },
	{ 'h', "H", NULL, "Go to the home screen", NULL, go_home, ON(MOVING) },
	{ 'r', "R", NULL, "Refresh now", NULL, pass_on, ON(MOVING) },
	{ '?', "?", "help", "Show the notes, the keys and the meaning of the columns", NULL, pass_on,
	  ON(MOVING) },
	{ 'q', "Q", "quit", "Quit", NULL, pass_on, ON(MOVING) },
	{ 0 },
};
/* clang-format on */

bool browser_hints(const struct browser *browser, const struct key_binding *binding)
{
	if ((binding->act == open_samples || binding->act == open_window) &&
	    window_for(binding->key) == browser_place(browser)->window)
		return false;
	if (binding->act == open_for_group &&
	    group_window_for(binding->key) == browser_place(browser)->window)
		return false;
	return binding->hint && (!binding->applies || binding->applies(browser)) &&
	       (!binding->is_hinted || binding->is_hinted(browser));
}

enum browser_effect browser_key(struct browser *browser, int key)
{
	browser->message = NULL;
	if (key == INPUT_LEFT || key == INPUT_RIGHT)
		key = key == INPUT_LEFT ? '[' : ']';
	if (key < 0x80)
		key = tolower(key);
	for (const struct key_binding *binding = key_bindings; binding->key; binding++)
		if (binding->key == key && (!binding->applies || binding->applies(browser)))
			return binding->act(browser, key);
	return EFFECT_NONE;
}
