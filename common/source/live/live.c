/* The live source: the collector's thread, its timing, and the hand-over of frames. */
#include "base/clock.h"
#include "base/util.h"
#include "collector.h"
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* While the front end is this far behind, the interval grows instead of the queue. */
enum {
	MAX_WAITING_FRAMES = 4
};
#define RETRY_NS (100 * NS_PER_MS)
#define SHORTEST_HURRIED_NS NS_PER_S

struct source {
	struct live_options options;
	struct collector *collector;
	struct details *details;
	int epoll_fd, request_fd, ready_fd;
	pthread_t thread;
	bool has_thread;

	pthread_mutex_t lock;			      /* for the rest */
	struct frame *frames[MAX_WAITING_FRAMES + 1]; /* the last frame always has room */
	size_t frame_count;
	bool is_hurried, is_finishing, is_closing, has_ended;
	int failure;
	struct error error;
};

struct schedule {
	uint64_t last_cut_ns, next_cut_ns;
};

enum step {
	STEP_WAIT,
	STEP_CUT,
	STEP_LAST_CUT,
	STEP_QUIT
};

static enum step next_step(struct source *source, struct schedule *schedule, uint64_t now_ns)
{
	enum step step = STEP_WAIT;

	pthread_mutex_lock(&source->lock);
	if (source->is_hurried)
		schedule->next_cut_ns =
			MIN(schedule->next_cut_ns,
			    MAX(now_ns, schedule->last_cut_ns + SHORTEST_HURRIED_NS));
	source->is_hurried = false;
	if (source->is_closing)
		step = STEP_QUIT;
	else if (source->is_finishing)
		step = STEP_LAST_CUT;
	else if (now_ns >= schedule->next_cut_ns && source->frame_count < MAX_WAITING_FRAMES)
		step = STEP_CUT;
	else if (now_ns >= schedule->next_cut_ns)
		schedule->next_cut_ns = now_ns + RETRY_NS;
	pthread_mutex_unlock(&source->lock);
	return step;
}

/* Returns whether there will be more. */
static bool deliver_frame(struct source *source, bool is_last)
{
	struct frame *frame = NULL;
	struct error error;
	int rc = collector_cut(source->collector, &frame, &error);

	pthread_mutex_lock(&source->lock);
	if (rc < 0) {
		source->failure = rc;
		source->error = error;
	} else {
		source->frames[source->frame_count++] = frame;
	}
	source->has_ended = is_last || rc < 0;
	pthread_mutex_unlock(&source->lock);
	eventfd_write(source->ready_fd, 1);
	return !is_last && !rc;
}

static void *collect(void *argument)
{
	struct source *source = argument;
	uint64_t interval_ns = source->options.interval_ns, now_ns = monotonic_ns();
	struct schedule schedule = { now_ns, now_ns + source->options.first_interval_ns };

	for (;;) {
		uint64_t poll_by_ns = collector_poll(source->collector);
		enum step step = next_step(source, &schedule, now_ns = monotonic_ns());
		struct epoll_event woken[64];

		if (step == STEP_WAIT) {
			epoll_wait(source->epoll_fd, woken, COUNT_OF(woken),
				   ms_until(MIN(poll_by_ns, schedule.next_cut_ns)));
			continue;
		}
		if (step == STEP_QUIT || !deliver_frame(source, step == STEP_LAST_CUT))
			return NULL;
		/* From the deadline, so as not to drift, unless we were stopped for a while. */
		schedule.last_cut_ns = now_ns;
		schedule.next_cut_ns += interval_ns;
		if (schedule.next_cut_ns < now_ns + interval_ns / 2)
			schedule.next_cut_ns = now_ns + interval_ns;
	}
}

static int start_threads(struct source *source, struct error *err)
{
	struct epoll_event wakeup = { .events = EPOLLIN | EPOLLET };
	int rc;

	source->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	source->request_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	source->ready_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (source->epoll_fd < 0 || source->request_fd < 0 || source->ready_fd < 0 ||
	    epoll_ctl(source->epoll_fd, EPOLL_CTL_ADD, source->request_fd, &wakeup))
		return error_errno(err, -errno, "cannot set up the collector");
	rc = details_open(&source->details, source->options.interval_ns, source->ready_fd, err)
		     ?: collector_open(&source->collector, &source->options, source->details,
				       source->epoll_fd, err);
	if (rc < 0)
		return rc;
	rc = -pthread_create(&source->thread, NULL, collect, source);
	source->has_thread = !rc;
	return rc ? error_errno(err, rc, "cannot start a thread") : 0;
}

int source_open_live(struct source **out, const struct live_options *options, struct error *err)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS };
	struct source *source = malloc(sizeof(*source));
	sigset_t all, previous;
	int rc;

	if (!source)
		return error_no_memory(err);
	*source = (struct source){ .options = *options, .lock = PTHREAD_MUTEX_INITIALIZER };
	/* Signals are for the front end's thread, but a fault must reach its handler from any. */
	sigfillset(&all);
	for (size_t i = 0; i < COUNT_OF(faults); i++)
		sigdelset(&all, faults[i]);
	pthread_sigmask(SIG_SETMASK, &all, &previous);
	rc = start_threads(source, err);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	if (rc < 0)
		source_close(source);
	else
		*out = source;
	return rc;
}

static void request(struct source *source, bool *flag)
{
	pthread_mutex_lock(&source->lock);
	*flag = true;
	pthread_mutex_unlock(&source->lock);
	eventfd_write(source->request_fd, 1);
}

void source_close(struct source *source)
{
	if (!source)
		return;
	if (source->has_thread) {
		request(source, &source->is_closing);
		pthread_join(source->thread, NULL);
	}
	collector_close(source->collector);
	details_close(source->details);
	while (source->frame_count)
		frame_free(source->frames[--source->frame_count]);
	close(source->epoll_fd);
	close(source->request_fd);
	close(source->ready_fd);
	free(source);
}

int source_fd(const struct source *source)
{
	return source->ready_fd;
}

int source_next(struct source *source, struct frame **frame, struct error *err)
{
	eventfd_t signals;
	int rc = 0;

	eventfd_read(source->ready_fd, &signals);
	pthread_mutex_lock(&source->lock);
	*frame = source->frame_count ? source->frames[0] : NULL;
	if (*frame) {
		memmove(source->frames, source->frames + 1,
			--source->frame_count * sizeof(*source->frames));
	} else if (source->has_ended) {
		rc = source->failure ?: SOURCE_ENDED;
		*err = source->error;
	}
	pthread_mutex_unlock(&source->lock);
	return rc;
}

void source_hurry(struct source *source)
{
	request(source, &source->is_hurried);
}

void source_finish(struct source *source)
{
	request(source, &source->is_finishing);
}

void source_ask(struct source *source, const struct frame_process *process, bool may_have_changed,
		unsigned int details)
{
	if (!process->has_exited)
		details_ask(source->details, process->key, may_have_changed, details);
}

int source_answer(struct source *source, struct frame *frame, uint64_t patience_ns)
{
	return details_answer(source->details, frame, patience_ns);
}
