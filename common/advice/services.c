#include "services.h"

#include "advice/service.h"
#include "cpu_lists.h"
#include <string.h>

#define MIN_BUSY_CPUS 0.05
/* Below the share at which a finding ends, so that one whose share falls is still looked at. */
#define SUSPECT_REMOTE_PCT 15
/* So many members have their pages read even if none of them is busy by itself. */
#define READ_MEMBERS 4
/* So many, and a family's first, have their binding read in each interval; the others once a
 * minute. */
#define WATCHED_MEMBERS 32
/* In a key; that of a family is a PID. */
#define CGROUP_KEY (1ULL << 63)

/* These start other people's programs, whose place says nothing about their own. */
static const char *const launchers[] = {
	"user@",	 "ssh.",	"sshd.",   "ssh@",    "sshd@",
	"cron.",	 "crond.",	"cronie.", "atd.",    "getty@",
	"serial-getty@", "containerd.", "docker.", "slurmd.", "rc-local.",
};

struct service_cache {
	uint64_t model_number;
	struct services services;
};

struct service_search {
	const struct model *model;
	struct services *services;
	struct idmap indexes; /* by the service's key */
	struct idmap cgroup_keys;
};

double busy_cpus_of(const struct frame *frame, const struct usage *usage)
{
	return frame->access == ACCESS_SAMPLES
		       ? (double)usage->samples / (double)MAX(frame->samples, 1)
		       : (double)usage->cpu_ns / (double)MAX(frame->interval_ns, 1);
}

bool is_busy_enough(double busy_cpus)
{
	return busy_cpus > MIN_BUSY_CPUS;
}

bool process_is_live(const struct frame_process *process)
{
	return process->key.id > 0 && !process->has_exited &&
	       !(process->placement && process->placement->failure == -ESRCH);
}

/* A scope, such as a login session, holds whatever was started in it. */
static bool is_service_unit(const char *unit)
{
	const char *suffix = strrchr(unit, '.');

	for (size_t i = 0; i < COUNT_OF(launchers); i++)
		if (!strncmp(unit, launchers[i], strlen(launchers[i])))
			return false;
	return suffix && !strcmp(suffix, ".service");
}

struct cgroup_name service_owner_of(const struct frame_process *process)
{
	struct cgroup_name name = cgroup_name_of(process->in_command ? NULL : process->cgroups);

	if (!name.owner || (name.owner == OWNER_SYSTEMD && !is_service_unit(name.name)))
		return (struct cgroup_name){ NULL };
	if (*name.pod_uid && process->pod)
		snprintf(name.name, sizeof(name.name), "%s", process->pod);
	return name;
}

/* @cache is by the hash of a process's cgroups, and has 1 if they make no service. */
uint64_t service_key_of(struct idmap *cache, const struct frame_process *process)
{
	pid_t family = process->family ?: process->key.id;
	uintptr_t key = 1;

	if (process->is_kernel)
		return 0;
	if (process->cgroups && !process->in_command) {
		uint64_t id = hash_text(0, process->cgroups);

		key = (uintptr_t)idmap_get(cache, id);
		if (!key) {
			struct cgroup_name owner = service_owner_of(process);

			key = owner.kind ? hash_text(0, owner.path) | CGROUP_KEY : 1;
			idmap_put(cache, id, (void *)key);
		}
	}
	return key > 1 ? key : (uint64_t)MAX(family, 0);
}

static void add_member(struct service_search *search, const struct scope *scope, size_t index)
{
	const struct frame_process *process = &search->model->frame->processes.items[index];
	const struct activity *activity = search->model->processes[index];
	uint64_t key = service_key_of(&search->cgroup_keys, process);
	ptrdiff_t at = idmap_get_index(&search->indexes, key);
	struct service *service;

	if (!key || (at < 0 && !(activity && scope_includes(scope, process))))
		return;
	if (at < 0) {
		at = (ptrdiff_t)search->services->count;
		idmap_put_index(&search->indexes, key, (size_t)at);
		array_push(search->services)->key = key;
	}
	service = &search->services->items[at];
	if (scope_includes(scope, process))
		array_append(&service->members, (int)index);
	else
		service->is_narrowed |= !process->has_exited;
	service->is_narrowed |=
		key & CGROUP_KEY ? process->lacks_cgroup_mates : process->lacks_family;
}

