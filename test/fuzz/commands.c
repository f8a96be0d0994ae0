#include "commands.h"

#include "cli/commands.h"
#include "screen.h"
#include "view/view.h"
#include <getopt.h>
#include <limits.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
	MAX_WORDS = 16
};

struct command_line {
	int (*main)(const struct options *options, struct error *err);
	const char *words; /* IN and OUT stand for the files */
	const char *keys;
};

/* Each view is a choice too, which keeps a run short. */
static const struct command_line lines[] = {
	{ report_main, "report -i IN -o OUT --format html" },
	{ report_main, "report -i IN -o OUT --format folded --total" },
	{ report_main, "report -i IN -o OUT --format csv --view threads --interval 2" },
	{ report_main, "report -i IN -o OUT --view groups,advice --group-by tree --top 2" },
	{ report_main, "report -i IN -o OUT --view areas --filter reader --record /dev/null" },
	{ report_main, "report -i IN -o OUT --from 0.5 --to 3 --interval 1" },
	{ serve_main, "serve -i IN -n 1 --textfile OUT --processes 3" },
	{ diff_main, "diff IN IN -o OUT --fail-above 1" },
	{ diff_main, "diff test/regress/recordings/tier.rec IN -o OUT --format json" },
	{ watch_main, "replay IN -d OUT", "in\r\rh\r\r\r" },
	{ watch_main, "replay IN -d OUT", "\rl\rbcbdbvbebc\r" },
	{ watch_main, "replay IN -d OUT", "\rubybzbmbs\rhg\rhwxha\r" },
};

/* libFuzzer needs the signals for itself. The linker sends the product's call here. */
int __wrap_signals_open(struct error *err);
int __wrap_signals_open(struct error *err)
{
	static int silent_fd;

	(void)err;
	return silent_fd = silent_fd ?: eventfd(0, EFD_NONBLOCK);
}

static void check_output(const char *path)
{
	struct fuzz_input output = fuzz_read_file(path);

	REQUIRE(!memchr(output.at, '\033', output.size) && !memchr(output.at, 0, output.size));
	free((void *)output.at);
}

static void run_line(const struct command_line *line, char *in, char *out)
{
	char *words = strdup(line->words), *rest = words, *argv[MAX_WORDS] = { "numatop" };
	struct options options;
	struct error err = { "" };
	int argc = 1, rc;

	for (char *word; (word = strsep(&rest, " "));)
		argv[argc++] = !strcmp(word, "IN") ? in : !strcmp(word, "OUT") ? out : word;
	if (line->keys)
		fuzz_type(fuzz_text(line->keys));
	optind = 0;
	REQUIRE(!options_parse(&options, argc, argv, &err));
	rc = line->main(&options, &err);
	REQUIRE(rc != -ENOMEM && (rc >= 0 || *err.text));
	if (rc >= 0)
		check_output(out);
	unlink(out);
	options_free(&options);
	free(words);
}

int fuzz_command_count(void)
{
	int count = COUNT_OF(lines) + 1;

	for (const struct view *view = views; view->name; view++)
		count += 2;
	return count;
}

void fuzz_command(int choice, struct fuzz_input file)
{
	char in[PATH_MAX], out[PATH_MAX], words[128];

	snprintf(in, sizeof(in), "%s/in", fuzz_directory());
	snprintf(out, sizeof(out), "%s/out", fuzz_directory());
	fuzz_put("in", file);
	choice = choice % fuzz_command_count() - (int)COUNT_OF(lines) - 1;
	if (choice < -1) {
		run_line(&lines[choice + 1 + (int)COUNT_OF(lines)], in, out);
	} else if (choice == -1) {
		fuzz_screen(in, 120, 30, fuzz_text(SCREEN_TOUR));
	} else {
		snprintf(words, sizeof(words), "report -i IN -o OUT --view %s %s",
			 views[choice / 2].name, choice % 2 ? "--total" : "--format json");
		run_line(&(struct command_line){ report_main, words }, in, out);
	}
}
