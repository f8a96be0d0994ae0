/* Frames stay as they are while they are lent, and their successors have the results. */
#include "support/fixture.h"

#include "session/session.h"
#include "support/scene.h"
#include "tui/browser.h"
#include <poll.h>
#include <string.h>
#include <unistd.h>

#define TIMEOUT_NS (10 * NS_PER_S)

static struct session *open_on_self(bool hides_own_command)
{
	static int self;
	static const struct ids pids = { &self, 1 };
	struct live_options options = { .request.needs = NEED_IDLE_TASKS,
					.first_interval_ns = 20 * NS_PER_MS,
					.interval_ns = 20 * NS_PER_MS,
					.sampler = SAMPLER_OFF,
					.hides_own_command = hides_own_command,
					.pids = &pids };
	struct session *session;
	struct error err;

	self = getpid();
	assert_int_equal(session_open_live(&session, &options, &err), 0);
	return session;
}

static const struct frame *next_frame(struct session *session)
{
	const struct frame *frame;
	struct error err;

	for (;;) {
		assert_int_equal(session_next(session, &frame, &err), 0);
		if (frame)
			return frame;
		poll(&(struct pollfd){ session_fd(session), POLLIN }, 1, -1);
	}
}

static const struct frame_process *self_in(const struct frame *frame)
{
	array_for_each(process, &frame->processes)
		if (process->key.id == getpid())
			return process;
	abort();
}

static void look_up_own_command(struct session *session, const struct frame *frame)
{
	struct process_request self = { self_in(frame)->key, NEED_COMMAND, true };

	session_request(session, frame, &(struct request){ .processes = { &self, 1 } });
	assert_true(session_wait(session, TIMEOUT_NS));
}

static void only_a_successor_has_the_results(void **state)
{
	struct session *session = open_on_self(false);
	const struct frame *paused = next_frame(session), *latest = next_frame(session);

	(void)state;
	assert_false(session_has_results(session, latest));
	look_up_own_command(session, latest);
	assert_true(session_has_results(session, latest));
	assert_null(self_in(latest)->command);

	latest = session_update(session, latest);
	expect_within(self_in(latest)->command, "session_test");
	assert_false(session_has_results(session, latest));
	expect_within(self_in(next_frame(session))->command, "session_test");
	assert_null(self_in(paused)->command);
	assert_true(session_has_results(session, paused));
	session_close(session);
}

static void a_result_that_changes_nothing_makes_no_successor(void **state)
{
	struct session *session = open_on_self(false);
	const struct frame *frame = next_frame(session);

	(void)state;
	look_up_own_command(session, frame);
	frame = session_update(session, frame);
	/* After half an interval it is read again. */
	usleep(20000);
	look_up_own_command(session, frame);
	assert_false(session_has_results(session, frame));
	session_close(session);
}

static void our_own_command_can_be_hidden(void **state)
{
	struct session *session = open_on_self(true);
	const struct frame *frame = next_frame(session);

	(void)state;
	look_up_own_command(session, frame);
	assert_null(self_in(session_update(session, frame))->command);
	session_close(session);
}

static void late_names_are_noted_in_the_successor_and_the_total(void **state)
{
	struct session *session = open_on_self(false);
	const struct frame *frame = next_frame(session);

	(void)state;
	session_give_up(session, frame);
	assert_null(notes_find(&frame->notes, NOTE_NAMES_LATE));
	session_add_to_total(session, session_update(session, frame));
	assert_non_null(notes_find(&session_take_total(session, true)->notes, NOTE_NAMES_LATE));
	assert_null(session_take_total(session, true));
	session_close(session);
}

static void narrowing_keeps_what_the_total_has(void **state)
{
	struct session *session = open_on_self(false);
	const struct frame *frame = next_frame(session);
	bool *kept = ecalloc(frame->processes.count, sizeof(*kept));

	(void)state;
	kept[self_in(frame) - frame->processes.items] = true;
	session_add_to_total(session, session_narrow(session, frame, kept));
	free(kept);

	frame = next_frame(session);
	kept = ecalloc(frame->processes.count, sizeof(*kept));
	frame = session_narrow(session, frame, kept);
	assert_int_equal(frame->processes.count, 1);
	assert_int_equal(frame->processes.items[0].key.id, getpid());
	free(kept);
	session_close(session);
}

static void looking_ahead_names_the_rows_that_come_into_view(void **state)
{
	static const enum column_id shown[] = { COLUMN_MEMORY_ON, COLUMN_NONE };
	static struct scene_task tasks[1001];
	const int in_view[] = { 900, 500, 1, 2, 3 };
	struct request request = { 0 };
	struct browser browser;
	struct model *model;

	(void)state;
	for (int i = 0; i < 1000; i++)
		tasks[i] = (struct scene_task){ i + 1, 0, "task" };
	tasks[499].cpu_ms = 10;
	tasks[899].cpu_ms = 2000;
	model = scene_build((struct scene){ tasks, 1 });
	browser_init(&browser, &everything);
	browser_fit(&browser, COUNT_OF(in_view));
	assert_true(browser_request_ahead(&browser, model, shown, &request));
	assert_int_equal(request.processes.count, COUNT_OF(in_view));
	for (size_t i = 0; i < COUNT_OF(in_view); i++) {
		assert_int_equal(request.processes.items[i].key.id, in_view[i]);
		assert_int_equal(request.processes.items[i].may_have_changed, in_view[i] == 900);
	}
	request_clear_lookups(&request);
	browser_free(&browser);
	scene_free(model);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_a_successor_has_the_results),
		cmocka_unit_test(a_result_that_changes_nothing_makes_no_successor),
		cmocka_unit_test(our_own_command_can_be_hidden),
		cmocka_unit_test(late_names_are_noted_in_the_successor_and_the_total),
		cmocka_unit_test(narrowing_keeps_what_the_total_has),
		cmocka_unit_test(looking_ahead_names_the_rows_that_come_into_view),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
