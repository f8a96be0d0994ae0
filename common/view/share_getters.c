/* A task's remote share, by the best method that gives one, and what qualifies it. */
#include "getters.h"

static bool is_estimated(const struct row *row)
{
	return frame_has_estimates(row->frame) &&
	       metric_remote_percent(row_measured(row)).state == FIGURE_UNKNOWN;
}

/* All unknown unless that is the method. */
static struct estimate estimate_of(const struct row *row)
{
	struct sampled sampled = is_estimated(row) ? row_sampled(row) : (struct sampled){ 0 };

	return frame_estimate(row->frame, &sampled);
}

struct value get_remote_pct(const struct row *row)
{
	struct figure figure = metric_remote_percent(row_measured(row));
	struct sampled sampled;

	if (figure.state != FIGURE_UNKNOWN || !row->activity)
		return of_usage(row, figure);
	sampled = row_sampled(row);
	return of_figure(sampled_remote_percent(row->frame, &sampled));
}

struct figure row_remote_accesses(const struct row *row)
{
	struct figure figure;

	if (row->group) {
		figure = get_sampled_remote_pct(row).figure;
		figure.number = frame_has_estimates(row->frame)
					? row->group->sampled.remote.weight
					: row->group->by_locality[LOCALITY_REMOTE].weight;
	} else if (row_measured(row).counters & COUNTER_BIT(COUNTER_RMA)) {
		figure = get_rma(row).figure;
		figure.number = (double)row_usage(row)->counts[COUNTER_RMA];
	} else {
		figure = get_remote_pct(row).figure;
		figure.number = row_sampled(row).remote.weight;
	}
	return figure;
}

struct value get_remote_share_pct(const struct row *row)
{
	struct figure figure = row_remote_accesses(row);

	if (!row->all_remote)
		return UNKNOWN_VALUE;
	figure.number *= 100 / row->all_remote;
	return of_figure(figure);
}

struct value get_method(const struct row *row)
{
	if (estimate_of(row).coverage_pct.state == FIGURE_KNOWN)
		return of_text("estimated");
	if (get_remote_pct(row).figure.state != FIGURE_KNOWN)
		return UNKNOWN_VALUE;
	return of_text(metric_remote_percent(row_measured(row)).state == FIGURE_KNOWN ? "counted"
										      : "sampled");
}

struct value get_coverage_pct(const struct row *row)
{
	return of_figure(is_estimated(row) ? estimate_of(row).coverage_pct
					   : metric_coverage_percent(row_measured(row)));
}

struct value get_margin_pct(const struct row *row)
{
	return of_figure(estimate_of(row).margin_pct);
}

struct value get_pages_remote_pct(const struct row *row)
{
	return of_figure(estimate_of(row).pages_remote_pct);
}

struct value get_withheld(const struct row *row)
{
	struct estimate estimate = estimate_of(row);
	struct value value;

	if (is_estimated(row) && estimate.coverage_pct.state != FIGURE_KNOWN &&
	    row_usage(row)->cpu_ns)
		estimate.doubts = DOUBT_FEW;
	value = of_text(doubt_name(estimate.doubts));
	value.is_blank = !estimate.doubts;
	return value;
}

struct value get_pages_moved(const struct row *row)
{
	struct sampled sampled = row_sampled(row);

	return is_estimated(row) && sampled.stalls ? of_number(100 * sampled.moved / sampled.stalls)
						   : UNKNOWN_VALUE;
}
