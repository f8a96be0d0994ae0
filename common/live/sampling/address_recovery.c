#include "address_recovery.h"

#include "base/clock.h"
#include "base/memory.h"
#include "platform/sampler.h"
#include <string.h>
#include <unistd.h>

#define MAX_CACHE_BYTES (3 << 20)
#define MAX_PAGES (1 << 17)

struct changeable_code {
	uint64_t hash, trusted_ns;
};

static uint64_t hash_code(const struct code_window *code)
{
	uint64_t hash = (uint64_t)code->start << 32 | (uint64_t)code->end, word;

	for (size_t at = 0; at < sizeof(code->bytes); at += sizeof(word)) {
		memcpy(&word, code->bytes + at, sizeof(word));
		hash = hash_word(hash, word);
	}
	return hash;
}

static const struct stall_survey *survey_of(struct address_recovery *recovery,
					    const struct code_window *code, uint64_t hash)
{
	struct stall_survey *survey = idcache_get(&recovery->surveys, hash);

	if (survey)
		return survey;
	survey = idcache_put(&recovery->surveys, hash, sizeof(*survey), 0, MAX_CACHE_BYTES);
	*survey = stall_survey(host_instructions(), code);
	return survey;
}

/* Registers from before a change would give a wrong address with the code from after it. */
static bool has_settled(struct address_recovery *recovery, const struct sample *sample,
			uint64_t hash, uint64_t time_ns)
{
	uint64_t place = hash_word(hash_word(0, task_key_number(sample->process)), sample->ip);
	struct changeable_code *code = idcache_get(&recovery->changeable, place);

	if (code && code->hash != hash)
		*code = (struct changeable_code){ hash, monotonic_ns() };
	if (code)
		return time_ns >= code->trusted_ns;
	code = idcache_put(&recovery->changeable, place, sizeof(*code), 0, MAX_CACHE_BYTES);
	code->hash = hash;
	return true;
}

void address_recover(struct address_recovery *recovery, struct sample *sample, uint64_t time_ns,
		     const struct address_space *space)
{
	const struct mapping *mapping = address_space_find(space, sample->ip);
	const struct stall_survey *survey;
	struct code_window code;
	struct stall stall;
	uint64_t hash;

	if (!sample->registers || !mapping ||
	    sample->ip % (uint64_t)host_instructions()->alignment ||
	    !code_read(&recovery->reader, &code, sample->process.id, &mapping->entry, sample->ip))
		return;
	hash = hash_code(&code);
	if (code_can_change(&mapping->entry) && !has_settled(recovery, sample, hash, time_ns))
		return;
	survey = survey_of(recovery, &code, hash);

	stall = stall_resolve(host_instructions(), &code, survey, sample->registers,
			      hash_word(0, ++recovery->coins) & 1);
	if (stall.kind == STALL_NO_DATA) {
		sample->event = SAMPLED_NO_DATA;
	} else if (stall.kind == STALL_ADDRESS && stall.address &&
		   !address_is_kernel(stall.address)) {
		sample->event = SAMPLED_STALL;
		sample->access =
			(struct memory_access){ stall.address, .is_store = stall.is_store };
	}
}

void address_recovery_note_page(struct address_recovery *recovery, struct sample *sample)
{
	uint64_t page = hash_word(hash_word(0, task_key_number(sample->process)) +
					  (sample->cpu_node == sample->memory_node),
				  sample->access.address & -(uint64_t)getpagesize());

	/* Past the limit the figure is that of the interval's first part. */
	sample->is_first_on_page = sample->memory_node != NO_NODE &&
				   recovery->pages.count < MAX_PAGES &&
				   !idmap_get(&recovery->pages, page);
	if (sample->is_first_on_page)
		idmap_put_index(&recovery->pages, page, 0);
}

void address_recovery_end_interval(struct address_recovery *recovery)
{
	code_reader_close(&recovery->reader);
	idmap_free(&recovery->pages);
}

void address_recovery_free(struct address_recovery *recovery)
{
	address_recovery_end_interval(recovery);
	idcache_free(&recovery->changeable);
	idcache_free(&recovery->surveys);
}
