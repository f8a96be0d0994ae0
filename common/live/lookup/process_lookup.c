#include "live/lookup/process_lookup.h"

#include "base/clock.h"
#include "base/util.h"
#include "base/worker.h"
#include <pthread.h>
#include <sys/eventfd.h>

/* Placement may take one part in this many of the wall time, and starts with a little in hand. */
#define BUDGET_DIVISOR 100
#define HEAD_START_NS (50 * NS_PER_MS)
/* The pages of a process that hardly runs rarely move. */
#define IDLE_PLACEMENT_NS (60 * NS_PER_S)
#define START_TOLERANCE_NS (100 * NS_PER_MS)
#define SIEVE_SIZE 4096

struct entry {
	struct task_key key;
	uint64_t used_ns;
	char *command;
	uint64_t command_ns;
	struct placement placement; /* never read while read_ns is 0 */
	uint64_t placement_tried_ns;
};

struct request {
	struct task_key key;
	unsigned int wanted;
	uint64_t stale_since_ns;
	size_t order;
};

struct requests {
	ARRAY_FIELDS(struct request);
};

struct process_lookup {
	struct job serve_queue; /* the only job, posted anew for each request */
	struct sysroot root;
	uint64_t interval_ns;
	struct worker *worker;
	int64_t budget_ns; /* the worker's alone */
	uint64_t budget_at_ns;

	pthread_mutex_t lock; /* for the rest */
	struct idmap entries; /* by PID */
	struct requests queue;
	int notify_fd;
	bool is_stopping;
	uint64_t swept_ns;
	uint64_t version; /* rises with every read */
};

static void free_entry(struct entry *entry)
{
	if (entry) {
		free(entry->command);
		placement_free(&entry->placement);
	}
	free(entry);
}

static void destroy(void *state)
{
	struct process_lookup *details = state;
	struct entry *entry;

	idmap_for_each(entry, &details->entries)
		free_entry(entry);
	idmap_free(&details->entries);
	array_free(&details->queue);
	sysroot_close(&details->root);
	free(details);
}

static struct entry *find(const struct process_lookup *details, struct task_key key)
{
	struct entry *entry = idmap_get(&details->entries, (uint64_t)key.id);

	return entry && task_key_equal(entry->key, key) ? entry : NULL;
}

/* Asked after a read: was it of this process, and was that still whole? */
static bool is_still_there(const struct process_lookup *details, struct task_key key,
			   bool got_nothing)
{
	struct task_stat stat;

	return !task_read_stat(&details->root, key.id, key.id, &stat) &&
	       stat.start_ns <= key.start_ns + START_TOLERANCE_NS &&
	       (!got_nothing || stat.is_kernel);
}

static bool read_placement(struct process_lookup *details, struct task_key key,
			   struct placement *placement)
{
	uint64_t now_ns = monotonic_ns();
	int64_t most_ns = (int64_t)MAX(HEAD_START_NS, details->interval_ns / BUDGET_DIVISOR);

	details->budget_ns += (int64_t)((now_ns - details->budget_at_ns) / BUDGET_DIVISOR);
	details->budget_ns = MIN(details->budget_ns, most_ns);
	details->budget_at_ns = now_ns;
	if (details->budget_ns <= 0) {
		placement->failure = -EAGAIN;
		return true;
	}
	placement->failure = residency_read(&placement->residency, &details->root, key.id);
	affinity_read(&placement->affinity, &details->root, key.id);
	placement->read_ns = monotonic_ns();
	details->budget_ns -= (int64_t)(placement->read_ns - now_ns);
	return is_still_there(details, key, !placement->failure && !placement->residency.count);
}

static void store_placement(struct entry *entry, struct placement *placement)
{
	struct placement old = entry->placement;

	/* An old figure, with its age, is better than none for lack of time. */
	if (placement->failure == -EAGAIN && old.read_ns)
		return;
	entry->placement = *placement;
	*placement = old;
}

/* Called and returns with the lock held. */
static void serve(struct process_lookup *details, const struct request *request)
{
	struct placement placement = { 0 };
	bool has_command = false, has_placement;
	struct entry *entry;
	char *command = NULL;

	pthread_mutex_unlock(&details->lock);
	if (request->wanted & NEED_COMMAND) {
		command = task_read_command(&details->root, request->key.id);
		has_command = command && is_still_there(details, request->key, !*command);
	}
	has_placement = request->wanted & NEED_PLACEMENT &&
			read_placement(details, request->key, &placement);
	pthread_mutex_lock(&details->lock);

	details->version++;
	entry = find(details, request->key);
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
	const struct request *a = left, *b = right;

	return COMPARE(a->stale_since_ns, b->stale_since_ns) ?: COMPARE(a->order, b->order);
}

static bool serve_queue(struct job *job, void *state)
{
	struct process_lookup *details = state;
	struct requests batch;

	(void)job;
	pthread_mutex_lock(&details->lock);
	batch = details->queue;
	details->queue = (struct requests){ 0 };
	array_sort(&batch, compare_requests);
	for (size_t i = 0; i < batch.count && !details->is_stopping; i++)
		serve(details, &batch.items[i]);
	if (batch.count && !details->is_stopping)
		eventfd_write(details->notify_fd, 1);
	pthread_mutex_unlock(&details->lock);
	array_free(&batch);
	return false;
}

