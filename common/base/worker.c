#include "base/worker.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/util.h"
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#define STOP_TIMEOUT_NS (100 * NS_PER_MS)
#define CHORE_NS NS_PER_S
/* A chore that is nearly due follows a job, which spares it a wake-up of its own. */
#define CHORE_SLACK_NS (250 * NS_PER_MS)

struct job_queue {
	struct job *first, *last;
	unsigned int length;
};

struct worker {
	void *state;
	void (*destroy_state)(void *state);
	int notify_fd;
	pthread_t thread;

	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t changed;
	struct job_queue waiting, done;
	bool (*chore)(void *state);
	uint64_t chore_ns; /* when it is due, or 0 */
	bool is_working, is_stopping, is_abandoned;
};

static void push(struct job_queue *queue, struct job *job)
{
	job->next = NULL;
	*(queue->first ? &queue->last->next : &queue->first) = job;
	queue->last = job;
	queue->length++;
}

static struct job *pop(struct job_queue *queue)
{
	struct job *job = queue->first;

	if (job) {
		queue->first = job->next;
		queue->length--;
	}
	return job;
}

static void destroy(struct worker *worker)
{
	for (struct job *job; (job = pop(&worker->waiting) ?: pop(&worker->done));)
		job->destroy(job);
	worker->destroy_state(worker->state);
	free(worker);
}

/* Called and returns with the lock held. */
static void do_job(struct worker *worker, struct job *job)
{
	bool has_result;

	worker->is_working = true;
	pthread_mutex_unlock(&worker->lock);
	has_result = job->run(job, worker->state);
	if (!has_result)
		job->destroy(job);
	pthread_mutex_lock(&worker->lock);
	worker->is_working = false;
	if (has_result)
		push(&worker->done, job);
	if (has_result && worker->notify_fd >= 0 && !worker->is_stopping)
		eventfd_write(worker->notify_fd, 1);
	pthread_cond_broadcast(&worker->changed);
}

/* Likewise. */
static void do_chore(struct worker *worker)
{
	bool has_more;

	worker->is_working = true;
	pthread_mutex_unlock(&worker->lock);
	has_more = worker->chore(worker->state);
	pthread_mutex_lock(&worker->lock);
	worker->is_working = false;
	worker->chore_ns = has_more ? monotonic_ns() + CHORE_NS : 0;
	pthread_cond_broadcast(&worker->changed);
}

static void take_turn(struct worker *worker)
{
	struct timespec due = timespec_of(worker->chore_ns);

	if (worker->chore_ns && monotonic_ns() + CHORE_SLACK_NS >= worker->chore_ns) {
		do_chore(worker);
	} else if (worker->waiting.first) {
		do_job(worker, pop(&worker->waiting));
		if (worker->chore && !worker->chore_ns)
			worker->chore_ns = monotonic_ns() + CHORE_NS;
	} else if (worker->chore_ns) {
		pthread_cond_clockwait(&worker->changed, &worker->lock, CLOCK_MONOTONIC, &due);
	} else {
		pthread_cond_wait(&worker->changed, &worker->lock);
	}
}

static void *work(void *argument)
{
	struct worker *worker = argument;
	bool is_abandoned;

	pthread_mutex_lock(&worker->lock);
	while (!worker->is_stopping)
		take_turn(worker);
	is_abandoned = worker->is_abandoned;
	pthread_mutex_unlock(&worker->lock);
	if (is_abandoned)
		destroy(worker);
	return NULL;
}

int thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument, struct error *err)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS };
	sigset_t all, previous;
	int rc;

	/* Signals are for the front end's thread, but a fault must reach its handler from any. */
	sigfillset(&all);
	for (size_t i = 0; i < COUNT_OF(faults); i++)
		sigdelset(&all, faults[i]);
	pthread_sigmask(SIG_SETMASK, &all, &previous);
	rc = -pthread_create(thread, NULL, run, argument);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	return rc ? error_errno(err, rc, "cannot start a thread") : 0;
}

int worker_open(struct worker **out, void *state, void (*destroy_state)(void *state), int notify_fd,
		struct error *err)
{
	struct worker *worker = emalloc(sizeof(*worker));
	int rc;

	*worker = (struct worker){
		.state = state,
		.destroy_state = destroy_state,
		.notify_fd = notify_fd,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	rc = thread_start(&worker->thread, work, worker, err);
	if (rc < 0) {
		destroy(worker);
		return rc;
	}
	*out = worker;
	return 0;
}

void worker_set_chore(struct worker *worker, bool (*chore)(void *state))
{
	pthread_mutex_lock(&worker->lock);
	worker->chore = chore;
	pthread_mutex_unlock(&worker->lock);
}

static bool wait_until_idle(struct worker *worker, uint64_t timeout_ns)
{
	struct timespec deadline = timespec_of(monotonic_ns() + timeout_ns);

	while (worker->is_working || (worker->waiting.first && !worker->is_stopping))
		if (!timeout_ns || pthread_cond_clockwait(&worker->changed, &worker->lock,
							  CLOCK_MONOTONIC, &deadline))
			return false;
	return true;
}

bool worker_close(struct worker *worker)
{
	pthread_t thread;
	bool is_idle;

	if (!worker)
		return true;
	pthread_mutex_lock(&worker->lock);
	thread = worker->thread;
	worker->is_stopping = true;
	pthread_cond_broadcast(&worker->changed);
	is_idle = wait_until_idle(worker, STOP_TIMEOUT_NS);
	worker->is_abandoned = !is_idle;
	pthread_mutex_unlock(&worker->lock);
	if (is_idle) {
		pthread_join(thread, NULL);
		destroy(worker);
	} else {
		pthread_detach(thread);
	}
	return is_idle;
}

bool worker_post(struct worker *worker, struct job *job, unsigned int max_waiting)
{
	bool has_room;

	pthread_mutex_lock(&worker->lock);
	has_room = worker->waiting.length < max_waiting;
	if (has_room)
		push(&worker->waiting, job);
	pthread_mutex_unlock(&worker->lock);
	/* Only now, or the worker would wake to a lock that is taken. */
	if (has_room)
		pthread_cond_broadcast(&worker->changed);
	else
		job->destroy(job);
	return has_room;
}

bool worker_wait(struct worker *worker, uint64_t timeout_ns)
{
	bool is_idle;

	pthread_mutex_lock(&worker->lock);
	is_idle = wait_until_idle(worker, timeout_ns);
	pthread_mutex_unlock(&worker->lock);
	return is_idle;
}

struct job *worker_take(struct worker *worker)
{
	struct job *job;

	pthread_mutex_lock(&worker->lock);
	job = pop(&worker->done);
	pthread_mutex_unlock(&worker->lock);
	return job;
}
