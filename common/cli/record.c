/* numatop record */
#include "cli/commands.h"

#include "recording/recorder.h"
#include "unattended.h"

int record_main(const struct options *options, struct error *err)
{
	const struct frame *frame;
	struct recorder recorder;
	struct run run = { 0 };
	int rc = recorder_open(&recorder, options->record_path, options->keep_bytes, err);

	if (!rc)
		rc = run_prepare(&run, options, recorder.sink.is_stdout, err);
	if (!rc)
		rc = unattended_start(&run, err);
	while (!rc && !(rc = unattended_next(&run, recorder.sink.fd, &frame, err)) && frame) {
		frame = unattended_narrow(&run, unattended_model(&run, frame));
		/* The time to hear what will be missing is now, not tomorrow. */
		run_tell_notes(&run, &frame->notes);
		rc = recorder_add(&recorder, frame, err);
		session_release(run.session, frame);
	}
	return unattended_close(&run, recorder_close(&recorder, rc, err));
}
