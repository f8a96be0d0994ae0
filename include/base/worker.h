/* A thread that does slow jobs in turn. Any thread may post them. */
#ifndef NUMATOP_BASE_WORKER_H
#define NUMATOP_BASE_WORKER_H
#include "base/error.h"
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* The first member of a job's own struct. */
struct job {
	struct job *next;
	/* Returns whether there is a result, for worker_take(). */
	bool (*run)(struct job *job, void *state);
	void (*destroy)(struct job *job);
};

struct worker;

/* The thread gets no signal but those of its own faults. */
int thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument,
		 struct error *err);

/*
 * Takes @state over, also on failure. @notify_fd, an eventfd or -1, is signalled for each result.
 */
int worker_open(struct worker **out, void *state, void (*destroy_state)(void *state), int notify_fd,
		struct error *err);
/*
 * Before the first job. @chore then runs on the worker's thread within a second of any job, and
 * once a second for as long as it returns true.
 */
void worker_set_chore(struct worker *worker, bool (*chore)(void *state));
/* Accepts NULL. False if the thread is stuck, in which case it cleans up after itself later. */
bool worker_close(struct worker *worker);

/* Takes @job over. False if it was dropped, because @max_waiting are waiting already. */
bool worker_post(struct worker *worker, struct job *job, unsigned int max_waiting);
/* Waits up to @timeout_ns for all jobs to be done, and says whether they are. */
bool worker_wait(struct worker *worker, uint64_t timeout_ns);
/* The oldest job with a result, which the caller destroys, or NULL. */
struct job *worker_take(struct worker *worker);
#endif
