#include "cli/options.h"

#include "base/util.h"
#include "option_checks.h"
#include "option_values.h"
#include <getopt.h>
#include <stddef.h>
#include <string.h>

#define FOR(command) (1U << COMMAND_##command)
#define MEASURING (FOR(WATCH) | FOR(REPORT) | FOR(RECORD) | FOR(SERVE))
#define RUNNING (MEASURING | FOR(REPLAY))
#define SCOPED (RUNNING | FOR(DIFF))
#define READING (FOR(REPORT) | FOR(REPLAY) | FOR(DIFF) | FOR(SERVE))
#define TABLES (FOR(REPORT) | FOR(DIFF))
#define ANY (~0U)
/* getopt's code for an option without a letter is this plus its row. */
#define FIRST_LONG_CODE 0x100
#define VIEWS_PER_LINE 8
#define NAME_SIZE 32

static const struct {
	const char *name, *usage, *help;
} commands[COMMANDS] = {
	[COMMAND_WATCH] = { "", "[OPTIONS]", "watch live" },
	[COMMAND_REPORT] = { "report", "report [OPTIONS] [-i FILE | -- COMMAND...]",
			     "print tables" },
	[COMMAND_RECORD] = { "record", "record -o FILE [OPTIONS] [-- COMMAND...]",
			     "write a recording" },
	[COMMAND_REPLAY] = { "replay", "replay FILE [OPTIONS]", "watch a recording or perf.data" },
	[COMMAND_DIFF] = { "diff", "diff BEFORE AFTER [OPTIONS]", "compare two of them" },
	[COMMAND_SERVE] = { "serve", "serve [--listen ADDR:PORT | --textfile FILE]",
			    "export to Prometheus" },
	[COMMAND_DOCTOR] = { "doctor", "doctor [OPTIONS]", "say what can be measured here" },
};

struct option_row {
	char letter;
	const char *name;
	const char *value; /* NULL for a flag */
	unsigned int commands;
	const char *help;
	option_parser *parse; /* or else it is stored as it is: */
	size_t offset;	      /* of a string for a value, and of a bool for a flag */
};

#define STORE(field) .offset = offsetof(struct options, field)

