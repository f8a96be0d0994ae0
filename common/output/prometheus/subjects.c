#include "subjects.h"

#include "base/clock.h"
#include "base/util.h"
#include "labels.h"
#include <math.h>
#include <string.h>

/* Work counts less by 1/e after this long, so that the choice of what is shown is steady. */
#define MEMORY_S 60.0

static size_t write_labels(char text[LABELS_SIZE], const struct family *family,
			   const struct row *row)
{
	size_t used = 0;

	*text = '\0';
	for (const struct label *label = family->labels; label->name; label++) {
		struct value value = columns[label->column].get(row);
		char number[32];

		if (value.figure.state != FIGURE_KNOWN)
			continue;
		if (!unit_is_text(columns[label->column].unit)) {
			snprintf(number, sizeof(number), "%lld", (long long)value.figure.number);
			value.text = number;
		}
		used = labels_append(text, used, label->name, value.text);
	}
	return used;
}

void subjects_begin_interval(struct subjects *subjects, uint64_t interval_ns)
{
	double fading = exp(-seconds_of(interval_ns) / MEMORY_S);

	subjects->omitted = 0;
	array_for_each(subject, &subjects->all) {
		(*subject)->rows = 0;
		(*subject)->recent_work *= fading;
	}
}

static struct metric_subject *add_subject(struct subjects *subjects, const char *labels,
					  size_t length)
{
	size_t size = sizeof(struct metric_subject) +
		      family_size(subjects->family) * sizeof(struct metric_series);
	struct metric_subject *subject = ecalloc(1, size + length + 1);

	idmap_put(&subjects->by_labels, hash_text(0, labels), subject);
	subject->labels = memcpy((char *)subject + size, labels, length);
	array_append(&subjects->all, subject);
	return subject;
}

static void add_figure(struct metric_series *series, enum metric_type type, struct figure figure,
		       bool is_first_row)
{
	bool is_known = figure.state == FIGURE_KNOWN && isfinite(figure.number);

	if (is_first_row && type != METRIC_COUNTER)
		series->value = 0;
	series->value += is_known ? fmax(figure.number, 0) : 0;
	series->has_begun |= is_known;
	series->is_known = is_known && (is_first_row || (series->is_known && type != METRIC_LEVEL));
}

void subjects_add(struct subjects *subjects, const struct row *row, uint64_t now_ns)
{
	const struct family *family = subjects->family;
	char labels[LABELS_SIZE];
	size_t length = write_labels(labels, family, row), size = family_size(family);
	struct metric_subject *subject = idmap_get(&subjects->by_labels, hash_text(0, labels));

	if (!subject && subjects->all.count >= subjects->max_kept) {
		subjects->omitted++;
		return;
	}
	subject = subject ?: add_subject(subjects, labels, length);
	for (size_t i = 0; i < size; i++) {
		const struct metric *metric = family_metric(family, i);

		add_figure(&subject->series[i], metric->type, metric_of(metric, row),
			   !subject->rows);
		if (metric->is_percent && subject->series[i].is_known)
			subject->method = columns[COLUMN_METHOD].get(row).text;
	}
	subject->rows++;
	subject->seen_ns = now_ns;
	if (family->may_be_idle) {
		subject->recent_work += (double)(row_usage(row)->cpu_ns + row_usage(row)->samples);
		subject->has_exited = !row->task_group && row->process->has_exited;
	}
}

bool subjects_would_expire(const struct subjects *subjects, uint64_t oldest_ns)
{
	array_for_each(subject, &subjects->all)
		if ((*subject)->seen_ns < oldest_ns)
			return true;
	return false;
}

void subjects_keep(struct subjects *subjects, const struct row *row, uint64_t now_ns)
{
	char labels[LABELS_SIZE];
	struct metric_subject *subject;

	write_labels(labels, subjects->family, row);
	subject = idmap_get(&subjects->by_labels, hash_text(0, labels));
	if (subject)
		subject->seen_ns = now_ns;
}

/* What did not run has added nothing to its counters. Of anything else, nothing is known. */
static void settle_without_rows(struct metric_subject *subject, const struct family *family)
{
	for (size_t i = family_size(family); i--;)
		subject->series[i].is_known = family->may_be_idle && subject->series[i].has_begun &&
					      family_metric(family, i)->type == METRIC_COUNTER;
}

static int compare_work(const void *left, const void *right)
{
	const struct metric_subject *const *a = left, *const *b = right;

	return COMPARE((*b)->recent_work, (*a)->recent_work) ?: strcmp((*a)->labels, (*b)->labels);
}

void subjects_end_interval(struct subjects *subjects, uint64_t oldest_ns)
{
	size_t kept = 0;

	array_for_each(entry, &subjects->all) {
		struct metric_subject *subject = *entry;

		/* A series for each short-lived process would swamp Prometheus. */
		if (subject->seen_ns < oldest_ns ||
		    (subject->has_exited && !subject->was_ever_shown)) {
			idmap_remove(&subjects->by_labels, hash_text(0, subject->labels));
			free(subject);
			continue;
		}
		if (!subject->rows)
			settle_without_rows(subject, subjects->family);
		subjects->all.items[kept++] = subject;
	}
	subjects->all.count = kept;
	if (kept > subjects->max_shown)
		array_sort(&subjects->all, compare_work);
	for (size_t i = 0; i < kept; i++) {
		subjects->all.items[i]->is_shown = i < subjects->max_shown;
		subjects->all.items[i]->was_ever_shown |= i < subjects->max_shown;
	}
}

void subjects_free(struct subjects *subjects)
{
	idmap_free_all(&subjects->by_labels);
	array_free(&subjects->all);
}
