#include "view/history.h"

#include "base/clock.h"
#include <math.h>
#include <string.h>

/* Bytes a second, the newest last; negative where unknown. */
struct trend {
	double rates[TREND_LENGTH];
};

void history_free(struct history *history)
{
	idmap_free_all(&history->trends);
}

static struct trend *trend_for(struct history *history, const struct traffic *traffic)
{
	struct trend *trend = idmap_get(&history->trends, traffic_key_number(traffic));

	if (trend)
		return trend;
	trend = idmap_put_new(&history->trends, traffic_key_number(traffic), sizeof(*trend));
	for (int i = 0; i < TREND_LENGTH; i++)
		trend->rates[i] = -1;
	return trend;
}

void history_add(struct history *history, const struct model *model)
{
	const struct frame *frame = model->frame;
	struct trend *trend;

	if (frame->end_ns == history->end_ns)
		return;
	if (frame->end_ns - frame->interval_ns != history->end_ns)
		history_free(history);
	history->end_ns = frame->end_ns;
	idmap_for_each(trend, &history->trends) {
		memmove(trend->rates, trend->rates + 1, (TREND_LENGTH - 1) * sizeof(*trend->rates));
		trend->rates[TREND_LENGTH - 1] = -1;
	}
	array_for_each(traffic, &model->traffics) {
		struct figure bytes = traffic_bytes(traffic);

		trend = trend_for(history, traffic);
		if (bytes.state == FIGURE_KNOWN && frame->interval_ns)
			trend->rates[TREND_LENGTH - 1] =
				bytes.number / seconds_of(frame->interval_ns);
	}
}

struct value history_trend(const struct history *history, const struct traffic *traffic)
{
	const struct trend *trend =
		history && traffic ? idmap_get(&history->trends, traffic_key_number(traffic))
				   : NULL;
	struct value value = { .figure.state = trend ? FIGURE_KNOWN : FIGURE_UNKNOWN };
	double highest = 1;

	for (int i = 0; trend && i < TREND_LENGTH; i++)
		highest = fmax(highest, trend->rates[i]);
	for (int i = 0; trend && i < TREND_LENGTH; i++)
		value.heights[i] = trend->rates[i] < 0
					   ? 0
					   : (uint8_t)(1 + lround((TREND_HEIGHTS - 1) *
								  trend->rates[i] / highest));
	return value;
}
