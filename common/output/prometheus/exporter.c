#include "output/exporter.h"

#include "base/clock.h"
#include "base/util.h"
#include "labels.h"
#include "subjects.h"
#include <string.h>

struct exporter {
	struct exporter_options options;
	struct subjects subjects[FAMILIES];
	struct advice_history advice;
	uint64_t elapsed_ns, updated_unix_ns;
	uint64_t samples, lost, self_cpu_ns;
};

struct exporter *exporter_new(const struct exporter_options *options)
{
	struct exporter *exporter = ecalloc(1, sizeof(*exporter));

	exporter->options = *options;
	for (int id = 0; id < FAMILIES; id++)
		exporter->subjects[id] = (struct subjects){ &families[id], SIZE_MAX, SIZE_MAX };
	exporter->subjects[FAMILY_GROUPS].max_kept = EXPORTER_MAX_GROUPS;

	/* All are counted, so that one whose series return has not gone backwards. */
	exporter->subjects[FAMILY_PROCESSES].max_shown = options->processes;
	return exporter;
}

void exporter_free(struct exporter *exporter)
{
	for (int id = 0; exporter && id < FAMILIES; id++)
		subjects_free(&exporter->subjects[id]);
	if (exporter)
		advice_history_free(&exporter->advice);
	free(exporter);
}

static void add_rows(struct exporter *exporter, struct subjects *subjects,
		     const struct model *model)
{
	struct view_request request = { exporter->options.scope,
					.group_by = exporter->options.group_by,
					.advice = { .limit = FEW_CANDIDATES, &exporter->advice } };
	struct table table;

	view_build(&table, view_find(subjects->family->view), model, &request);
	array_for_each(row, &table.rows)
		if (!row->traffic || row->traffic->key.scope == (int)subjects->family->scope)
			subjects_add(subjects, row, exporter->elapsed_ns);
	table_free(&table);
}

static void keep_idle(struct exporter *exporter, enum family_id id, const struct model *model)
{
	for (size_t i = 0; i < model->frame->processes.count; i++) {
		struct row row = process_row(model, i);
		struct task_group group;

		if (row.activity || row.process->has_exited)
			continue;
		if (id == FAMILY_GROUPS) {
			group = task_group_of(row.process, exporter->options.group_by);
			row.task_group = &group;
		}
		subjects_keep(&exporter->subjects[id], &row, exporter->elapsed_ns);
	}
}

static void update(struct exporter *exporter, enum family_id id, const struct model *model)
{
	struct subjects *subjects = &exporter->subjects[id];
	/* What has only gauges leaves nothing behind for a late scrape. */
	uint64_t oldest_ns = excess(exporter->elapsed_ns,
				    id >= FAMILY_FINDINGS ? 0 : exporter->options.expiry_ns);

	subjects_begin_interval(subjects, model->frame->interval_ns);
	if (subjects->max_shown)
		add_rows(exporter, subjects, model);
	if (subjects->family->may_be_idle && subjects_would_expire(subjects, oldest_ns))
		keep_idle(exporter, id, model);
	subjects_end_interval(subjects, oldest_ns);
}

void exporter_add(struct exporter *exporter, const struct model *model)
{
	const struct frame *frame = model->frame;

	exporter->elapsed_ns += frame->interval_ns;
	exporter->updated_unix_ns = clock_ns(CLOCK_REALTIME);
	exporter->samples += frame->samples;
	exporter->lost += frame->lost;
	exporter->self_cpu_ns += frame->self_cpu_ns;
	for (int id = 0; id < FAMILIES; id++)
		update(exporter, (enum family_id)id, model);
	advice_history_add(&exporter->advice, model,
			   &(struct advice_query){ exporter->options.scope, FEW_CANDIDATES });
}

static void write_header(FILE *out, const char *name, bool is_counter, const char *help)
{
	fprintf(out, "# HELP numatop_%s %s\n# TYPE numatop_%s %s\n", name, help, name,
		is_counter ? "counter" : "gauge");
}