static int compare_members(const void *left, const void *right, void *context)
{
	const struct model *model = context;
	int a = *(const int *)left, b = *(const int *)right;

	return COMPARE(busy_cpus_of(model->frame, activity_total(model->processes[b])),
		       busy_cpus_of(model->frame, activity_total(model->processes[a])))
		       ?: COMPARE(a, b);
}

/* Where it is unknown, it could be anything. */
static double possible_remote_share(const struct frame *frame, const struct activity *activity)
{
	struct figure percent = activity_remote_percent(frame, activity);
	const struct sampled *sampled = &activity->sampled;
	/* Lines bounce among the sampled remote loads, which counters may leave out. */
	double bouncing =
		sampled->loads.weight ? sampled->remote.weight / sampled->loads.weight : 0;

	return MAX(percent.state == FIGURE_UNKNOWN ? 0.5 : percent.number / 100, bouncing);
}

static bool holds_far_device(const struct frame_process *process, const struct activity *activity)
{
	for (size_t i = 0; process->placement && i < process->placement->devices.count; i++)
		if (2 * activity_on(activity, process->placement->devices.items[i].node)->cpu_ns <
		    activity->total.cpu_ns)
			return true;
	return false;
}

static void weigh(struct service *service, const struct model *model)
{
	const struct frame *frame = model->frame;
	struct activity sum = { 0 };
	double share;

	qsort_r(service->members.items, service->members.count, sizeof(*service->members.items),
		compare_members, (void *)model);
	array_for_each(member, &service->members) {
		const struct activity *activity = model->processes[*member];
		const struct frame_process *process = &frame->processes.items[*member];

		if (!activity)
			break;
		activity_add(&sum, activity);
		service->is_suspect |=
			process->pages_migrated || holds_far_device(process, activity) ||
			(is_busy_enough(busy_cpus_of(frame, &activity->total)) &&
			 100 * possible_remote_share(frame, activity) >= SUSPECT_REMOTE_PCT);
	}
	share = possible_remote_share(frame, &sum);
	service->is_suspect |= 100 * share >= SUSPECT_REMOTE_PCT;
	service->busy_cpus = busy_cpus_of(frame, &sum.total);
	service->weight = share * service->busy_cpus;
}

static int compare_services(const void *left, const void *right)
{
	const struct service *a = left, *b = right;

	return COMPARE(b->weight, a->weight) ?: COMPARE(a->members.items[0], b->members.items[0]);
}

/* Of those that are busy enough, in order. */
static void keep_heaviest(struct services *services, size_t limit)
{
	size_t busy = 0;

	array_for_each(service, services) {
		if (is_busy_enough(service->busy_cpus))
			services->items[busy++] = *service;
		else
			array_free(&service->members);
	}
	services->count = busy;
	array_sort(services, compare_services);
	for (size_t i = limit; i < busy; i++)
		array_free(&services->items[i].members);
	services->count = MIN(busy, limit);
}

static void search_services(struct services *services, const struct model *model,
			    const struct advice_query *query)
{
	struct service_search search = { model, services };
	const struct frame *frame = model->frame;

	if (frame->nodes.count < 2)
		return;
	/* Only what ran in the scope can begin a service, so the others wait for the second round.
	 */
	for (int round = 0; round < 2 && (!round || services->count); round++)
		for (size_t i = 0; i < frame->processes.count; i++)
			if ((model->processes[i] &&
			     scope_includes(query->scope, &frame->processes.items[i])) != round)
				add_member(&search, query->scope, i);
	idmap_free(&search.indexes);
	idmap_free(&search.cgroup_keys);
	array_for_each(service, services)
		weigh(service, model);
	keep_heaviest(services, query->limit ?: MAX_CANDIDATES);
}

/* Lookups change no service's members, except that a late command line can match a filter. */
void services_find(struct services *services, const struct model *model,
		   const struct advice_query *query)
{
	struct service_cache *cache = query->cache;

	if (!cache || query->scope->filter) {
		search_services(services, model, query);
		return;
	}
	if (cache->model_number != model->number) {
		services_free(&cache->services);
		search_services(&cache->services, model, query);
		cache->model_number = model->number;
	}
	*services = cache->services;
	array_clone(services);
	array_for_each(service, services) {
		array_clone(&service->members);
		service->is_suspect = false;
		weigh(service, model);
	}
}

