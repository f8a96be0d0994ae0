#include "live/lookup/process_lookup.h"

#include "base/clock.h"
#include "base/util.h"
#include "base/worker.h"
#include <pthread.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* Placement may take one part in this many of the wall time, and starts with a little in hand. */
#define BUDGET_DIVISOR 100
#define HEAD_START_NS (50 * NS_PER_MS)
/* The pages of a process that hardly runs rarely move. */
#define IDLE_PLACEMENT_NS (60 * NS_PER_S)
#define START_TOLERANCE_NS (100 * NS_PER_MS)
#define SIEVE_SIZE 4096

struct cached_process {
	struct task_key key;
	uint64_t used_ns;
	char *command;
	uint64_t command_ns;
	struct placement placement; /* never read while read_ns is 0 */
	uint64_t placement_tried_ns;
};

struct queued_read {
	struct task_key key;
	unsigned int needs;
	uint64_t stale_since_ns;
	size_t order;
};

struct read_queue {
	ARRAY_FIELDS(struct queued_read);
};

struct process_lookup {
	struct job serve_queue; /* the only job, posted anew for each request */
	struct sysroot root;
	uint64_t interval_ns;
	pid_t hidden_pid; /* whose command line is not to be read, or 0 */
	struct worker *worker;
	int64_t budget_ns; /* the worker's alone */
	uint64_t budget_at_ns;

	pthread_mutex_t lock; /* for the rest */
	struct idmap entries; /* by PID */
	struct read_queue queue;
	int notify_fd;
	bool is_stopping;
	uint64_t swept_ns;
	uint64_t version; /* rises with every read */
};

static void free_entry(struct cached_process *entry)
{
	if (entry) {
		free(entry->command);
		placement_free(&entry->placement);
	}
	free(entry);
}

static void destroy(void *state)
{
	struct process_lookup *lookup = state;
	struct cached_process *entry;

	idmap_for_each(entry, &lookup->entries)
		free_entry(entry);
	idmap_free(&lookup->entries);
	array_free(&lookup->queue);
	sysroot_close(&lookup->root);
	free(lookup);
}

static struct cached_process *find(const struct process_lookup *lookup, struct task_key key)
{
	struct cached_process *entry = idmap_get(&lookup->entries, (uint64_t)key.id);

	return entry && task_key_equal(entry->key, key) ? entry : NULL;
}

/* Whether the read just made was of this process, and that was still whole. */
static bool is_still_there(const struct process_lookup *lookup, struct task_key key,
			   bool got_nothing)
{
	struct task_stat stat;

	return !task_read_stat(&lookup->root, key.id, key.id, &stat) &&
	       stat.start_ns <= key.start_ns + START_TOLERANCE_NS &&
	       (!got_nothing || stat.is_kernel);
}

static bool read_placement(struct process_lookup *lookup, struct task_key key,
			   struct placement *placement)
{
	uint64_t now_ns = monotonic_ns();
	int64_t max_ns = (int64_t)MAX(HEAD_START_NS, lookup->interval_ns / BUDGET_DIVISOR);

	lookup->budget_ns += (int64_t)((now_ns - lookup->budget_at_ns) / BUDGET_DIVISOR);
	lookup->budget_ns = MIN(lookup->budget_ns, max_ns);
	lookup->budget_at_ns = now_ns;
	if (lookup->budget_ns <= 0) {
		placement->failure = -EAGAIN;
		return true;
	}
	placement->failure = residency_read(&placement->residency, &lookup->root, key.id);
	affinity_read(&placement->affinity, &lookup->root, key.id);
	placement->read_ns = monotonic_ns();
	lookup->budget_ns -= (int64_t)(placement->read_ns - now_ns);
	return is_still_there(lookup, key, !placement->failure && !placement->residency.count);
}

static void store_placement(struct cached_process *entry, struct placement *placement)
{
	struct placement old = entry->placement;

	/* An old figure, with its age, is better than none for lack of time. */
	if (placement->failure == -EAGAIN && old.read_ns)
		return;
	entry->placement = *placement;
	*placement = old;
}

