#include "live/lookup/process_lookup.h"

#include "base/clock.h"
#include "base/util.h"
#include "base/worker.h"
#include "slow_reader.h"
#include <pthread.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* The pages of a process that hardly runs rarely move. */
#define IDLE_PLACEMENT_NS (60 * NS_PER_S)
#define SIEVE_SIZE 4096

struct cached_process {
	struct task_key key;
	uint64_t used_ns;
	char *command;
	uint64_t command_ns;
	struct known_placement known;
	uint64_t placement_tried_ns;
	unsigned int tried_needs; /* at that time */
	size_t queued;		  /* the place of its read in the queue, if that has it */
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
	struct slow_reader reader; /* the worker's alone */

	pthread_mutex_t lock; /* for the rest */
	struct idmap entries; /* by PID */
	struct read_queue queue;
	int notify_fd;
	bool is_stopping;
	uint64_t swept_ns;
	uint64_t version; /* rises with every read */
	struct devices devices;
	uint64_t devices_version; /* 0 until they have been read */
	uint64_t devices_tried_ns;
	unsigned int device_needs; /* that wait for the worker */
};

static void free_entry(struct cached_process *entry)
{
	if (entry) {
		free(entry->command);
		placement_free(&entry->known.placement);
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
	devices_free(&lookup->devices);
	slow_reader_free(&lookup->reader);
	sysroot_close(&lookup->root);
	free(lookup);
}

static struct cached_process *find(const struct process_lookup *lookup, struct task_key key)
{
	struct cached_process *entry = idmap_get(&lookup->entries, (uint64_t)key.id);

	return entry && task_key_equal(entry->key, key) ? entry : NULL;
}

/* Called and returns with the lock held. */
static void serve(struct process_lookup *lookup, const struct queued_read *request)
{
	struct cached_process *entry = find(lookup, request->key);
	unsigned int placement_needs = request->needs & ~NEED_COMMAND;
	struct known_placement known = { 0 };
	bool has_command = false, is_there;
	char *command = NULL;

	if (entry && placement_needs) {
		placement_copy(&known.placement, &entry->known.placement);
		known.signs = entry->known.signs;
	}
	pthread_mutex_unlock(&lookup->lock);
	if (request->needs & NEED_COMMAND) {
		command = task_read_command(&lookup->root, request->key.id);
		has_command = command && slow_reader_saw(&lookup->reader, request->key, !*command);
	}
	is_there = placement_needs && slow_reader_read_placement(&lookup->reader, &known,
								 request->key, placement_needs);
	pthread_mutex_lock(&lookup->lock);

	lookup->version++;
	entry = find(lookup, request->key);
	if (entry && has_command)
		text_replace(&entry->command, command);
	if (entry && is_there) {
		placement_copy(&entry->known.placement, &known.placement);
		entry->known.signs = known.signs;
	} else if (entry && placement_needs && !entry->known.placement.read_ns) {
		entry->known.placement.failure = -ESRCH;
	}
	free(command);
	placement_free(&known.placement);
}

/* Likewise. */
static void serve_devices(struct process_lookup *lookup)
{
	bool with_holders = lookup->device_needs & NEED_DEVICE_HOLDERS;

	lookup->device_needs = 0;
	pthread_mutex_unlock(&lookup->lock);
	slow_reader_read_devices(&lookup->reader, with_holders);
	pthread_mutex_lock(&lookup->lock);
	devices_copy(&lookup->devices, &lookup->reader.devices);
	lookup->devices_version = ++lookup->version;
}

static bool wants_pages(const struct queued_read *read)
{
	return read->needs & (NEED_PLACEMENT | NEED_VALID_PLACEMENT);
}

/* The idle members of a service come last. Else the longest unread first, so that each has its
 * turn. */
static int compare_requests(const void *left, const void *right)
{
	const struct queued_read *a = left, *b = right;

	return COMPARE(wants_pages(b), wants_pages(a)) ?: COMPARE(a->stale_since_ns, b->stale_since_ns) ?: COMPARE(a->order, b->order);
}

static bool serve_queue(struct job *job, void *state)
{
	struct process_lookup *lookup = state;
	struct read_queue batch;
	bool has_work;

	(void)job;
	pthread_mutex_lock(&lookup->lock);
	batch = lookup->queue;
	lookup->queue = (struct read_queue){ 0 };
	array_sort(&batch, compare_requests);
	for (size_t i = 0; i < batch.count && !lookup->is_stopping; i++)
		serve(lookup, &batch.items[i]);
	has_work = batch.count || lookup->device_needs;
	if (lookup->device_needs && !lookup->is_stopping)
		serve_devices(lookup);
	if (has_work && !lookup->is_stopping)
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
		.reader = { &lookup->root, options->interval_ns, options->with_exact_placement },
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

/* Those of @needs that are due. What has only just been read is not read again. */
static unsigned int claim_placement(struct cached_process *entry, unsigned int needs,
				    uint64_t now_ns, uint64_t max_age_ns)
{
	unsigned int due;

	needs &= PROCESS_NEEDS & ~NEED_COMMAND;
	if (needs && claim(&entry->placement_tried_ns, now_ns, max_age_ns))
		entry->tried_needs = 0;
	due = needs & ~entry->tried_needs;
	entry->tried_needs |= needs;
	if (entry->tried_needs & NEED_PLACEMENT && entry->tried_needs & NEED_BINDING)
		entry->tried_needs |= NEED_VALID_PLACEMENT;
	return due & NEED_THP ? due | NEED_PLACEMENT : due;
}

static bool is_unanswered(const struct placement *placement, unsigned int needs)
{
	return (needs & NEED_PLACEMENT && !placement->read_ns) ||
	       (needs & NEED_BINDING && !placement->binding_ns);
}

/* One read serves all that is asked about a process before the worker gets to it. */
static void enqueue(struct process_lookup *lookup, struct cached_process *entry, unsigned int needs)
{
	const struct placement *placement = &entry->known.placement;
	struct read_queue *queue = &lookup->queue;
	struct queued_read *read;

	if (entry->queued >= queue->count ||
	    !task_key_equal(queue->items[entry->queued].key, entry->key)) {
		entry->queued = queue->count;
		array_append(queue, (struct queued_read){ entry->key, .order = entry->queued });
	}
	read = &queue->items[entry->queued];
	read->needs |= needs;
	read->stale_since_ns = wants_pages(read) ? MAX(placement->read_ns, placement->confirmed_ns)
						 : placement->binding_ns;
}

void process_lookup_request(struct process_lookup *lookup, struct task_key process,
			    bool may_have_changed, unsigned int needs)
{
	uint64_t now_ns = monotonic_ns(), fresh_ns = lookup->interval_ns / 2;
	struct cached_process *entry;
	unsigned int due = 0;

	if (process.id < 1)
		return;
	if (process.id == lookup->hidden_pid)
		needs &= PROCESS_NEEDS & ~NEED_COMMAND;
	pthread_mutex_lock(&lookup->lock);
	entry = find_or_add(lookup, process);
	entry->used_ns = now_ns;
	if (needs & NEED_EARLY_COMMANDS)
		entry->command_ns = 0;
	if (needs & (NEED_COMMAND | NEED_EARLY_COMMANDS) &&
	    claim(&entry->command_ns, now_ns, may_have_changed ? fresh_ns : UINT64_MAX))
		due = NEED_COMMAND;
	due |= claim_placement(entry, needs, now_ns,
			       may_have_changed || is_unanswered(&entry->known.placement, needs)
				       ? fresh_ns
				       : IDLE_PLACEMENT_NS);
	if (due) {
		enqueue(lookup, entry, due);
		worker_post(lookup->worker, &lookup->serve_queue, 1);
	}
	pthread_mutex_unlock(&lookup->lock);
}

void process_lookup_request_devices(struct process_lookup *lookup, unsigned int needs)
{
	if (!(needs & NEED_DEVICES))
		return;
	pthread_mutex_lock(&lookup->lock);
	if (claim(&lookup->devices_tried_ns, monotonic_ns(), lookup->interval_ns / 2)) {
		lookup->device_needs = needs;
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
	const struct placement *cached = &entry->known.placement, *known = process->placement;

	if (!cached->read_ns && !cached->failure)
		return false;
	return !known || cached->read_ns != known->read_ns || cached->failure != known->failure ||
	       cached->binding_ns != known->binding_ns;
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
	bool has_results;

	pthread_mutex_lock(&lookup->lock);
	if (*version != lookup->version)
		find_outdated(lookup, frame, &outdated);
	has_results = outdated.count || lookup->devices_version > *version;
	if (!has_results)
		*version = lookup->version;
	pthread_mutex_unlock(&lookup->lock);
	array_free(&outdated);
	return has_results;
}

void process_lookup_apply(struct process_lookup *lookup, struct frame *frame, uint64_t *version)
{
	struct ids outdated = { 0 };

	pthread_mutex_lock(&lookup->lock);
	if (*version != lookup->version)
		find_outdated(lookup, frame, &outdated);
	if (lookup->devices_version > *version) {
		devices_copy(&frame->devices, &lookup->devices);
		frame->has_devices = true;
	}
	*version = lookup->version;
	array_for_each(index, &outdated) {
		struct frame_process *process = &frame->processes.items[*index];
		const struct cached_process *entry = find(lookup, process->key);

		if (has_new_command(entry, process))
			text_replace(&process->command, entry->command);
		if (has_new_placement(entry, process))
			frame_set_placement(process, &entry->known.placement);
	}
	pthread_mutex_unlock(&lookup->lock);
	array_free(&outdated);
}