static void keep_job(struct job *job)
{
	(void)job;
}

int process_lookup_open(struct process_lookup **out, uint64_t interval_ns, int notify_fd,
			struct error *err)
{
	struct process_lookup *details = malloc(sizeof(*details));
	int rc;

	if (!details)
		return error_no_memory(err);
	*details = (struct process_lookup){
		.serve_queue = { .run = serve_queue, .destroy = keep_job },
		.interval_ns = interval_ns,
		.budget_ns = HEAD_START_NS,
		.budget_at_ns = monotonic_ns(),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.notify_fd = notify_fd,
	};
	rc = sysroot_open(&details->root, NULL, err);
	if (rc < 0)
		destroy(details);
	else
		rc = worker_open(&details->worker, details, destroy, -1, err);
	if (!rc)
		*out = details;
	return rc;
}

void process_lookup_close(struct process_lookup *details)
{
	if (!details)
		return;
	pthread_mutex_lock(&details->lock);
	details->is_stopping = true;
	pthread_mutex_unlock(&details->lock);
	worker_close(details->worker);
}

static struct entry *find_or_add(struct process_lookup *details, struct task_key key)
{
	struct entry *entry = find(details, key);

	if (entry)
		return entry;
	free_entry(idmap_remove(&details->entries, (uint64_t)key.id));
	entry = idmap_put_new(&details->entries, (uint64_t)key.id, sizeof(*entry));
	if (entry)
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

void process_lookup_request(struct process_lookup *details, struct task_key process,
			    bool may_have_changed, unsigned int wanted)
{
	uint64_t now_ns = monotonic_ns(), fresh_ns = details->interval_ns / 2;
	struct request request = { .key = process };
	struct entry *entry;

	pthread_mutex_lock(&details->lock);
	entry = process.id > 0 ? find_or_add(details, process) : NULL;
	if (entry) {
		bool is_read = entry->placement.read_ns;

		entry->used_ns = now_ns;
		if (wanted & NEED_EARLY_COMMANDS)
			entry->command_ns = 0;
		if (wanted & (NEED_COMMAND | NEED_EARLY_COMMANDS) &&
		    claim(&entry->command_ns, now_ns, may_have_changed ? fresh_ns : UINT64_MAX))
			request.wanted |= NEED_COMMAND;
		if (wanted & NEED_PLACEMENT &&
		    claim(&entry->placement_tried_ns, now_ns,
			  may_have_changed || !is_read ? fresh_ns : IDLE_PLACEMENT_NS))
			request.wanted |= NEED_PLACEMENT;
		request.stale_since_ns = entry->placement.read_ns;
		request.order = details->queue.count;
	}
	if (request.wanted && array_append(&details->queue, request))
		worker_post(details->worker, &details->serve_queue, 1);
	pthread_mutex_unlock(&details->lock);
}

void process_lookup_forget(struct process_lookup *details, struct task_key process)
{
	pthread_mutex_lock(&details->lock);
	if (find(details, process))
		free_entry(idmap_remove(&details->entries, (uint64_t)process.id));
	pthread_mutex_unlock(&details->lock);
}

static bool release_unused(void *value, void *used_ns)
{
	struct entry *entry = value;

	if (entry->used_ns >= *(uint64_t *)used_ns)
		return false;
	free_entry(entry);
	return true;
}

/* Forgets the processes that have been neither asked about nor in a frame for two intervals. */
static void sweep(struct process_lookup *details, uint64_t now_ns)
{
	uint64_t keep_ns = 2 * details->interval_ns + 2 * NS_PER_S;
	uint64_t used_ns = excess(now_ns, keep_ns);

	if (claim(&details->swept_ns, now_ns, keep_ns))
		idmap_sweep(&details->entries, release_unused, &used_ns);
}

static int copy_entries(struct process_lookup *details, struct frame *frame, uint64_t now_ns)
{
	/* Few of thousands of processes have an entry, and this is far quicker than the map. */
	bool may_have_entry[SIEVE_SIZE] = { false };
	struct entry *entry;
	int rc = 0;

	idmap_for_each(entry, &details->entries)
		may_have_entry[entry->key.id % SIEVE_SIZE] = true;
	array_for_each(process, &frame->processes) {
		if (process->key.id < 1 || !may_have_entry[process->key.id % SIEVE_SIZE] ||
		    !(entry = find(details, process->key)))
			continue;
		entry->used_ns = now_ns;
		if (entry->command)
			rc = frame_set_text(&process->command, entry->command) ?: rc;
		if (entry->placement.read_ns || entry->placement.failure)
			rc = frame_set_placement(process, &entry->placement) ?: rc;
	}
	return rc;
}

int process_lookup_apply(struct process_lookup *details, struct frame *frame, uint64_t timeout_ns)
{
	uint64_t now_ns = monotonic_ns();
	int rc = 0;

	worker_wait(details->worker, timeout_ns);
	pthread_mutex_lock(&details->lock);
	if (frame->details_version != details->version) {
		frame->details_version = details->version;
		rc = copy_entries(details, frame, now_ns);
		sweep(details, now_ns);
	}
	pthread_mutex_unlock(&details->lock);
	return rc;
}
