#include "cli/commands.h"

#include "base/sink.h"
#include "scope_check.h"
#include "selftest/doctor.h"
#include <fcntl.h>
#include <unistd.h>

/* If stdin, stdout or stderr is closed, the next file that we open must not take its place. */
static void fill_standard_descriptors(void)
{
	int fd;

	while ((fd = open("/dev/null", O_RDONLY)) >= 0 && fd <= STDERR_FILENO)
		;
	close(fd);
}

static int print_about(const struct options *options, struct error *err)
{
	struct sink sink;
	int rc = sink_open(&sink, NULL, err);

	if (rc < 0)
		return rc;
	if (options->wants_version)
		fputs("numatop " NUMATOP_VERSION "\n", sink.file);
	else /* Intel's -h writes to stderr. */
		options_write_usage(options->wants_help ? sink.file : stderr);
	return sink_close(&sink, 0, err);
}

static int doctor_main(const struct options *options, struct error *err)
{
	bool as_json = !options->format->is_for_people;

	if (options->wants_self_test)
		return self_test_run(options->output_path, as_json, err);
	return doctor_run(options->sysroot, options->output_path, as_json, err);
}

static int run_command(struct options *options, struct error *err)
{
	static int (*const mains[COMMANDS])(const struct options *, struct error *) = {
		[COMMAND_WATCH] = watch_main,	[COMMAND_REPORT] = report_main,
		[COMMAND_RECORD] = record_main, [COMMAND_REPLAY] = watch_main,
		[COMMAND_DIFF] = diff_main,	[COMMAND_DOCTOR] = doctor_main,
		[COMMAND_SERVE] = serve_main,
	};
	int rc;

	if (options->wants_usage || options->wants_help || options->wants_version)
		return print_about(options, err);
	if (options->input_path)
		scope_resolve_for_file(&options->scope);
	rc = options->input_path ? 0 : scope_resolve(&options->scope, err);
	if (!rc && options->log_path)
		rc = log_open(options->log_path, options->log_level, err);
	if (!rc)
		rc = mains[options->command](options, err);
	log_close();
	return rc;
}

int main(int argc, char **argv)
{
	struct options options;
	struct error err;
	int rc;

	fill_standard_descriptors();
	rc = options_parse(&options, argc, argv, &err) ?: run_command(&options, &err);
	options_free(&options);
	if (rc >= 0)
		return rc;
	if (rc == -EPIPE)
		return EXIT_SUCCESS;
	complain(err.text);
	return EXIT_FAILURE;
}
