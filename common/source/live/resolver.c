#include "resolver.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/util.h"
#include "platform/sampler.h"
#include <string.h>
#include <unistd.h>

#define FILES_HELD_NS NS_PER_S
enum {
	KNOWN_CODES = 1 << 14,
	MOST_CHANGEABLE = 1 << 15,
	MOST_PAGES = 1 << 17
};

struct known_code {
	uint64_t hash;
	struct stall_survey survey;
};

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

static const struct stall_survey *survey_of(struct resolver *resolver,
					    const struct code_window *code, uint64_t hash)
{
	struct known_code *known;

	resolver->known =
		resolver->known ?: memory_noted(calloc(KNOWN_CODES, sizeof(*resolver->known)));
	if (!resolver->known)
		return NULL;
	known = &resolver->known[hash % KNOWN_CODES];
	if (known->hash != hash)
		*known = (struct known_code){ hash, stall_survey(host_instructions(), code) };
	return &known->survey;
}

/* Registers from before a change would give a wrong address with the code from after it. */
static bool has_settled(struct resolver *resolver, const struct sample *sample, uint64_t hash,
			uint64_t time_ns)
{
	uint64_t place = hash_word(hash_word(0, task_key_number(sample->process)), sample->ip);
	struct changeable_code *code = idmap_get(&resolver->changeable, place);

	if (code && code->hash != hash)
		*code = (struct changeable_code){ hash, monotonic_ns() };
	if (code)
		return time_ns >= code->trusted_ns;
	if (resolver->changeable.count == MOST_CHANGEABLE)
		idmap_free_all(&resolver->changeable);
	code = idmap_put_new(&resolver->changeable, place, sizeof(*code));
	if (code)
		code->hash = hash;
	return true;
}

void resolver_resolve(struct resolver *resolver, struct sample *sample, uint64_t time_ns,
		      const struct address_space *space)
{
	const struct mapping *mapping = address_space_find(space, sample->ip);
	const struct stall_survey *survey;
	struct code_window code;
	struct stall stall;
	uint64_t hash;

	if (time_ns > resolver->closed_ns + FILES_HELD_NS) {
		code_reader_close(&resolver->reader);
		resolver->closed_ns = time_ns;
	}
	if (!sample->registers || !mapping ||
	    sample->ip % (uint64_t)host_instructions()->alignment ||
	    !code_read(&resolver->reader, &code, sample->process.id, &mapping->entry, sample->ip))
		return;
	hash = hash_code(&code);
	if (code_can_change(&mapping->entry) && !has_settled(resolver, sample, hash, time_ns))
		return;
	survey = survey_of(resolver, &code, hash);
	if (!survey)
		return;
	stall = stall_resolve(host_instructions(), &code, survey, sample->registers,
			      hash_word(0, ++resolver->coins) & 1);
	if (stall.kind == STALL_NO_DATA) {
		sample->event = SAMPLED_NO_DATA;
	} else if (stall.kind == STALL_ADDRESS && stall.address &&
		   !address_is_kernel(stall.address)) {
		sample->event = SAMPLED_STALL;
		sample->access =
			(struct memory_access){ stall.address, .is_store = stall.is_store };
	}
}

void resolver_note_page(struct resolver *resolver, struct sample *sample)
{
	uint64_t page = hash_word(hash_word(0, task_key_number(sample->process)) +
					  (sample->cpu_node == sample->memory_node),
				  sample->access.address & -(uint64_t)getpagesize());

	/* Past the limit the figure is that of the interval's first part. */
	sample->is_first_on_page =
		sample->memory_node != NO_NODE && resolver->pages.count < MOST_PAGES &&
		!idmap_get(&resolver->pages, page) && !idmap_put_index(&resolver->pages, page, 0);
}

void resolver_end_interval(struct resolver *resolver)
{
	code_reader_close(&resolver->reader);
	idmap_free(&resolver->pages);
}

void resolver_free(struct resolver *resolver)
{
	resolver_end_interval(resolver);
	idmap_free_all(&resolver->changeable);
	free(resolver->known);
}
