/* The live source: the collector's thread, its timing, and the hand-over of frames. */
#include "live/live.h"

#include "base/clock.h"
#include "base/util.h"
#include "base/worker.h"
#include "collector.h"
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* While the front end is this far behind, the interval grows instead of the queue. */
enum {
	MAX_WAITING_FRAMES = 4
};
#define RETRY_NS (100 * NS_PER_MS)
#define MIN_HURRIED_NS NS_PER_S
/* Long enough to find out whether the counters are free. */
#define SHORTEST_FIRST_NS (70 * NS_PER_MS)
#define KEPT_FREE_BYTES (16 << 20)
#define SPARE_THREADS 256
#define KEPT_FREE_NS (60 * NS_PER_S)

struct live {
	struct live_options options;
	struct collector *collector;
	struct process_lookup *process_lookup;
	struct symbolizer *symbolizer;
	int epoll_fd, request_fd, ready_fd;
	pthread_t thread;
	bool has_thread;
	struct ending ending;
	uint64_t opened_ns;

	pthread_mutex_t lock;			      /* for the rest */
	struct frame *frames[MAX_WAITING_FRAMES + 1]; /* the last frame always has room */
	size_t frame_count;
	struct frame *_Atomic spare; /* so that the heap does not fragment around large frames */
	struct frame_request request;
	bool has_new_request, is_hurried, is_finishing, is_closing, has_ended;
	int failure;
	struct error error;
};

struct schedule {
	uint64_t last_end_ns, next_end_ns;
	uint64_t intervals;
	uint64_t trimmed_ns;
};

enum step {
	STEP_WAIT,
	STEP_END_INTERVAL,
	STEP_END_LAST,
	STEP_QUIT
};

static enum step next_step(struct live *live, struct schedule *schedule, uint64_t now_ns)
{
	enum step step = STEP_WAIT;

	pthread_mutex_lock(&live->lock);
	if (live->is_hurried)
		schedule->next_end_ns = MIN(schedule->next_end_ns,
					    MAX(now_ns, schedule->last_end_ns + MIN_HURRIED_NS));
	live->is_hurried = false;
	if (live->is_closing)
		step = STEP_QUIT;
	else if (live->is_finishing)
		step = STEP_END_LAST;
	else if (now_ns >= schedule->next_end_ns && live->frame_count < MAX_WAITING_FRAMES)
		step = ++schedule->intervals == live->options.intervals ? STEP_END_LAST
									: STEP_END_INTERVAL;
	else if (now_ns >= schedule->next_end_ns)
		schedule->next_end_ns = now_ns + RETRY_NS;
	pthread_mutex_unlock(&live->lock);
	return step;
}

static void take_request(struct live *live, struct schedule *schedule)
{
	struct frame_request request;
	bool is_new;

	pthread_mutex_lock(&live->lock);
	request = live->request;
	is_new = live->has_new_request;
	live->has_new_request = false;
	pthread_mutex_unlock(&live->lock);
	if (is_new && collector_request(live->collector, request))
		schedule->next_end_ns =
			monotonic_ns() + MIN(live->options.interval_ns, MIN_HURRIED_NS);
}

/* Returns whether there will be more. */
static bool deliver_frame(struct live *live, bool is_last)
{
	struct frame *frame = atomic_exchange(&live->spare, NULL);
	struct error error;
	int rc = collector_end_interval(live->collector, is_last ? &live->ending : NULL, &frame,
					&error);

	pthread_mutex_lock(&live->lock);
	if (rc < 0) {
		live->failure = rc;
		live->error = error;
	} else {
		live->frames[live->frame_count++] = frame;
	}
	live->has_ended = is_last || rc < 0;
	pthread_mutex_unlock(&live->lock);
	eventfd_write(live->ready_fd, 1);
	return !is_last && !rc;
}

/*
 * Every interval needs as much memory again, and fresh pages cost more than filling them. With one
 * arena, a thread reuses what another has freed, and malloc_trim() reaches all of it.
 */
static void keep_free_memory(void)
{
	mallopt(M_TRIM_THRESHOLD, KEPT_FREE_BYTES);
	mallopt(M_MMAP_THRESHOLD, KEPT_FREE_BYTES);
	mallopt(M_ARENA_MAX, 1);
}

/* What a burst of tasks needed does not stay resident for good. */
static void return_free_memory(struct schedule *schedule, uint64_t now_ns)
{
	if (now_ns < schedule->trimmed_ns + KEPT_FREE_NS)
		return;
	schedule->trimmed_ns = now_ns;
	malloc_trim(0);
}

static uint64_t first_end_ns(const struct live *live, uint64_t now_ns)
{
	uint64_t first_ns = live->options.first_interval_ns;

	if (!live->options.hastens_first_frame)
		return now_ns + first_ns;
	return MAX(live->opened_ns + first_ns, now_ns + MIN(first_ns, SHORTEST_FIRST_NS));
}

