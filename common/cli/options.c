#include "options.h"

#include "base/util.h"
#include "option_values.h"
#include <getopt.h>
#include <stddef.h>
#include <string.h>

#define FOR(command) (1U << COMMAND_##command)
#define LIVE (FOR(WATCH) | FOR(REPORT))
#define ANY (~0U)
/* getopt's code for an option without a letter is this plus its row. */
#define FIRST_LONG_CODE 0x100

static const struct {
	const char *name, *usage, *help;
} commands[COMMANDS] = {
	[COMMAND_WATCH] = { "", "[OPTIONS]", "watch live" },
	[COMMAND_REPORT] = { "report", "report [OPTIONS] [-- COMMAND...]", "print tables" },
	[COMMAND_DOCTOR] = { "doctor", "doctor [OPTIONS]",
			     "say what can be measured here, and why not" },
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): ordered as the table reads best */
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
	{ 'd', NULL, "FILE", FOR(WATCH), "also write the classic dump; needs no terminal", STORE(dump_path) },
	{ 's', NULL, "LEVEL", LIVE, "low: statistical; high: exact; normal (default): exact unless costly",
	  parse_density },
	{ 't', NULL, "SECONDS", LIVE, "stop after this long", parse_duration },
	{ 'n', NULL, "COUNT", LIVE, "stop after this many intervals", parse_intervals },
	{ 0, "interval", "SECONDS", LIVE, "the length of an interval (default 5)", parse_interval },
	{ 'p', NULL, "PID,...", LIVE, "only these processes", parse_pids },
	{ 'u', NULL, "USER", LIVE, "only this user's processes", parse_user },
	{ 0, "cgroup", "PATH", LIVE, "only processes in or under this cgroup", parse_cgroup },
	{ 0, "filter", "TEXT", LIVE, "only processes with TEXT in their name or command line",
	  STORE(scope.filter) },
	{ 0, "isolated-cpus", NULL, LIVE, "count on isolated and nohz_full CPUs too",
	  STORE(with_isolated_cpus) },
	{ 0, "view", "NAME,...", FOR(REPORT), "the tables to print (default processes)", parse_views },
	{ 0, "sort", "KEY", FOR(REPORT), "sort by this JSON key", STORE(sort_key) },
	{ 0, "top", "N", FOR(REPORT), "print only the first N rows of each table", parse_top },
	{ 0, "total", NULL, FOR(REPORT), "print one report, for the whole run", STORE(wants_total) },
	{ 0, "format", "FORMAT", FOR(REPORT) | FOR(DOCTOR), "text (default), json or csv", parse_format },
	{ 0, "sysroot", "DIR", FOR(DOCTOR), "read a copy of /proc and /sys", STORE(sysroot) },
	{ 'o', NULL, "FILE", ANY, "where report and doctor write", STORE(output_path) },
	{ 'f', NULL, "FILE", LIVE, "write a log", STORE(log_path) },
	{ 'l', NULL, "LEVEL", LIVE, "log 0: nothing (default); 1: events; 2: each interval too",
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
		fprintf(out, "  numatop %-34s%s\n", commands[command].usage,
			commands[command].help);
	fputs("\nOptions:\n", out);
	for (const struct option_row *row = rows; row < rows + COUNT_OF(rows); row++) {
		char name[32];

		spell(name, sizeof(name), row);
		fprintf(out, "  %s %-*s%s\n", name, 19 - (int)strlen(name), row->value ?: "",
			row->help);
	}
	fputs("\nViews:", out);
	for (const struct view *view = views; view->name; view++)
		fprintf(out, " %s", view->name);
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

static int take_option(struct options *options, const struct option_row *row, const char *value,
		       struct error *err)
{
	char name[32], *field = (char *)options + row->offset;
	struct error why;
	int rc;

	spell(name, sizeof(name), row);
	if (!(row->commands & 1U << options->command))
		return error_set(err, -EINVAL, "%s is not an option of numatop%s%s", name,
				 options->command ? " " : " without a command such as report",
				 commands[options->command].name);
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
	char name[32];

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

/* Intel's ignores operands, so a script may pass some. A first word is taken for a command. */
static int take_operand(const struct options *options, const char *word, bool is_first,
			struct error *err)
{
	if (options->command == COMMAND_REPORT)
		return error_set(err, -EINVAL,
				 "unexpected '%.100s'; put -- before a command to run", word);
	if (options->command != COMMAND_WATCH)
		return error_set(err, -EINVAL, "unexpected '%.100s'", word);
	if (command_named(word))
		return error_set(err, -EINVAL, "%s must come before the options", word);
	return is_first ? error_set(err, -EINVAL, "unknown command '%.100s'; see numatop --help",
				    word)
			: 0;
}

static int check_sort_key(const struct options *options, struct error *err)
{
	array_for_each(view, &options->views)
		if (column_find((*view)->data_columns, options->sort_key))
			return 0;
	error_set(err, -EINVAL, "--sort '%.100s': expected one of", options->sort_key);
	for (const enum column_id *id = options->views.items[0]->data_columns; *id; id++)
		list_choice(err, columns[*id].key, id == options->views.items[0]->data_columns);
	return -EINVAL;
}

static int check_together(struct options *options, struct error *err)
{
	if (!options->views.count && !array_append(&options->views, &views[0]))
		return error_no_memory(err);
	if (options->format->takes_one_view && options->command == COMMAND_DOCTOR)
		return error_set(err, -EINVAL, "doctor prints text or json, not %s",
				 options->format->name);
	if (options->format->takes_one_view && options->views.count > 1)
		return error_set(err, -EINVAL, "--format %s takes one view", options->format->name);
	if (options->argv && options->scope.pids.count)
		return error_set(err, -EINVAL, "give either -p or a command, not both");
	options->scope.only_command = options->argv;
	options->wants_total |= options->scope.only_command;
	return options->sort_key ? check_sort_key(options, err) : 0;
}

int options_parse(struct options *options, int argc, char **argv, struct error *err)
{
	struct getopt_tables tables;
	int code, rc = 0;

	*options = (struct options){ .density = DENSITY_NORMAL, .format = &formats[0] };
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
			rc = take_option(options, row_for(code), optarg, err);
		else
			rc = reject_option(code, argv[optind - 1], err);
	}
	if (!rc && optind < argc && options->command != COMMAND_REPORT)
		return error_set(err, -EINVAL, "only numatop report can run a command");
	if (!rc && optind == argc && options->command == COMMAND_REPORT &&
	    !strcmp(argv[argc - 1], "--"))
		return error_set(err, -EINVAL, "-- must be followed by a command");
	options->argv = optind < argc ? argv + optind : NULL;
	return rc ?: check_together(options, err);
}

void options_free(struct options *options)
{
	array_free(&options->scope.pids);
	array_free(&options->views);
	free(options->scope.cgroup);
}
