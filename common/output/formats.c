#include "output/writers.h"

#include "base/clock.h"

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

void format_time(char text[TIME_TEXT_SIZE], uint64_t unix_ns)
{
	struct timespec time = timespec_of(unix_ns);
	struct tm utc;
	size_t length =
		strftime(text, TIME_TEXT_SIZE, "%Y-%m-%dT%H:%M:%S", gmtime_r(&time.tv_sec, &utc));

	if (!unix_ns)
		*text = '\0';
	else
		snprintf(text + length, TIME_TEXT_SIZE - length, ".%03dZ",
			 (int)(time.tv_nsec / NS_PER_MS));
}
