#include "session/operations.h"

void source_close(struct source *source)
{
	if (source)
		source->close(source);
}

int source_fd(const struct source *source)
{
	return source->ready_fd;
}

int source_next(struct source *source, struct frame **frame, struct error *err)
{
	return source->next(source, frame, err);
}

const struct strings *source_warnings(const struct source *source)
{
	return &source->warnings;
}

const struct timeline *source_timeline(const struct source *source)
{
	return source->player ? &source->timeline : NULL;
}

void source_play(struct source *source, bool is_playing)
{
	if (source->player)
		source->player->play(source, is_playing);
}

void source_step(struct source *source, int step)
{
	if (source->player)
		source->player->step(source, step);
}

void source_seek(struct source *source, struct moment moment)
{
	if (source->player)
		source->player->seek(source, moment);
}

void source_hurry(struct source *source)
{
	if (source->live)
		source->live->hurry(source);
}

void source_finish(struct source *source)
{
	source->finish(source);
}

void source_rush(struct source *source)
{
	if (source->live)
		source->live->rush(source);
}

void source_request(struct source *source, struct frame_request wanted)
{
	if (source->live)
		source->live->wanted(source, wanted);
}

void source_ask(struct source *source, const struct frame_process *process, bool may_have_changed,
		unsigned int details)
{
	if (source->live)
		source->live->ask(source, process, may_have_changed, details);
}

int source_ask_names(struct source *source, struct frame *frame, const bool *processes)
{
	return source->live ? source->live->ask_names(source, frame, processes) : 0;
}

int source_ask_ranges(struct source *source, struct frame *frame, pid_t pid, uint64_t start,
		      uint64_t end)
{
	return source->live ? source->live->ask_ranges(source, frame, pid, start, end) : 0;
}

int source_answer(struct source *source, struct frame *frame, uint64_t timeout_ns)
{
	return source->live ? source->live->answer(source, frame, timeout_ns) : 0;
}
