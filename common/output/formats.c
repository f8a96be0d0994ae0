#include "output/writers.h"

const struct format formats[] = {
	{ .name = "text", .is_for_people = true, .has_notes = true, .write = text_write_report },
	{ .name = "json", .has_notes = true, .write = json_write_report },
	{ .name = "csv", .takes_one_view = true, .write = csv_write_report },
	{ .name = "folded",
	  .takes_one_view = true,
	  .write = folded_write_report,
	  .only_view = "chains" },
	{ .name = "html",
	  .is_for_people = true,
	  .has_notes = true,
	  .write = html_write_report,
	  .is_page = true },
	{ 0 },
};

void report_format_notes(const struct report *report, struct strings *sentences)
{
	array_for_each(note, &report->frame->notes)
		array_append(sentences, note_format(note));
	notes_format(&report->notes, sentences);
}
