/* What the hardware samplers write: SPE's packets, and the samples of IBS and PEBS. */
#include "fuzzer.h"

#include "../unit/support/spe_example.h"
#include "platform/sampler.h"
#include "platform/spe.h"

enum {
	SPE_KINDS = SPE_SOURCES_HIP12 + 1,
	CHOICE_IBS = SPE_KINDS,
	CHOICE_IBS_WITH_ERRATUM,
	CHOICE_PEBS,
	CHOICES
};

struct digest {
	uint64_t records, sum;
};

static void check_access(const struct memory_access *access)
{
	REQUIRE(access->level < LEVELS);
	if (access->level == LEVEL_REMOTE_DRAM || access->level == LEVEL_REMOTE_CACHE)
		REQUIRE(access->is_remote);
	if (access->level == LEVEL_LOCAL_DRAM)
		REQUIRE(!access->is_remote);
}

static void digest_record(const struct spe_record *record, void *context)
{
	const struct memory_access *access = &record->access;
	const uint64_t fields[] = { record->ip,	      record->ticks,   (uint64_t)record->tid,
				    access->address,  access->latency, access->physical,
				    access->is_store, access->level };
	struct digest *digest = context;

	check_access(access);
	digest->records++;
	for (size_t i = 0; i < COUNT_OF(fields); i++)
		digest->sum = digest->sum * 31 + fields[i];
}

/* The kernel may cut a trace anywhere, which must change nothing. */
static void fuzz_spe(enum spe_sources sources, struct fuzz_input trace)
{
	struct digest of_whole = { 0 }, of_pieces = { 0 };
	struct spe_decoder whole = { sources, digest_record, &of_whole },
			   pieces = { sources, digest_record, &of_pieces };

	spe_decode(&whole, trace.at, trace.size);
	while (trace.size) {
		struct fuzz_input piece = fuzz_take(&trace, 1 + *trace.at % 13);

		spe_decode(&pieces, piece.at, piece.size);
	}
	REQUIRE(of_whole.records == of_pieces.records && of_whole.sum == of_pieces.sum);
	REQUIRE(whole.damaged == pieces.damaged);

	/* Nothing that came before a restart may harm the record after it. */
	spe_restart(&whole, 0);
	spe_decode(&whole, every_packet, sizeof(every_packet));
	REQUIRE(of_whole.records == of_pieces.records + 1);
}

static void fuzz_sample(int choice, struct fuzz_input input)
{
	struct sampler_plan plan = { choice == CHOICE_PEBS ? &pebs_sampler : &ibs_sampler,
				     .has_erratum_1293 = choice == CHOICE_IBS_WITH_ERRATUM };
	struct sample_fields sample = { 0 };
	struct memory_access access;

	sample.data_source = fuzz_number(&input, 8);
	sample.weight = fuzz_number(&input, 8);
	sample.address = fuzz_number(&input, 8);
	sample.raw = input.at;
	sample.raw_size = input.size;
	if (plan.sampler->decode(&plan, &sample, &access))
		check_access(&access);
}

void fuzz_one(struct fuzz_input input)
{
	int choice = (int)(fuzz_number(&input, 1) % CHOICES);

	if (choice < SPE_KINDS)
		fuzz_spe((enum spe_sources)choice, input);
	else
		fuzz_sample(choice, input);
}

void fuzz_make_seeds(void)
{
	const uint64_t load[12] = { PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) |
					    PERF_MEM_S(LVL, REM_RAM1),
				    300, 0x1000 },
		       raw_only[12] = { 0 };

	for (int choice = 0; choice < SPE_KINDS; choice++)
		fuzz_seed(choice, every_packet, sizeof(every_packet));
	for (int choice = SPE_KINDS; choice < CHOICES; choice++) {
		fuzz_seed(choice, load, sizeof(load));
		fuzz_seed(choice, raw_only, sizeof(raw_only));
	}
}
