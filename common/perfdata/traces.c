#include "traces.h"

#include "frame/task_key.h"

enum {
	AUXTRACE_ARM_SPE = 4
};

struct owner {
	pid_t pid, tid;
	uint64_t since_ns;
};

void traces_take_info(struct traces *traces, struct scan body)
{
	traces->is_spe = scan_u32(&body) == AUXTRACE_ARM_SPE;
}

void traces_take_clock(struct traces *traces, struct scan body)
{
	traces->clock.shift = scan_u64(&body);
	traces->clock.multiplier = scan_u64(&body);
	traces->clock.zero_ns = scan_u64(&body);
	traces->clock.is_known =
		!body.overran && traces->clock.shift < 64 && traces->clock.multiplier;
	/* Since perf 5.10. */
	traces->clock.first_ticks = scan_u64(&body);
	traces->clock.mask = scan_u64(&body);
	scan_take(&body, 1);
	traces->clock.wraps = scan_number(&body, 1);
}

void traces_free(struct traces *traces)
{
	idmap_free_all(&traces->decoders);
	idmap_free_all(&traces->owners);
}

/* END_OF_TIME or later if it is not known. */
static uint64_t time_of(const struct traces *traces, uint64_t ticks)
{
	if (!ticks || !traces->clock.is_known)
		return END_OF_TIME;
	if (traces->clock.wraps)
		ticks = traces->clock.first_ticks +
			((ticks - traces->clock.first_ticks) & traces->clock.mask);
	return traces->clock.zero_ns +
	       (uint64_t)((unsigned __int128)ticks * traces->clock.multiplier >>
			  traces->clock.shift);
}

static void queue_access(const struct spe_record *record, void *context)
{
	struct trace_chunk *chunk = context;
	uint64_t time_ns = time_of(chunk->traces, record->ticks);
	struct traced_access traced = {
		.header = { .type = PERF_RECORD_SAMPLE, .size = sizeof(traced) },
		.access = record->access,
		.ip = record->ip,
		.tid = record->tid >= 0 ? record->tid : chunk->tid,
		.cpu = chunk->cpu,
		.has_time = time_ns < END_OF_TIME,
	};

	if (!chunk->failure)
		chunk->failure = queue_add(chunk->queue, &traced, NULL,
					   traced.has_time ? time_ns : chunk->untimed_ns);
}

/* Sets *@entry, to NULL past the limit. Returns 0 or -ENOMEM. */
static int find_or_add(struct idmap *map, uint64_t id, size_t size, void **entry)
{
	*entry = idmap_get(map, id);
	if (*entry || map->count == MAX_CPUS)
		return 0;
	*entry = idmap_put_new(map, id, size);
	return *entry ? 0 : -ENOMEM;
}

int trace_chunk_begin(struct trace_chunk *chunk, struct scan body, enum spe_sources sources)
{
	uint64_t offset = scan_u64(&body);
	uint32_t buffer;
	void *decoder;
	int rc;

	scan_u64(&body);
	buffer = scan_u32(&body);
	chunk->tid = (pid_t)scan_u32(&body);
	chunk->cpu = (int)scan_u32(&body);
	if (!chunk->traces->is_spe || body.overran)
		return 0;
	/* With a buffer for each CPU, the thread is only the first that perf was told to watch. */
	if (chunk->cpu >= 0) {
		chunk->tid = NO_TASK;
		chunk->traces->have_cpus = true;
	}
	rc = find_or_add(&chunk->traces->decoders, buffer, sizeof(*chunk->decoder), &decoder);
	chunk->decoder = decoder;
	if (!decoder)
		return rc ?: limit_passed(&chunk->traces->passed, MAX_CPUS, "trace buffers");
	chunk->decoder->sources = sources;
	chunk->decoder->deliver = queue_access;
	chunk->decoder->context = chunk;
	if (offset != chunk->decoder->position)
		spe_restart(chunk->decoder, offset);
	return 0;
}

int trace_chunk_decode(struct trace_chunk *chunk, struct scan part)
{
	if (!chunk->decoder)
		return 0;
	spe_decode(chunk->decoder, part.at, part.left);
	chunk->traces->damaged += chunk->decoder->damaged;
	chunk->decoder->damaged = 0;
	return chunk->failure;
}

int traces_note_owner(struct traces *traces, int cpu, pid_t pid, pid_t tid, uint64_t time_ns)
{
	void *owner = NULL;
	int rc = traces->is_spe && cpu >= 0
			 ? find_or_add(&traces->owners, (uint64_t)cpu, sizeof(struct owner), &owner)
			 : 0;

	if (owner)
		*(struct owner *)owner = (struct owner){ pid, tid, time_ns };
	return rc;
}

void traces_find_owner(const struct traces *traces, int cpu, uint64_t time_ns, pid_t *pid,
		       pid_t *tid)
{
	const struct owner *owner = idmap_get(&traces->owners, (uint64_t)cpu);

	/* A sample that comes too late may be an earlier thread's. */
	if (!owner || time_ns < owner->since_ns)
		return;
	*pid = owner->pid;
	*tid = owner->tid;
}