struct service_cache *service_cache_new(void)
{
	return ecalloc(1, sizeof(struct service_cache));
}

void service_cache_free(struct service_cache *cache)
{
	if (cache)
		services_free(&cache->services);
	free(cache);
}

void services_free(struct services *services)
{
	array_for_each(service, services)
		array_free(&service->members);
	array_free(services);
}

static void request_service(struct request *request, const struct model *model,
			    const struct service *service)
{
	const struct frame *frame = model->frame;
	size_t rank = 0;

	array_for_each(member, &service->members) {
		const struct frame_process *process = &frame->processes.items[*member];
		const struct activity *activity = model->processes[*member];
		bool is_busy = is_busy_enough(busy_cpus_of(frame, activity_total(activity)));

		if (process->key.id < 1 || process->has_exited)
			continue;
		is_busy |= rank++ < READ_MEMBERS;
		/* One that is well placed may still be far from a device, which seldom changes. */
		if (service->is_suspect || is_busy)
			*array_push(&request->processes) = (struct process_request){
				process->key,
				service->is_suspect && is_busy ? NEED_VALID_PLACEMENT
							       : NEED_BINDING,
				service->is_suspect && (is_busy || rank <= WATCHED_MEMBERS ||
							process->family == process->key.id)
			};
	}
}

void advice_request(struct request *request, const struct model *model,
		    const struct advice_query *query)
{
	struct services services = { 0 };

	services_find(&services, model, query);
	array_for_each(service, &services)
		request_service(request, model, service);
	services_free(&services);
}

void cohorts_add(struct cohorts *cohorts, struct idmap *indexes, uint64_t key, int member)
{
	if (!idmap_get(indexes, key)) {
		idmap_put_index(indexes, key, cohorts->count);
		array_push(cohorts);
	}
	array_append(&cohorts->items[idmap_get_index(indexes, key)], member);
}

static const struct affinity *affinity_of(const struct model *model, int member)
{
	const struct placement *placement = model->frame->processes.items[member].placement;

	return placement && placement->affinity.cpus ? &placement->affinity : NULL;
}

static uint64_t binding_key(const struct frame *frame, const struct affinity *affinity)
{
	uint64_t key =
		hash_text(hash_text(0, affinity->cpuset_nodes ?: ""), affinity->cpuset_cpus ?: "");

	array_for_each(node, &frame->nodes)
		key = hash_word(key, count_cpus_on(node, affinity->cpus) > 0);
	return key;
}

/* For a process that was gone before it could be read: the first that could have run as it did. */
static struct ids *likely_cohort(const struct cohorts *cohorts, const struct model *model,
				 int member)
{
	const struct activity *activity = model->processes[member];

	array_for_each(cohort, cohorts) {
		const struct affinity *affinity = affinity_of(model, cohort->items[0]);
		bool is_possible = true;

		for (size_t i = 0; affinity && activity && i < activity->nodes.count; i++) {
			const struct frame_node *node =
				frame_find_node(model->frame, activity->nodes.items[i].node);

			is_possible &= !node || count_cpus_on(node, affinity->cpus);
		}
		if (is_possible)
			return cohort;
	}
	return NULL;
}

void cohorts_by_binding(struct cohorts *cohorts, const struct model *model,
			const struct service *service)
{
	struct idmap indexes = { 0 };

	array_for_each(member, &service->members)
		if (affinity_of(model, *member))
			cohorts_add(cohorts, &indexes,
				    binding_key(model->frame, affinity_of(model, *member)),
				    *member);
	array_for_each(member, &service->members) {
		struct ids *cohort;

		if (affinity_of(model, *member))
			continue;
		cohort = likely_cohort(cohorts, model, *member) ?: array_push(cohorts);
		array_append(cohort, *member);
	}
	array_for_each(cohort, cohorts)
		qsort_r(cohort->items, cohort->count, sizeof(*cohort->items), compare_members,
			(void *)model);
	idmap_free(&indexes);
}

void cohorts_free(struct cohorts *cohorts)
{
	array_for_each(cohort, cohorts)
		array_free(cohort);
	array_free(cohorts);
}
