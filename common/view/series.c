#include "view/series.h"

#include "base/clock.h"
#include "base/util.h"
#include <string.h>

static void add_mean(struct series_mean *mean, const struct series_mean *more)
{
	mean->sum += more->sum;
	mean->weight += more->weight;
	mean->is_estimate |= more->is_estimate;
}

static void join_steps(struct series_set *set)
{
	set->step_count = SERIES_STEPS / 2;
	set->joins++;
	for (size_t i = 0; i < set->step_count; i++)
		set->steps[i] = (struct series_step){ set->steps[2 * i].start_ns,
						      set->steps[2 * i + 1].end_ns };
	array_for_each(series, set) {
		for (size_t i = 0; i < set->step_count; i++) {
			series->steps[i] = series->steps[2 * i];
			add_mean(&series->steps[i], &series->steps[2 * i + 1]);
		}
		memset(series->steps + set->step_count, 0, sizeof(series->steps) / 2);
	}
}

/* A gap in a recording stays a gap, but a clock that starts anew does not turn time back. */
static void advance(struct series_set *set, const struct frame *frame)
{
	uint64_t began_ns = excess(frame->end_ns, frame->interval_ns), start_ns = 0;

	if (set->intervals)
		start_ns = MAX(set->steps[set->step_count - 1].end_ns,
			       excess(began_ns, set->origin_ns));
	else
		set->origin_ns = began_ns;
	if (!set->intervals)
		set->origin_unix_ns = excess(frame->end_unix_ns, frame->interval_ns);
	else if (wall_clock_jumped(start_ns + frame->interval_ns,
				   frame->end_unix_ns - set->origin_unix_ns))
		set->origin_unix_ns = 0;
	if (set->intervals++ % (1ULL << set->joins) == 0) {
		if (set->step_count == SERIES_STEPS)
			join_steps(set);
		set->steps[set->step_count++].start_ns = start_ns;
	}
	set->steps[set->step_count - 1].end_ns = start_ns + frame->interval_ns;
}

/* A newcomer inherits the claim of the one it replaces, so a late but busy process can stay. */
static struct series *find_series(struct series_set *set, enum series_kind kind, uint64_t key)
{
	struct series *least = NULL;
	size_t count = 0;

	array_for_each(series, set) {
		if (series->kind != kind)
			continue;
		if (series->key == key)
			return series;
		if (series->is_kept)
			continue;
		count++;
		if (!least || series->claim < least->claim)
			least = series;
	}
	if (kind != SERIES_PROCESS_REMOTE || count < SERIES_PROCESSES)
		least = array_push(set);
	*least = (struct series){ kind, key, .claim = least->claim };
	return least;
}

static void add_figure(const struct series_set *set, struct series *series, struct figure figure,
		       double weight)
{
	series->activity += weight;
	series->claim += weight;
	add_mean(&series->steps[set->step_count - 1],
		 &(struct series_mean){ figure.number * weight, weight, figure.is_estimate });
}

static double number_or_zero(enum column_id id, const struct row *row)
{
	struct figure figure = columns[id].get(row).figure;

	return figure.state == FIGURE_KNOWN ? figure.number : 0;
}

static void label_process(struct series *series, const struct task_name *name, struct task_key key)
{
	snprintf(series->label, sizeof(series->label), "%s (%d)", name->is_known ? name->text : "-",
		 key.id);
}

static void add_share(struct series_set *set, const struct row *row)
{
	struct figure share = columns[COLUMN_REMOTE_PCT].get(row).figure;
	/* RMA alone would favour the intervals that are remote. */
	double accesses =
		columns[COLUMN_LMA].get(row).figure.state == FIGURE_KNOWN
			? number_or_zero(COLUMN_RMA, row) + number_or_zero(COLUMN_LMA, row)
			: 0;
	double weight = accesses ?: MAX(number_or_zero(COLUMN_TASK_SAMPLES, row), 1);
	const struct frame_process *process = row->process;
	struct series *series;

	/* Counters see nothing of a process whose loads all come from other caches. */
	if (share.state == FIGURE_EMPTY && process && row->activity) {
		share = sampled_remote_percent(row->frame, &row->activity->sampled);
		share.is_estimate = true;
	}
	if (share.state != FIGURE_KNOWN)
		return;
	if (process) {
		series = find_series(set, SERIES_PROCESS_REMOTE, task_key_number(process->key));
		label_process(series, &process->name, process->key);
	} else {
		series = find_series(set, SERIES_NODE_REMOTE, row->node->node.id);
		snprintf(series->label, sizeof(series->label), "node %d", row->node->node.id);
	}
	add_figure(set, series, share, weight);
}

static void add_rate(struct series_set *set, const struct row *row)
{
	struct figure rate = columns[COLUMN_TOTAL_RATE].get(row).figure;
	struct value medium = columns[COLUMN_MEDIUM].get(row);
	const struct traffic *traffic = row->traffic;
	struct series *series;

	if (traffic->key.scope != SCOPE_SOCKET || rate.state != FIGURE_KNOWN)
		return;
	series = find_series(set, SERIES_SOCKET_RATE,
			     (uint64_t)traffic->key.id << 32 | (uint32_t)traffic->key.medium);
	snprintf(series->label, sizeof(series->label), "socket %d %s", traffic->key.id,
		 medium.figure.state == FIGURE_KNOWN ? medium.text : "");
	add_figure(set, series, rate, seconds_of(row->frame->interval_ns));
}

static void keep_subjects(struct series_set *set, const struct findings *findings)
{
	size_t kept = 0;

	array_for_each(series, set)
		kept += series->is_kept;
	array_for_each(finding, findings) {
		struct task_key key = finding->subject.task;
		struct series *series;

		if (finding->state != FINDING_SEEN || finding->kind == FINDING_MACHINE ||
		    kept == SERIES_KEPT_PROCESSES)
			continue;
		series = find_series(set, SERIES_PROCESS_REMOTE, task_key_number(key));
		label_process(series, &finding->subject.name, key);
		kept += !series->is_kept;
		series->is_kept = true;
	}
}

void series_add(struct series_set *set, const struct model *model, const struct scope *scope,
		const struct findings *findings)
{
	struct selection selection = { .scope = scope, .folds_empty_nodes = true };
	struct table table = { 0 };

	table_add_processes(&table, model, &selection);
	table_add_nodes(&table, model, &selection);
	table_add_traffic(&table, model, &selection);
	advance(set, model->frame);
	keep_subjects(set, findings);
	array_for_each(row, &table.rows) {
		if (row->traffic)
			add_rate(set, row);
		else
			add_share(set, row);
	}
	table_free(&table);
}

static int compare_series(const void *left, const void *right)
{
	const struct series *a = left, *b = right;

	if (a->kind != b->kind)
		return COMPARE(a->kind, b->kind);
	if (a->kind == SERIES_PROCESS_REMOTE && a->activity != b->activity)
		return COMPARE(b->activity, a->activity);
	return COMPARE(a->key, b->key);
}

void series_rank(struct series_set *set)
{
	array_sort(set, compare_series);
}

struct value series_value(const struct series *series, size_t step)
{
	const struct series_mean *mean = &series->steps[step];

	if (!mean->weight)
		return (struct value){ { FIGURE_UNKNOWN } };
	return (struct value){ { FIGURE_KNOWN, mean->is_estimate,
				 .number = mean->sum / mean->weight } };
}

void series_free(struct series_set *set)
{
	array_free(set);
}