/* clang-format off */
static const struct option_row rows[] = {
	{ 'd', NULL, "FILE", FOR(WATCH) | FOR(REPLAY), "also write the classic dump; needs no terminal", STORE(dump_path) },
	{ 's', NULL, "LEVEL", MEASURING, "low: statistical; high: exact; normal (default): exact unless costly",
	  parse_precision },
	{ 't', NULL, "SECONDS", RUNNING, "stop after this long; 500ms, 1m and 2h work too", parse_duration },
	{ 'n', NULL, "COUNT", RUNNING, "stop after this many intervals", parse_intervals },
	{ 0, "interval", "SECONDS", RUNNING, "the length of an interval (default 5)", parse_interval },
	{ 'p', NULL, "PID,...", SCOPED, "only these processes", parse_pids },
	{ 0, "descendants", NULL, MEASURING, "with -p: their descendants too, present and future",
	  STORE(scope.with_descendants) },
	{ 'u', NULL, "USER", SCOPED, "only this user's processes", parse_user },
	{ 0, "cgroup", "PATH", SCOPED, "only processes in or under this cgroup", parse_cgroup },
	{ 0, "filter", "TEXT", SCOPED, "only processes with TEXT in their name or command line",
	  STORE(scope.filter) },
	{ 0, "isolated-cpus", NULL, MEASURING, "count on isolated and nohz_full CPUs too",
	  STORE(with_isolated_cpus) },
	{ 0, "exact-placement", NULL, MEASURING, "count every page, even if that makes a process wait",
	  STORE(with_exact_placement) },
	{ 0, "sampler", "WHICH", MEASURING, "auto (default): the best, when needed; hardware or software: always; off",
	  parse_sampler },
	{ 0, "min-latency", "CYCLES", MEASURING, "sample only loads that take at least this long",
	  parse_min_latency },
	{ 0, "objects", NULL, FOR(REPORT) | FOR(RECORD), "follow first touches, and the allocations of a command",
	  STORE(wants_objects) },
	{ 0, "view", "NAME,...", TABLES, "the tables to print (default processes)", parse_views },
	{ 0, "event", "EVENT", FOR(REPORT) | FOR(RECORD), "chains of: rma, lma, cycles, instructions, load, store, cache",
	  parse_event },
	{ 0, "group-by", "WHAT", RUNNING & ~FOR(RECORD), "a group is a cgroup (default), tree, name or user",
	  parse_group_by },
	{ 0, "sort", "KEY", TABLES, "sort by this column: its title or its JSON key", STORE(sort_key) },
	{ 0, "top", "N", TABLES, "print only the first N rows of each table", parse_top },
	{ 0, "total", NULL, FOR(REPORT), "print one report, for the whole run", STORE(wants_total) },
	{ 0, "format", "FORMAT", TABLES | FOR(DOCTOR), "text (default), json, csv, folded or html",
	  parse_format },
	{ 'i', NULL, "FILE", FOR(REPORT) | FOR(SERVE), "read a recording or perf.data; - is standard input", STORE(input_path) },
	{ 0, "from", "TIME", READING, "start there in the file: 90, 02:13 or '2030-01-31 02:13'", parse_from },
	{ 0, "to", "TIME", READING, "end there", parse_to },
	{ 0, "record", "FILE", FOR(REPORT), "also write a recording of what is reported", STORE(record_path) },
	{ 0, "keep", "SIZE", FOR(RECORD) | FOR(REPORT), "record only the newest SIZE, in FILE and FILE.1 to .3",
	  parse_keep },
	{ 0, "fail-above", "POINTS", FOR(DIFF), "exit 3 if a remote share rose by more", parse_gate },
	{ 0, "listen", "ADDR:PORT", FOR(SERVE), "where to serve (default 127.0.0.1:10873)", parse_listen },
	{ 0, "textfile", "FILE", FOR(SERVE), "replace this file instead, for node_exporter", STORE(textfile_path) },
	{ 0, "processes", "N", FOR(SERVE), "also export the N busiest processes", parse_served_processes },
	{ 0, "expire", "SECONDS", FOR(SERVE), "keep the series of what has vanished this long (default 120)",
	  parse_expiry },
	{ 0, "sysroot", "DIR", FOR(DOCTOR), "read a copy of /proc and /sys", STORE(sysroot) },
	{ 0, "self-test", NULL, FOR(DOCTOR), "check the figures against known traffic; exit 3 if one is wrong",
	  STORE(wants_self_test) },
	{ 'o', NULL, "FILE", ANY & ~FOR(SERVE), "where a command writes; - is standard output", STORE(output_path) },
	{ 'f', NULL, "FILE", RUNNING, "write a log", STORE(log_path) },
	{ 'l', NULL, "LEVEL", RUNNING, "log 0: nothing (default); 1: events; 2: each interval too",
	  parse_log_level },
	{ 'h', NULL, NULL, ANY, "print this on stderr", STORE(wants_usage) },
	{ 0, "help", NULL, ANY, "print this", STORE(wants_help) },
	{ 0, "version", NULL, ANY, "print the version", STORE(wants_version) },
};
/* clang-format on */

struct getopt_tables {
	char letters[2 * COUNT_OF(rows) + 3];
	struct option names[COUNT_OF(rows) + 1];
};

static void spell(char *text, size_t size, const struct option_row *row)
{
	if (row->name)
		snprintf(text, size, "--%s", row->name);
	else
		snprintf(text, size, "-%c", row->letter);
}

