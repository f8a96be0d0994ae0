#include "traces.h"

#include "frame/task_key.h"

enum {
	AUXTRACE_ARM_SPE = 4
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
	struct switch_history *history;

	idmap_for_each(history, &traces->histories)
		array_free(history);
	idmap_free_all(&traces->histories);
	idmap_free_all(&traces->decoders);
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

	queue_add(chunk->queue, &traced, 0, traced.has_time ? time_ns : chunk->untimed_ns);
}

/* NULL past the limit. */
static void *find_or_add(struct idmap *map, uint64_t id, size_t size)
{
	void *entry = idmap_get(map, id);

	return entry || map->count == MAX_CPUS ? entry : idmap_put_new(map, id, size);
}

int trace_chunk_begin(struct trace_chunk *chunk, struct scan body, enum spe_sources sources)
{
	uint64_t offset = scan_u64(&body);
	uint32_t buffer;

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
	chunk->decoder = find_or_add(&chunk->traces->decoders, buffer, sizeof(*chunk->decoder));
	if (!chunk->decoder)
		return limit_passed(&chunk->traces->passed, MAX_CPUS, "trace buffers");
	chunk->decoder->sources = sources;
	chunk->decoder->deliver = queue_access;
	chunk->decoder->context = chunk;
	if (offset != chunk->decoder->position)
		spe_restart(chunk->decoder, offset);
	return 0;
}

void trace_chunk_decode(struct trace_chunk *chunk, struct scan part)
{
	if (!chunk->decoder)
		return;
	spe_decode(chunk->decoder, part.at, part.left);
	chunk->traces->damaged += chunk->decoder->damaged;
	chunk->decoder->damaged = 0;
}

void traces_take_switch(struct traces *traces, const struct record *record)
{
	struct switch_history *history;

	if (!traces->is_spe || record->cpu < 0)
		return;
	history = find_or_add(&traces->histories, (uint64_t)record->cpu, sizeof(*history));
	if (!history)
		return;
	switch_history_add(history, record);
	/* The samples come in order with the switches, so the latest is enough. */
	switch_history_trim(history, 1);
}
