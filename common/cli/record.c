/* numatop record */
#include "cli/commands.h"

#include "base/util.h"
#include "gather.h"
#include "narrow.h"
#include "recording/recorder.h"

static int record_frame(struct run *run, struct recorder *recorder, struct frame *frame,
			struct error *err)
{
	struct model *model;
	int rc = gather_frame(run, frame, &model, err);

	if (rc < 0)
		return rc;
	frame = narrow_to_scope(model, &run->options->scope, &(struct idmap){ 0 });
	/* The time to hear what will be missing is now, not tomorrow. */
	rc = frame && !run_tell(run, &frame->notes) ? recorder_add(recorder, frame, err)
						    : error_no_memory(err);
	frame_free(frame);
	return rc;
}

int record_main(const struct options *options, struct error *err)
{
	struct recorder recorder;
	struct run run = { 0 };
	int event = 0,
	    rc = recorder_open(&recorder, options->record_path, options->keep_bytes, err);

	rc = rc ?: run_prepare(&run, options, recorder.sink.is_stdout, err) ?: gather_start(&run, err);
	while (!rc && event != RUN_END) {
		struct frame *frame = NULL;

		event = run_wait(&run, NO_FD, recorder.sink.fd, &frame, err);
		rc = event == RUN_FRAME ? record_frame(&run, &recorder, frame, err) : MIN(event, 0);
	}
	return gather_finish(&run, recorder_close(&recorder, rc, err));
}