void options_write_usage(FILE *out)
{
	fputs("Shows which processes use the memory of other NUMA nodes.\n\n", out);
	for (int command = 0; command < COMMANDS; command++)
		fprintf(out, "  numatop %-46s%s\n", commands[command].usage,
			commands[command].help);
	fputs("\nOptions:\n", out);
	for (const struct option_row *row = rows; row < rows + COUNT_OF(rows); row++) {
		char name[NAME_SIZE];

		spell(name, sizeof(name), row);
		fprintf(out, "  %s %-*s%s\n", name, 21 - (int)strlen(name), row->value ?: "",
			row->help);
	}
	fputs("\nViews:", out);
	for (const struct view *view = views; view->name; view++)
		fprintf(out, "%s %s", (view - views) % VIEWS_PER_LINE ? "" : "\n ", view->name);
	fputs("\n\nPress ? in the live screen for its keys. The manual is numatop(8).\n", out);
}

static void fill_getopt_tables(struct getopt_tables *tables)
{
	/* Return operands in place, and tell a missing value from an unknown option. */
	char *letter = stpcpy(tables->letters, "-:");
	struct option *name = tables->names;

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		if (rows[i].name)
			*name++ = (struct option){ rows[i].name, rows[i].value != NULL, NULL,
						   FIRST_LONG_CODE + (int)i };
		else
			letter += sprintf(letter, "%c%s", rows[i].letter, rows[i].value ? ":" : "");
	}
	*name = (struct option){ 0 };
}

static const struct option_row *row_for(int code)
{
	for (size_t i = 0; i < COUNT_OF(rows); i++)
		if (code == (rows[i].name ? FIRST_LONG_CODE + (int)i : rows[i].letter))
			return &rows[i];
	return NULL;
}

/* Names in @live_option one that cannot go with -i, which may be yet to come. */
static int take_option(struct options *options, const struct option_row *row, const char *value,
		       char live_option[NAME_SIZE], struct error *err)
{
	char name[NAME_SIZE], *field = (char *)options + row->offset;
	struct error why;
	int rc;

	spell(name, sizeof(name), row);
	if (!(row->commands & 1U << options->command))
		return error_set(err, -EINVAL, "%s is not an option of numatop%s%s", name,
				 options->command ? " " : " without a command such as report",
				 commands[options->command].name);
	if (row->commands == MEASURING)
		spell(live_option, NAME_SIZE, row);
	if (!row->parse) {
		if (row->value)
			*(const char **)field = value;
		else
			*(bool *)field = true;
		return 0;
	}
	rc = row->parse(options, value, &why);
	return rc < 0 ? error_set(err, rc, "%s '%.100s': %.380s", name, value, why.text) : 0;
}

static int reject_option(int code, const char *word, struct error *err)
{
	const struct option_row *row = row_for(optopt);
	char name[NAME_SIZE];

	if (row) {
		spell(name, sizeof(name), row);
		return error_set(err, -EINVAL,
				 code == ':' ? "%s needs a value" : "%s takes no value", name);
	}
	if (optopt)
		return error_set(err, -EINVAL, "unknown option -%c; see numatop --help", optopt);
	return error_set(err, -EINVAL, "unknown option %.100s; see numatop --help", word);
}

static enum command command_named(const char *word)
{
	for (int command = 1; command < COMMANDS; command++)
		if (!strcmp(word, commands[command].name))
			return (enum command)command;
	return COMMAND_WATCH;
}

static bool takes_files(const struct options *options)
{
	return options->command == COMMAND_REPLAY || options->command == COMMAND_DIFF;
}

static bool runs_commands(const struct options *options)
{
	return options->command == COMMAND_REPORT || options->command == COMMAND_RECORD;
}

/* Intel's ignores operands, so a script may pass some. A first word is taken for a command. */
static int take_operand(struct options *options, const char *word, bool is_first, struct error *err)
{
	if (options->command == COMMAND_DIFF && !options->before_path) {
		options->before_path = word;
		return 0;
	}
	if (takes_files(options) && !options->input_path) {
		options->input_path = word;
		return 0;
	}
	/* As -p $(pgrep NAME) gives them. */
	if (options->scope.pids.count && *word && !word[strspn(word, "0123456789")])
		return take_option(options, row_for('p'), word, (char[NAME_SIZE]){ "" }, err);
	if (runs_commands(options))
		return error_set(err, -EINVAL,
				 "unexpected '%.100s'; put -- before a command to run%s", word,
				 options->command == COMMAND_REPORT ? ", or -i before a file" : "");
	if (options->command != COMMAND_WATCH)
		return error_set(err, -EINVAL, "unexpected '%.100s'", word);
	if (command_named(word))
		return error_set(err, -EINVAL, "%s must come before the options", word);
	if (is_first)
		return error_set(err, -EINVAL, "unknown command '%.100s'; see numatop --help",
				 word);
	return 0;
}

