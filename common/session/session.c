#include "session/session.h"

#include "frame/total.h"
#include "frame/trim.h"
#include "live/live.h"
#include "session/player.h"
#include "symbols/symbols.h"

/* A frame that the front end holds. */
struct loan {
	struct frame *frame;
	uint64_t lookup_version; /* of the process lookup's results that it has */
	bool names_are_late;	 /* which its successor is to note */
};

struct session {
	struct live *live; /* or */
	struct player *player;
	struct strings warnings;
	ARRAY(struct loan) loans;
	struct total total;
	uint64_t counted_cpu_ns; /* of our own, up to the end of the last frame */
};

int session_open_live(struct session **out, const struct live_options *options, struct error *err)
{
	struct live *live;
	int rc = live_open(&live, options, err);

	if (rc < 0)
		return rc;
	*out = ecalloc(1, sizeof(**out));
	(*out)->live = live;
	(*out)->counted_cpu_ns = own_cpu_ns();
	return 0;
}

int session_open_file(struct session **out, const struct file_options *options, struct error *err)
{
	struct session *session = ecalloc(1, sizeof(*session));
	int rc = player_open(&session->player, options, &session->warnings, err);

	if (rc < 0)
		session_close(session);
	else
		*out = session;
	return rc;
}

void session_stop(struct session *session)
{
	live_close(session->live);
	player_close(session->player);
	session->live = NULL;
	session->player = NULL;
}

void session_close(struct session *session)
{
	if (!session)
		return;
	session_stop(session);
	array_for_each(loan, &session->loans)
		frame_free(loan->frame);
	array_free(&session->loans);
	total_free(&session->total);
	strings_free(&session->warnings);
	free(session);
}

int session_fd(const struct session *session)
{
	return session->live ? live_fd(session->live) : player_fd(session->player);
}

static const struct frame *lend(struct session *session, struct frame *frame)
{
	if (frame)
		array_push(&session->loans)->frame = frame;
	return frame;
}

static struct loan *loan_of(const struct session *session, const struct frame *frame)
{
	array_for_each(loan, &session->loans)
		if (loan->frame == frame)
			return loan;
	abort();
}

static struct frame *take_back(struct session *session, const struct frame *frame)
{
	struct loan *loan = loan_of(session, frame);
	struct frame *own = loan->frame;

	*loan = session->loans.items[--session->loans.count];
	if (session->live)
		symbolizer_forget(live_symbolizer(session->live), frame);
	return own;
}

int session_next(struct session *session, const struct frame **frame, struct error *err)
{
	struct frame *next = NULL;
	int rc = session->live ? live_next(session->live, &next, err)
			       : player_next(session->player, &next, err);

	session->counted_cpu_ns += next ? next->self_cpu_ns : 0;
	/* It starts with what was looked up for the frames before it. */
	*frame = next ? session_update(session, lend(session, next)) : NULL;
	return rc;
}

void session_release(struct session *session, const struct frame *frame)
{
	if (frame && session->live)
		live_recycle(session->live, take_back(session, frame));
	else if (frame)
		frame_free(take_back(session, frame));
}

const struct strings *session_warnings(const struct session *session)
{
	return &session->warnings;
}

struct player *session_player(const struct session *session)
{
	return session->player;
}

void session_hurry(struct session *session)
{
	if (session->live)
		live_hurry(session->live);
}

void session_finish(struct session *session)
{
	if (session->live)
		live_finish(session->live);
	else if (session->player)
		player_finish(session->player);
}

void session_rush(struct session *session)
{
	if (session->live)
		live_rush(session->live);
}

void session_request(struct session *session, const struct frame *frame,
		     const struct request *request)
{
	if (!session->live)
		return;
	live_request(session->live, request->coming);
	array_for_each(process, &request->processes)
		process_lookup_request(live_process_lookup(session->live), process->key,
				       process->may_have_changed, process->needs);
	process_lookup_request_devices(live_process_lookup(session->live), request->coming.needs);
	symbolizer_request(live_symbolizer(session->live), frame, request);
}

bool session_wait(struct session *session, uint64_t timeout_ns)
{
	if (!session->live)
		return true;
	process_lookup_wait(live_process_lookup(session->live), timeout_ns);
	return symbolizer_wait(live_symbolizer(session->live), timeout_ns);
}

void session_give_up(struct session *session, const struct frame *frame)
{
	loan_of(session, frame)->names_are_late = true;
}

bool session_has_results(struct session *session, const struct frame *frame)
{
	struct loan *loan = loan_of(session, frame);

	if (!session->live)
		return false;
	return loan->names_are_late ||
	       symbolizer_has_results(live_symbolizer(session->live), frame) ||
	       process_lookup_has_results(live_process_lookup(session->live), frame,
					  &loan->lookup_version);
}

const struct frame *session_update(struct session *session, const struct frame *frame)
{
	struct loan *loan = loan_of(session, frame);
	struct frame *successor;

	if (!session->live)
		return loan->frame;
	/* At another address, so that a sanitizer catches whoever holds on to the old one. */
	successor = memcpy(emalloc(sizeof(*frame)), frame, sizeof(*frame));
	free(loan->frame);
	loan->frame = successor;
	process_lookup_apply(live_process_lookup(session->live), loan->frame,
			     &loan->lookup_version);
	symbolizer_apply(live_symbolizer(session->live), loan->frame);
	if (loan->names_are_late)
		notes_add(&loan->frame->notes, NOTE_NAMES_LATE);
	loan->names_are_late = false;
	return loan->frame;
}

const struct frame *session_narrow(struct session *session, const struct frame *frame,
				   const bool *kept)
{
	struct frame *own = take_back(session, frame);
	bool *all_kept = kept ? ecalloc(own->processes.count, sizeof(*all_kept)) : NULL;

	for (size_t i = 0; kept && i < own->processes.count; i++)
		all_kept[i] = kept[i] || idmap_get(&session->total.processes,
						   task_key_number(own->processes.items[i].key));
	frame_trim(own, all_kept, &session->total.processes);
	free(all_kept);
	return lend(session, own);
}

void session_merge_threads(struct session *session)
{
	session->total.merges_threads = true;
}

uint64_t session_add_to_total(struct session *session, const struct frame *frame)
{
	total_add(&session->total, frame);
	session_release(session, frame);
	return session->total.frame->interval_ns;
}

void session_add_last_cost_to_total(struct session *session)
{
	if (session->live && session->total.frame)
		session->total.frame->self_cpu_ns += excess(own_cpu_ns(), session->counted_cpu_ns);
}

const struct frame *session_take_total(struct session *session, bool is_last)
{
	struct frame *total = total_take(&session->total);

	if (total && is_last)
		array_for_each(warning, &session->warnings)
			notes_add(&total->notes, .text = *warning);
	return lend(session, total);
}