static void *collect(void *argument)
{
	struct live *live = argument;
	uint64_t interval_ns = live->options.interval_ns, now_ns = monotonic_ns();
	struct schedule schedule = { now_ns, first_end_ns(live, now_ns), .trimmed_ns = now_ns };

	for (bool samples_are_waiting = false;;) {
		uint64_t poll_by_ns;
		enum step step;

		take_request(live, &schedule);
		poll_by_ns = collector_poll(live->collector, samples_are_waiting);
		step = next_step(live, &schedule, now_ns = monotonic_ns());
		if (step == STEP_WAIT) {
			samples_are_waiting = collector_wait(live->collector, live->epoll_fd,
							     MIN(poll_by_ns, schedule.next_end_ns));
			continue;
		}
		if (step == STEP_QUIT || !deliver_frame(live, step == STEP_END_LAST))
			return NULL;
		return_free_memory(&schedule, now_ns);
		/* From the deadline, so as not to drift, unless we were stopped for a while. */
		schedule.last_end_ns = now_ns;
		schedule.next_end_ns += interval_ns;
		if (schedule.next_end_ns < now_ns + interval_ns / 2)
			schedule.next_end_ns = now_ns + interval_ns;
	}
}

static int start_threads(struct live *live, struct error *err)
{
	struct epoll_event wakeup = { .events = EPOLLIN | EPOLLET };
	int rc;

	live->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	live->request_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	live->ready_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (live->epoll_fd < 0 || live->request_fd < 0 || live->ready_fd < 0 ||
	    epoll_ctl(live->epoll_fd, EPOLL_CTL_ADD, live->request_fd, &wakeup))
		return error_errno(err, -errno, "cannot set up the collector");
	rc = process_lookup_open(&live->process_lookup, &live->options, live->ready_fd, err);
	if (!rc)
		rc = symbolizer_open(&live->symbolizer, live->ready_fd,
				     live->options.waits_for_downloads, err);
	if (!rc)
		rc = collector_open(&live->collector, &live->options, live->process_lookup,
				    live->symbolizer, live->epoll_fd, err);
	if (rc < 0)
		return rc;
	rc = thread_start(&live->thread, collect, live, err);
	live->has_thread = !rc;
	return rc;
}

static void raise_flag(struct live *live, bool *flag)
{
	pthread_mutex_lock(&live->lock);
	*flag = true;
	pthread_mutex_unlock(&live->lock);
	eventfd_write(live->request_fd, 1);
}

void live_rush(struct live *live)
{
	live->ending.is_rushed = true;
}

void live_close(struct live *live)
{
	if (!live)
		return;
	if (live->has_thread) {
		live_rush(live);
		raise_flag(live, &live->is_closing);
		pthread_join(live->thread, NULL);
	}
	if (collector_close(live->collector))
		symbolizer_close(live->symbolizer);
	process_lookup_close(live->process_lookup);
	while (live->frame_count)
		frame_free(live->frames[--live->frame_count]);
	frame_free(live->spare);
	close(live->epoll_fd);
	close(live->request_fd);
	close(live->ready_fd);
	free(live);
}

int live_next(struct live *live, struct frame **frame, struct error *err)
{
	eventfd_t signals;
	int rc = 0;

	eventfd_read(live->ready_fd, &signals);
	pthread_mutex_lock(&live->lock);
	*frame = live->frame_count ? live->frames[0] : NULL;
	if (*frame) {
		memmove(live->frames, live->frames + 1,
			--live->frame_count * sizeof(*live->frames));
	} else if (live->has_ended) {
		rc = live->failure ?: SOURCE_ENDED;
		*err = live->error;
	}
	pthread_mutex_unlock(&live->lock);
	return rc;
}

void live_hurry(struct live *live)
{
	raise_flag(live, &live->is_hurried);
}

void live_finish(struct live *live)
{
	raise_flag(live, &live->is_finishing);
}

void live_recycle(struct live *live, struct frame *frame)
{
	/* The room that a burst of tasks needed is not kept. */
	if (frame->threads.capacity <= 2 * frame->threads.count + SPARE_THREADS) {
		frame_clear(frame);
		frame = atomic_exchange(&live->spare, frame);
	}
	frame_free(frame);
}

void live_request(struct live *live, struct frame_request request)
{
	/* Only this thread changes it. */
	if (!memcmp(&request, &live->request, sizeof(request)))
		return;
	pthread_mutex_lock(&live->lock);
	live->request = request;
	pthread_mutex_unlock(&live->lock);
	raise_flag(live, &live->has_new_request);
}

int live_fd(const struct live *live)
{
	return live->ready_fd;
}

struct process_lookup *live_process_lookup(const struct live *live)
{
	return live->process_lookup;
}

struct symbolizer *live_symbolizer(const struct live *live)
{
	return live->symbolizer;
}

int live_open(struct live **out, const struct live_options *options, struct error *err)
{
	struct live *live = emalloc(sizeof(*live));
	int rc;

	*live = (struct live){ .options = *options,
			       .opened_ns = monotonic_ns(),
			       .request = options->request,
			       .lock = PTHREAD_MUTEX_INITIALIZER };
	keep_free_memory();
	rc = start_threads(live, err);
	if (rc < 0)
		live_close(live);
	else
		*out = live;
	return rc;
}