/* Called and returns with the lock held. */
static void serve(struct process_lookup *lookup, const struct queued_read *request)
{
	struct placement placement = { 0 };
	bool has_command = false, has_placement;
	struct cached_process *entry;
	char *command = NULL;

	pthread_mutex_unlock(&lookup->lock);
	if (request->needs & NEED_COMMAND) {
		command = task_read_command(&lookup->root, request->key.id);
		has_command = command && is_still_there(lookup, request->key, !*command);
	}
	has_placement =
		request->needs & NEED_PLACEMENT && read_placement(lookup, request->key, &placement);
	pthread_mutex_lock(&lookup->lock);

	lookup->version++;
	entry = find(lookup, request->key);
	if (entry && has_command) {
		char *old = entry->command;

		entry->command = command;
		command = old;
	}
	if (entry && has_placement)
		store_placement(entry, &placement);
	free(command);
	placement_free(&placement);
}

/* Longest unread first, so that a tight budget still reaches every row in turn. */
static int compare_requests(const void *left, const void *right)
{
	const struct queued_read *a = left, *b = right;

	return COMPARE(a->stale_since_ns, b->stale_since_ns) ?: COMPARE(a->order, b->order);
}

static bool serve_queue(struct job *job, void *state)
{
	struct process_lookup *lookup = state;
	struct read_queue batch;

	(void)job;
	pthread_mutex_lock(&lookup->lock);
	batch = lookup->queue;
	lookup->queue = (struct read_queue){ 0 };
	array_sort(&batch, compare_requests);
	for (size_t i = 0; i < batch.count && !lookup->is_stopping; i++)
		serve(lookup, &batch.items[i]);
	if (batch.count && !lookup->is_stopping)
		eventfd_write(lookup->notify_fd, 1);
	pthread_mutex_unlock(&lookup->lock);
	array_free(&batch);
	return false;
}

static void keep_job(struct job *job)
{
	(void)job;
}

int process_lookup_open(struct process_lookup **out, const struct live_options *options,
			int notify_fd, struct error *err)
{
	struct process_lookup *lookup = emalloc(sizeof(*lookup));
	int rc;

	*lookup = (struct process_lookup){
		.serve_queue = { .run = serve_queue, .destroy = keep_job },
		.interval_ns = options->interval_ns,
		.hidden_pid = options->hides_own_command ? getpid() : 0,
		.budget_ns = HEAD_START_NS,
		.budget_at_ns = monotonic_ns(),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.notify_fd = notify_fd,
	};
	rc = sysroot_open(&lookup->root, NULL, err);
	if (rc < 0)
		destroy(lookup);
	else
		rc = worker_open(&lookup->worker, lookup, destroy, -1, err);
	if (!rc)
		*out = lookup;
	return rc;
}

void process_lookup_close(struct process_lookup *lookup)
{
	if (!lookup)
		return;
	pthread_mutex_lock(&lookup->lock);
	lookup->is_stopping = true;
	pthread_mutex_unlock(&lookup->lock);
	worker_close(lookup->worker);
}

static struct cached_process *find_or_add(struct process_lookup *lookup, struct task_key key)
{
	struct cached_process *entry = find(lookup, key);

	if (entry)
		return entry;
	free_entry(idmap_remove(&lookup->entries, (uint64_t)key.id));
	entry = idmap_put_new(&lookup->entries, (uint64_t)key.id, sizeof(*entry));
	entry->key = key;
	return entry;
}

/* Whether something last tried at *@tried_ns is due again, in which case it counts as tried. */
static bool claim(uint64_t *tried_ns, uint64_t now_ns, uint64_t max_age_ns)
{
	if (*tried_ns && now_ns - *tried_ns < max_age_ns)
		return false;
	*tried_ns = now_ns;
	return true;
}

void process_lookup_request(struct process_lookup *lookup, struct task_key process,
			    bool may_have_changed, unsigned int needs)
{
	uint64_t now_ns = monotonic_ns(), fresh_ns = lookup->interval_ns / 2;
	struct queued_read request = { .key = process };
	struct cached_process *entry;

	if (process.id < 1)
		return;
	if (process.id == lookup->hidden_pid)
		needs &= NEED_PLACEMENT;
	pthread_mutex_lock(&lookup->lock);
	entry = find_or_add(lookup, process);
	entry->used_ns = now_ns;
	if (needs & NEED_EARLY_COMMANDS)
		entry->command_ns = 0;
	if (needs & (NEED_COMMAND | NEED_EARLY_COMMANDS) &&
	    claim(&entry->command_ns, now_ns, may_have_changed ? fresh_ns : UINT64_MAX))
		request.needs |= NEED_COMMAND;
	if (needs & NEED_PLACEMENT &&
	    claim(&entry->placement_tried_ns, now_ns,
		  may_have_changed || !entry->placement.read_ns ? fresh_ns : IDLE_PLACEMENT_NS))
		request.needs |= NEED_PLACEMENT;
	if (request.needs) {
		request.stale_since_ns = entry->placement.read_ns;
		request.order = lookup->queue.count;
		*array_push(&lookup->queue) = request;
		worker_post(lookup->worker, &lookup->serve_queue, 1);
	}
	pthread_mutex_unlock(&lookup->lock);
}