static void write_sample(FILE *out, const char *name, const char *labels, const char *more,
			 double value)
{
	if (*labels || *more)
		fprintf(out, "numatop_%s{%s%s%s} %.15g\n", name, labels,
			*labels && *more ? "," : "", more, value);
	else
		fprintf(out, "numatop_%s %.15g\n", name, value);
}

static void write_family(FILE *out, const struct subjects *subjects)
{
	const char *unwritten_help = NULL;

	for (size_t i = 0; i < family_size(subjects->family); i++) {
		const struct metric *metric = family_metric(subjects->family, i);
		char name[64], method[LABELS_SIZE];
		const char *more = metric->label ?: "";

		snprintf(name, sizeof(name), "%s%s", subjects->family->prefix, metric->name);
		unwritten_help = metric->help ?: unwritten_help;
		array_for_each(entry, &subjects->all) {
			const struct metric_subject *subject = *entry;

			if (!subject->is_shown || !subject->series[i].is_known)
				continue;
			if (unwritten_help)
				write_header(out, name, metric->type == METRIC_COUNTER,
					     unwritten_help);
			unwritten_help = NULL;
			if (metric->is_percent) {
				labels_append(method, 0, "method", subject->method);
				more = method;
			}
			write_sample(out, name, subject->labels, more, subject->series[i].value);
		}
	}
}

static void write_single(FILE *out, const char *name, const char *help, double value)
{
	write_header(out, name, strstr(name, "_total"), help);
	write_sample(out, name, "", "", value);
}

static void write_method(FILE *out, const struct frame *frame)
{
	static const char *const levels[ACCESS_LEVELS] = { "proc", "own_tasks", "system",
							   "samples" };
	char labels[LABELS_SIZE];
	size_t used = labels_append(labels, 0, "access", levels[frame->access]);

	used = labels_append(labels, used, "cpu", frame->cpu_title);
	used = labels_append(labels, used, "sampler",
			     frame->profile ? frame->profile->sampler : "");
	labels_append(labels, used, "source", frame->is_recorded ? "file" : "live");
	write_header(out, "method_info", false, "How the last interval's figures were obtained.");
	write_sample(out, "method_info", labels, "", 1);
}

static void write_notes(FILE *out, const struct notes *notes)
{
	char labels[LABELS_SIZE];

	if (notes->count)
		write_header(out, "note_info", false,
			     "Why figures of the last interval are missing or in doubt.");
	array_for_each(note, notes) {
		char *sentence = note_format(note);

		if (labels_append(labels, 0, "note", sentence))
			write_sample(out, "note_info", labels, "", 1);
		free(sentence);
	}
}

static void write_health(const struct exporter *exporter, const struct frame *last, FILE *out)
{
	write_single(out, "samples_total", "Sample records read.", (double)exporter->samples);
	write_single(out, "samples_lost_total", "Records that the kernel dropped.",
		     (double)exporter->lost);
	if (last->access != ACCESS_SAMPLES)
		write_single(out, "self_cpu_seconds_total", "CPU time of numatop itself.",
			     seconds_of(exporter->self_cpu_ns));
	write_single(out, "interval_seconds", "Length of the last interval.",
		     seconds_of(last->interval_ns));
	write_single(out, "last_update_timestamp_seconds", "When the last interval was added.",
		     seconds_of(exporter->updated_unix_ns));
	write_single(out, "statistical_cpus", "CPUs whose last interval was shared out by samples.",
		     last->statistical_cpus);
	write_single(out, "omitted_groups",
		     "Groups that ran in the last interval, but were past the limit.",
		     (double)exporter->subjects[FAMILY_GROUPS].omitted);
	write_method(out, last);
	write_notes(out, &last->notes);
}

void exporter_write(const struct exporter *exporter, const struct frame *last, FILE *out)
{
	write_header(out, "build_info", false, "The version of numatop.");
	write_sample(out, "build_info", "version=\"" NUMATOP_VERSION "\"", "", 1);
	if (last)
		write_health(exporter, last, out);
	for (int id = 0; id < FAMILIES; id++)
		write_family(out, &exporter->subjects[id]);
}