unsigned int options_sample_needs(const struct options *options)
{
	unsigned int needs = 0;

	array_for_each(view, &options->views)
		needs |= (*view)->needs & SAMPLE_NEEDS;
	return needs;
}

unsigned int options_frame_needs(const struct options *options)
{
	unsigned int needs = 0;

	array_for_each(view, &options->views)
		needs |= (*view)->needs & ~NEED_OBJECTS;
	if (options->wants_objects)
		needs |= view_find("objects")->needs;
	/* For the whole machine, all day, stacks would cost too much. */
	if (options->record_path && (options->argv || options->scope.pids.count))
		needs |= NEED_STACKS;
	if (options->record_path)
		needs |= SAMPLE_NEEDS | NEED_ANY_UNCORE | NEED_GROUPS | NEED_BALANCING |
			 NEED_CGROUP_BALANCING | NEED_DEVICES | NEED_DEVICE_HOLDERS |
			 (options->argv ? 0 : NEED_IDLE_TASKS);
	/* A finding covers the idle processes of a service too. */
	else if (options_want_advice(options) && !options->argv)
		needs |= NEED_IDLE_TASKS;
	if (options_want_advice(options))
		needs |= NEED_ACTIVE_GROUPS;
	return needs;
}

bool options_want_advice(const struct options *options)
{
	array_for_each(view, &options->views)
		if ((*view)->add_rows == table_add_findings)
			return true;
	return options->wants_verdict || options->command == COMMAND_SERVE;
}

struct view_request options_view_request(const struct options *options)
{
	return (struct view_request){ &options->scope, options->sort_key,
				      options->top,    options->format->is_for_people,
				      options->event,  options->group_by };
}

int options_parse(struct options *options, int argc, char **argv, struct error *err)
{
	struct getopt_tables tables;
	char live_option[NAME_SIZE] = "";
	int code, rc = 0;

	*options = (struct options){ .precision = PRECISION_NORMAL,
				     .format = &formats[0],
				     .event = CHAIN_EACH,
				     .address = { DEFAULT_HOST, DEFAULT_PORT } };
	options->command = argc > 1 ? command_named(argv[1]) : COMMAND_WATCH;
	if (options->command) {
		argc--;
		argv++;
	}
	fill_getopt_tables(&tables);
	optind = 0;
	while (!rc && (code = getopt_long(argc, argv, tables.letters, tables.names, NULL)) != -1) {
		if (code == 1)
			rc = take_operand(options, optarg, optind == 2, err);
		else if (row_for(code))
			rc = take_option(options, row_for(code), optarg, live_option, err);
		else
			rc = reject_option(code, argv[optind - 1], err);
	}
	while (!rc && optind < argc && takes_files(options))
		rc = take_operand(options, argv[optind++], false, err);
	if (rc < 0 || options->wants_usage || options->wants_help || options->wants_version)
		return rc;
	if (optind < argc && !runs_commands(options))
		return error_set(err, -EINVAL, "only numatop report and record can run a command");
	if (optind == argc && runs_commands(options) && !strcmp(argv[argc - 1], "--"))
		return error_set(err, -EINVAL, "-- must be followed by a command");
	if (options->input_path && *live_option)
		return error_set(err, -EINVAL, "%s is for a live run, and cannot go with -i",
				 live_option);
	options->argv = optind < argc ? argv + optind : NULL;
	return options_settle(options, err);
}

void options_free(struct options *options)
{
	array_free(&options->scope.pids);
	array_free(&options->views);
	free(options->scope.cgroup);
}
