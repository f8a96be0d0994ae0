#include "judge.h"

#include "base/clock.h"
#include <math.h>
#include <stdarg.h>

/* Events, or lines read, for each load. Some loads hit, and prefetchers add lines. */
#define MIN_PER_LOAD 0.5
#define MAX_PER_LOAD 4.0
/* What may be put on the wrong side. */
#define MAX_ASTRAY 0.2
/* The reads of others, as a share of ours, above which their changes would decide. */
#define MAX_BACKGROUND 0.5
/* With less CPU time, a lack of samples is not the sampler's fault. */
#define FAIR_CHANCE_NS (400 * NS_PER_MS)

void outcome_set(struct outcome *outcome, enum verdict verdict, const char *format, ...)
{
	va_list arguments;

	outcome->verdict = verdict;
	va_start(arguments, format);
	vsnprintf(outcome->reason, sizeof(outcome->reason), format, arguments);
	va_end(arguments);
}

static enum verdict pass_if(bool holds)
{
	return holds ? VERDICT_PASS : VERDICT_FAIL;
}

static bool is_known(struct figure figure)
{
	return figure.state == FIGURE_KNOWN;
}

static bool is_about_one(double per_load)
{
	return per_load >= MIN_PER_LOAD && per_load <= MAX_PER_LOAD;
}

static struct figure count_per_load(const struct observation *seen, enum counter counter)
{
	struct figure count =
		metric_count((struct measured){ &seen->usage, seen->counters }, counter);

	count.number /= (double)seen->walk.loads;
	return count;
}

static void judge_counters(struct outcome *outcome, enum half half, const struct observation *seen)
{
	struct figure rma = count_per_load(seen, COUNTER_RMA),
		      lma = count_per_load(seen, COUNTER_LMA);
	bool is_remote = half == HALF_REMOTE;
	struct figure right = is_remote ? rma : lma, wrong = is_remote ? lma : rma;
	double all = is_known(right) ? right.number + wrong.number : 1;
	enum verdict verdict = pass_if((!is_known(right) || is_about_one(right.number)) &&
				       wrong.number <= MAX_ASTRAY * all);

	if (!seen->usage.cpu_ns || (!is_known(rma) && !is_known(lma))) {
		outcome_set(outcome, VERDICT_SKIP,
			    "the counters did not run all the time; others may be using them");
		return;
	}
	outcome->rma_per_load = rma;
	outcome->lma_per_load = lma;
	outcome->remote_pct =
		metric_remote_percent((struct measured){ &seen->usage, seen->counters });
	if (!is_known(right) && verdict == VERDICT_PASS)
		outcome_set(outcome, VERDICT_SKIP,
			    "%.2f %s a load is right, but a dead counter would give it too",
			    wrong.number, is_remote ? "LMA" : "RMA");
	else if (is_known(rma) && is_known(lma))
		outcome_set(outcome, verdict, "%.2f RMA and %.2f LMA a load; expected %d and %d",
			    rma.number, lma.number, is_remote, !is_remote);
	else
		outcome_set(outcome, verdict, "%.2f %s a load; expected %d",
			    is_known(rma) ? rma.number : lma.number, is_known(rma) ? "RMA" : "LMA",
			    is_known(right));
}

static void judge_share(struct outcome *outcome, enum half half, struct figure remote_pct,
			const struct sampled *sampled)
{
	int truth = half == HALF_REMOTE ? 100 : 0;

	outcome->remote_pct = remote_pct;
	outcome_set(outcome, pass_if(fabs(remote_pct.number - truth) <= 100 * MAX_ASTRAY),
		    "%.1f%% remote in %llu samples; expected %d%%", remote_pct.number,
		    (unsigned long long)sampled->local.samples + sampled->remote.samples, truth);
}

static void judge_lack(struct outcome *outcome, const struct observation *seen, const char *why)
{
	if (*seen->sampler_absence)
		outcome_set(outcome, VERDICT_SKIP, "%s", seen->sampler_absence);
	else if (seen->walk.cpu_ns < FAIR_CHANCE_NS)
		outcome_set(outcome, VERDICT_SKIP, "the CPU was too busy with other work");
	else
		outcome_set(outcome, VERDICT_FAIL, "no remote share from %llu samples: %s",
			    (unsigned long long)seen->sampled.samples, why);
}

static void judge_hardware(struct outcome *outcome, enum half half, const struct observation *seen)
{
	const struct sampled *sampled = &seen->sampled;
	struct figure share = metric_sampled_remote_percent(&sampled->remote, &sampled->local);

	if (is_known(share) && !share.is_estimate)
		judge_share(outcome, half, share, sampled);
	else
		judge_lack(outcome, seen, "too few are loads from memory");
}

static void judge_software(struct outcome *outcome, enum half half, const struct observation *seen)
{
	struct estimate estimate = sampled_estimate(&seen->sampled);

	if (is_known(estimate.remote_pct))
		judge_share(outcome, half, estimate.remote_pct, &seen->sampled);
	else
		judge_lack(outcome, seen, doubt_name(estimate.doubts ?: DOUBT_FEW));
}

static void judge_bandwidth(struct outcome *outcome, const struct observation *seen)
{
	double loads = (double)seen->walk.loads, ours = loads * seen->line_bytes, others, bytes;

	if (!seen->before.ns || seen->before.has_gaps || seen->during.has_gaps) {
		outcome_set(outcome, VERDICT_SKIP, "this node's memory controllers gave no count");
		return;
	}
	others = seen->before.bytes * (double)seen->during.ns / (double)seen->before.ns;
	/* Too little in all is wrong, however busy the machine is. */
	if (others > MAX_BACKGROUND * ours && seen->during.bytes >= MIN_PER_LOAD * ours) {
		outcome_set(outcome, VERDICT_SKIP,
			    "other work reads %.2f GB/s there, which hides the test's %.2f",
			    others / (double)seen->during.ns, ours / (double)seen->during.ns);
		return;
	}
	bytes = fmax(seen->during.bytes - others, 0) / loads;
	outcome->bytes_per_load = (struct figure){ FIGURE_KNOWN, .number = bytes };
	outcome_set(outcome, pass_if(is_about_one(bytes / seen->line_bytes)),
		    "%.0f bytes a load from that node's socket; expected %u%s", bytes,
		    seen->line_bytes,
		    bytes > MAX_PER_LOAD * seen->line_bytes ? ", unless other work began meanwhile"
							    : "");
}

void judge(struct outcome *outcome, enum check check, enum half half,
	   const struct observation *seen)
{
	if (check == CHECK_COUNTERS)
		judge_counters(outcome, half, seen);
	else if (check == CHECK_HARDWARE_SAMPLER)
		judge_hardware(outcome, half, seen);
	else if (check == CHECK_SOFTWARE_SAMPLER)
		judge_software(outcome, half, seen);
	else
		judge_bandwidth(outcome, seen);
}
