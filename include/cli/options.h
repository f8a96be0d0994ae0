/* The command line. A command or an option is one row of a table in options.c. */
#ifndef NUMATOP_CLI_OPTIONS_H
#define NUMATOP_CLI_OPTIONS_H
#include "base/log.h"
#include "cli/listener.h"
#include "output/output.h"
#include "view/view.h"

enum command {
	COMMAND_WATCH,
	COMMAND_REPORT,
	COMMAND_RECORD,
	COMMAND_REPLAY,
	COMMAND_DIFF,
	COMMAND_SERVE,
	COMMAND_DOCTOR,
	COMMANDS
};

struct options {
	enum command command;
	bool wants_usage, wants_help, wants_version;

	enum precision precision;
	uint64_t interval_ns; /* 0 if not given */
	uint64_t duration_ns; /* 0: no limit */
	uint64_t intervals;   /* likewise */
	bool with_isolated_cpus, with_exact_placement;
	enum sampler_choice sampler;
	uint64_t min_latency;
	struct scope scope;
	char **argv; /* the user's command, or NULL */

	const char *input_path;	 /* NULL: this machine. For diff, the later file */
	const char *before_path; /* for diff */
	struct time_range range;
	const char *record_path;
	uint64_t keep_bytes; /* 0: everything, in one file */
	bool has_gate;
	double gate_points;

	struct address address;
	bool names_address;
	const char *textfile_path;
	uint64_t served_processes;
	uint64_t expiry_ns; /* 0 if not given */

	const char *dump_path, *output_path, *log_path, *sysroot;
	enum log_level log_level;
	const struct format *format;
	ARRAY(const struct view *) views;
	bool names_views, wants_verdict, wants_objects;
	enum group_by group_by;
	enum chain_event event;
	const char *sort_key;
	uint64_t top;
	bool wants_total;
	bool wants_self_test;
};

/* Borrows @argv. Whatever the result, @options is to be freed. */
int options_parse(struct options *options, int argc, char **argv, struct error *err);
void options_free(struct options *options);
/* The SAMPLE_NEEDS of its views, whatever a recording needs. */
unsigned int options_sample_needs(const struct options *options);
/* The enum need of its views and its recording. */
unsigned int options_frame_needs(const struct options *options);
bool options_want_advice(const struct options *options);
struct view_request options_view_request(const struct options *options);
void options_write_usage(FILE *out);
#endif