void process_lookup_wait(struct process_lookup *lookup, uint64_t timeout_ns)
{
	worker_wait(lookup->worker, timeout_ns);
}

void process_lookup_forget(struct process_lookup *lookup, struct task_key process)
{
	pthread_mutex_lock(&lookup->lock);
	if (find(lookup, process))
		free_entry(idmap_remove(&lookup->entries, (uint64_t)process.id));
	pthread_mutex_unlock(&lookup->lock);
}

static bool release_unused(void *value, void *used_ns)
{
	struct cached_process *entry = value;

	if (entry->used_ns >= *(uint64_t *)used_ns)
		return false;
	free_entry(entry);
	return true;
}

/* Forgets the processes that have been neither requested nor in a frame for two intervals. */
static void sweep(struct process_lookup *lookup, uint64_t now_ns)
{
	uint64_t keep_ns = 2 * lookup->interval_ns + 2 * NS_PER_S;
	uint64_t used_ns = excess(now_ns, keep_ns);

	if (claim(&lookup->swept_ns, now_ns, keep_ns))
		idmap_sweep(&lookup->entries, release_unused, &used_ns);
}

static bool has_new_command(const struct cached_process *entry, const struct frame_process *process)
{
	return entry->command &&
	       (!process->command || strcmp(entry->command, process->command) != 0);
}

static bool has_new_placement(const struct cached_process *entry,
			      const struct frame_process *process)
{
	const struct placement *cached = &entry->placement, *known = process->placement;

	if (!cached->read_ns && !cached->failure)
		return false;
	return !known || cached->read_ns != known->read_ns || cached->failure != known->failure;
}

/* Lists the indexes of the processes that lack a result. The frame keeps their entries in use. */
static void find_outdated(struct process_lookup *lookup, const struct frame *frame,
			  struct ids *indexes)
{
	/* Few of thousands of processes have an entry, and this is far quicker than the map. */
	bool may_have_entry[SIEVE_SIZE] = { false };
	uint64_t now_ns = monotonic_ns();
	struct cached_process *entry;

	idmap_for_each(entry, &lookup->entries)
		may_have_entry[entry->key.id % SIEVE_SIZE] = true;
	array_for_each(process, &frame->processes) {
		if (process->key.id < 1 || !may_have_entry[process->key.id % SIEVE_SIZE] ||
		    !(entry = find(lookup, process->key)))
			continue;
		entry->used_ns = now_ns;
		if (has_new_command(entry, process) || has_new_placement(entry, process))
			*array_push(indexes) = (int)(process - frame->processes.items);
	}
	sweep(lookup, now_ns);
}

bool process_lookup_has_results(struct process_lookup *lookup, const struct frame *frame,
				uint64_t *version)
{
	struct ids outdated = { 0 };

	pthread_mutex_lock(&lookup->lock);
	if (*version != lookup->version)
		find_outdated(lookup, frame, &outdated);
	if (!outdated.count)
		*version = lookup->version;
	pthread_mutex_unlock(&lookup->lock);
	free(outdated.items);
	return outdated.count;
}

void process_lookup_apply(struct process_lookup *lookup, struct frame *frame, uint64_t *version)
{
	struct ids outdated = { 0 };

	pthread_mutex_lock(&lookup->lock);
	if (*version != lookup->version)
		find_outdated(lookup, frame, &outdated);
	*version = lookup->version;
	array_for_each(index, &outdated) {
		struct frame_process *process = &frame->processes.items[*index];
		const struct cached_process *entry = find(lookup, process->key);

		if (has_new_command(entry, process))
			text_replace(&process->command, entry->command);
		if (has_new_placement(entry, process))
			frame_set_placement(process, &entry->placement);
	}
	pthread_mutex_unlock(&lookup->lock);
	array_free(&outdated);
}
