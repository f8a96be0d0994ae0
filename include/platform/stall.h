/*
 * Which data a thread was waiting for when a timer stopped it, from its code and registers alone.
 * The interrupt is taken once the slow instruction has retired, so that is just before the IP.
 */
#ifndef NUMATOP_PLATFORM_STALL_H
#define NUMATOP_PLATFORM_STALL_H
#include "platform/instruction.h"

/* How much code is looked at, on each side of the IP. */
#define CODE_REACH 128
#define LONGEST_RUN 12

struct code_window {
	uint8_t bytes[2 * CODE_REACH]; /* the IP is in the middle */
	int start, end;		       /* of those that could be read */
};

enum stall_kind {
	STALL_HIDDEN,  /* there may have been one, but its address cannot be had */
	STALL_NO_DATA, /* not for memory, or for the stack or a global */
	STALL_ADDRESS,
};

/* What follows from the code, whatever the registers. Places are indexes into the window. */
struct stall_survey {
	enum stall_kind kind;
	/* What ran just before the IP, in that order; and then the IP. */
	uint8_t run[LONGEST_RUN + 1];
	uint8_t run_length, culprit; /* an index into the run */
	bool is_chase;		     /* the culprit loads its own next address, in a loop */
};

struct stall {
	enum stall_kind kind;
	uint64_t address;
	bool is_store;
};

/* The slow part. It depends on nothing but the window, and so can be kept. */
struct stall_survey stall_survey(const struct instruction_set *set, const struct code_window *code);
/* Of an instruction with two addresses, @coin chooses one. */
struct stall stall_resolve(const struct instruction_set *set, const struct code_window *code,
			   const struct stall_survey *survey, const uint64_t *registers, bool coin);

static inline bool code_decode(const struct instruction_set *set, const struct code_window *code,
			       int64_t at, struct instruction *instruction, bool is_outline)
{
	return at >= code->start && at < code->end &&
	       set->decode(instruction, code->bytes + at, (size_t)(code->end - at), is_outline);
}
#endif
