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
	(void)key;
	return open_selection(browser, window_of(browser)->opens);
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
	while (!column_suits(list[at], browser->model->frame));
	return browser_sort_by(browser, list[at]);
}

static enum browser_effect toggle(struct browser *browser, int key)
{
	bool *flag = key == 'f' ? &browser->shows_commands : &browser->is_paused;

	*flag = !*flag;
	return EFFECT_MOVED;
}

static enum browser_effect pass_on(struct browser *browser, int key)
{
	static const enum browser_effect by_key[] = {
		['q'] = EFFECT_QUIT,	['r'] = EFFECT_REFRESH,	      ['?'] = EFFECT_HELP,
		['/'] = EFFECT_FILTER,	[' '] = EFFECT_PLAY_OR_PAUSE, ['['] = EFFECT_STEP_BACK,
		[']'] = EFFECT_STEP_ON, ['t'] = EFFECT_PROMPT_TIME,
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

static bool lists_chains(const struct browser *browser)
{
	return browser_place(browser)->window == WINDOW_CHAINS;
}

/* clang-format off */
const struct key_binding key_bindings[] = {
	{ ' ', "Space", "go on", NULL, is_paused, toggle },
	{ ' ', "Space", "pause", NULL, is_playing, pass_on },
	{ ' ', "Space", "play", NULL, is_replay, pass_on, is_still },
	{ '[', "[ ]", "step", "In a replay: go to the previous or next interval, as Left and Right do",
	  is_replay, pass_on },
	{ ']', .applies = is_replay, .act = pass_on },
	{ 't', "T", "seek", "In a replay: go to a time, as a click on the timeline does", is_replay, pass_on },
	{ INPUT_ENTER, "Enter", "open", "Open the selected row", can_open, open_row },
	{ 'b', "B", "back", "Go back", is_away, go_back },
	{ '1', "1-4", "RMA LMA cycles IR", "In the call chains: those of RMA, LMA, cycles or instructions",
	  lists_chains, choose_event },
	{ '2', .applies = lists_chains, .act = choose_event },
	{ '3', .applies = lists_chains, .act = choose_event },
	{ '4', .applies = lists_chains, .act = choose_event },
	{ 'n', "N", "nodes", "Show the nodes", is_off_nodes, open_window, is_off_samples },
	{ 'a', "A", "advice", "Show what is misplaced, and what to do about it", NULL, open_window,
	  is_home },
	{ 'g', "G", "regroup", NULL, is_in_groups, regroup },
	{ 'g', "G", "groups", "Show groups; again for cgroups, trees, names or users", NULL,
	  open_window, is_home },
	{ 'l', "L", "areas", NULL, has_group, open_for_group },
	{ 'u', "U", "functions", NULL, has_group, open_for_group },
	{ 'm', "M", "matrix", NULL, is_in_pool, open_for_group },
	{ 'k', "K", "balancing", NULL, is_in_groups, open_for_group },
	{ 'l', "L", "areas", "Show the memory areas of the task or group", has_task, open_samples },
	{ 'c', "C", "chains", "Show its call chains, or those into the selected area", has_task,
	  open_samples, is_in_task },
	{ 'u', "U", "functions", "Show its functions", has_task, open_samples, is_in_task },
	{ 'f', "F", "objects", "In the windows of a task: show its objects, and their first touch",
	  is_in_task, open_samples },
	{ 'm', "M", "matrix", "Show loads from node to node, of the task or the machine",
	  is_off_pool, open_samples },
	{ 'w', "W", "bandwidth", "Show the bandwidth of sockets, channels and links", NULL, open_window,
	  has_traffic },
	{ 'k', "K", NULL, "Show the pages that NUMA balancing moves", NULL, open_window },
	{ 'j', "J", NULL, "Show the devices, and which nodes they are on", NULL, open_window },
	{ 'x', "X", "L3", "Show the hit rate of the L3 caches, and their misses' latency", NULL,
	  open_window, is_in_traffic },
	{ 'o', "O", "occupancy", "Put the open task in a resctrl group, and show its use of the cache",
	  is_in_task, open_samples, is_monitoring },
	{ 'p', "P", "bandwidth", "From there: show its memory bandwidth", is_monitoring, open_samples },
	{ 'z', "Z", "placement", "Show its affinity, cpuset, policy and kinds of memory", has_task,
	  open_samples, is_in_task },
	{ 'y', "Y", "latency", "Show its load latency", has_task, open_samples, is_in_task },
	{ 's', "S", "sharing", "Show contended cache lines, of the task or the machine", NULL,
	  open_samples, is_in_task },
	{ 'd', "D", "by node", "Show its accesses by the node of the page", has_task, open_samples,
	  is_in_samples },
	{ 'v', "V", "variables", "Show its variables", has_task, open_samples, is_in_samples },
	{ 'e', "E", "levels", "Show which caches and memories served it", has_task, open_samples,
	  is_in_samples },
	{ '/', "/", "filter", "Filter by name or command line", lists_tasks, pass_on },
	{ '<', "< >", "sort", "Sort by the previous or next column", has_columns, sort_by_neighbour },
	{ '>', .applies = has_columns, .act = sort_by_neighbour },
	{ 'f', "F", "commands", "Show full command lines", lists_processes, toggle },
	{ 'i', "I", "per instr.", "Show accesses per instruction", is_home, open_window },
	{ ' ', "Space", "pause", "Pause the screen, or go on", is_live, toggle },
	{ '1', "1-5", NULL, "Sort by RMA, LMA, RMA/LMA, CPI or CPU%", lists_tasks, sort_by_number },
	{ '2', .applies = lists_tasks, .act = sort_by_number },
	{ '3', .applies = lists_tasks, .act = sort_by_number },
	{ '4', .applies = lists_tasks, .act = sort_by_number },
	{ '5', .applies = lists_tasks, .act = sort_by_number },
	{ INPUT_UP, "Up Down", NULL, "Move the selection, which then stays on its task", NULL, move },
	{ INPUT_DOWN, .act = move },
	{ INPUT_PAGE_UP, "PgUp PgDn", NULL, "Move by a page", NULL, move },
	{ INPUT_PAGE_DOWN, .act = move },
	{ INPUT_FIRST, "Home End", NULL, "Move to the first or last row", NULL, move },
	{ INPUT_LAST, .act = move },
	{ INPUT_ESCAPE, "Esc", NULL, "Clear the filter, go back, or return to the top", NULL, go_back },
	{ 'h', "H", NULL, "Go to the home screen", NULL, go_home },
	{ 'r', "R", NULL, "Refresh now", NULL, pass_on },
	{ '?', "?", "help", "Show this help", NULL, pass_on },
	{ 'q', "Q", "quit", "Quit", NULL, pass_on },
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
