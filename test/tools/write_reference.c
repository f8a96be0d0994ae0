/* Writes docs/reference.md from the product's tables of keys, windows, views and columns. */
#include "tui/browser.h"
#include "view/comparison.h"
#include <ctype.h>
#include <string.h>

static const char introduction[] =
	"# Reference\n\n"
	"This page lists the keys of the screen, its windows, and the views of `numatop report` "
	"with\n"
	"their columns. `make reference` writes it from the tables in the code.\n\n"
	"A figure that is unknown is `-`, and an estimate starts with `~`. Counts are totals for "
	"the\n"
	"interval. A column whose title ends in `(K)` is in thousands, but its key in JSON and CSV "
	"is\n"
	"in ones. Sizes there are in bytes. The [glossary](guide.md#glossary) explains the "
	"terms.\n";

static bool is_explained[COLUMN_COUNT];

static void write_keys(void)
{
	puts("\n## Keys\n\nCase does not matter.");
	for (unsigned int topic = 0; topic < KEY_TOPICS; topic++) {
		printf("\n| Key | %s |\n|---|---|\n", key_topic_titles[topic]);
		for (const struct key_binding *binding = key_bindings; binding->key; binding++)
			if (binding->help && binding->topic == topic)
				printf("| `%s` | %s |\n", binding->name, binding->help);
	}
}

static void write_windows(void)
{
	puts("\n## Windows\n\nThe first 14 are those of Intel's numatop, and only they enter the "
	     "dump. "
	     "A window leaves out\nthe columns that the machine cannot fill, and then those that "
	     "do "
	     "not fit.\n\n| | Window | Shows |\n|---|---|---|");
	for (int id = WINDOW_HOME; id < WINDOW_COUNT; id++)
		printf("| %.0d | %s | %s |\n", id <= LAST_CLASSIC_WINDOW ? id : 0, windows[id].name,
		       windows[id].help);
}

static bool has_twin_in(const enum column_id *list, enum column_id id)
{
	for (; *list; list++)
		if (!strcmp(columns[*list].key, columns[id].key) &&
		    !strcmp(columns[*list].title, columns[id].title))
			return true;
	return false;
}

static void write_column(enum column_id id, bool has_key)
{
	const struct column *column = &columns[id];

	if (is_explained[id] || !column->help)
		return;
	is_explained[id] = true;
	if (has_key)
		printf("| `%s` ", column->key);
	else
		fputs("| ", stdout);
	printf("| %s | %s |\n", column->title, column->help);
}

static void write_view(const struct view *view, const char *prefix)
{
	bool has_new = false;
	int width = 0;

	printf("\n### %s%s\n\nIt has a row for %c%s. Its keys are, in order:\n\n", prefix,
	       view->name, tolower((unsigned char)*view->help), view->help + 1);
	for (const enum column_id *id = view->data_columns; *id; id++) {
		if (width > 80) {
			putchar('\n');
			width = 0;
		}
		width += printf("%s%s", width ? " " : "    ", columns[*id].key);
		has_new |= !is_explained[*id];
	}
	puts(has_new ? "\n\n| Key | Column | Meaning |\n|---|---|---|" : "");
	for (const enum column_id *id = view->data_columns; has_new && *id; id++)
		write_column(*id, true);
	for (const enum column_id *id = view->text_columns; has_new && *id; id++)
		if (!has_twin_in(view->data_columns, *id))
			write_column(*id, false);
}

int main(void)
{
	fputs(introduction, stdout);
	write_keys();
	write_windows();
	puts("\n## Views\n\nEach column is explained under the first view that has it. One without "
	     "a "
	     "key is only in text.");
	for (const struct view *view = views; view->name; view++)
		write_view(view, "");
	puts("\n## Views of diff");
	for (const struct view *view = comparison_views; view->name; view++)
		write_view(view, "diff ");
	puts("\n## Other columns\n\nThese have no key. They are on the screen, a terminal or the "
	     "page.\n\n"
	     "| Key | Column | Meaning |\n|---|---|---|");
	for (int id = COLUMN_NONE + 1; id < COLUMN_COUNT; id++)
		write_column(id, false);
	return fflush(stdout) != 0;
}
