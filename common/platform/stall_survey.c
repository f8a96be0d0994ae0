/* Finds the instructions that led to the IP, and the one among them that waited for memory. */
#include "platform/stall.h"

enum {
	WINDOW_SIZE = 2 * CODE_REACH,
	IP = CODE_REACH,
	NOWHERE = -1,
	/* The instructions after the slow one that may retire in the same cycle. */
	MAX_SKID = 2,
	LONGEST_CHASE_LOOP = 64,
	LONGEST_POLLING_LOOP = 10
};

/* What is known about the instruction that starts at one place. */
struct code_place {
	int16_t previous; /* in memory, or NOWHERE */
	int16_t source;	  /* one of the branches that lead here */
	uint8_t sources;
	uint8_t flow;
	bool falls_through; /* and is not padding after something that does not */
	bool is_seen;
};

struct map {
	const struct instruction_set *set;
	const struct code_window *code;
	struct code_place places[WINDOW_SIZE];
	int16_t targets[WINDOW_SIZE];
};

/* Decodes from @at up to @limit, and returns where it stopped. */
static int walk(struct map *map, int at, int limit, int previous)
{
	struct instruction instruction;

	while (at < limit && !map->places[at].is_seen) {
		int64_t target;

		map->places[at].is_seen = true;
		map->places[at].previous = (int16_t)previous;
		map->targets[at] = NOWHERE;
		if (!code_decode(map->set, map->code, at, &instruction, true))
			break;
		target = at + instruction.distance;
		map->places[at].flow = instruction.flow;
		map->places[at].falls_through = instruction.flow <= FLOW_BRANCH &&
						!(instruction.is_padding && previous != NOWHERE &&
						  !map->places[previous].falls_through);
		if (instruction.distance && target >= 0 && target < WINDOW_SIZE)
			map->targets[at] = (int16_t)target;
		previous = at;
		at += instruction.length;
	}
	if (at == IP)
		map->places[IP].previous = (int16_t)previous;
	return at;
}

static void add_source(struct map *map, int at)
{
	struct code_place *target =
		map->targets[at] == NOWHERE ? NULL : &map->places[map->targets[at]];

	if (target) {
		target->sources++;
		target->source = (int16_t)at;
	}
}

/* Instructions can be read only forward, from a start that proves right by landing on the IP. */
static void chart(struct map *map)
{
	int start = map->code->start;

	map->places[IP].previous = NOWHERE;
	while (start < IP && walk(map, start, IP, NOWHERE) != IP)
		start += map->set->alignment;
	for (int at = map->places[IP].previous; at != NOWHERE; at = map->places[at].previous)
		add_source(map, at);
	walk(map, IP, map->code->end, map->places[IP].previous);
	for (int at = IP; at < map->code->end; at++)
		if (map->places[at].is_seen)
			add_source(map, at);
}

/* Whether a loop holds both @at and what is before it, but not the branch that leads into it. */
static bool is_side_entrance(const struct map *map, int at)
{
	const struct code_place *place = &map->places[at];

	for (int branch = at; branch < map->code->end; branch++)
		if (map->places[branch].is_seen && map->targets[branch] > place->source &&
		    map->targets[branch] <= place->previous)
			return true;
	return false;
}

/* The instruction that ran before the one at @at, if that is certain or as good as. */
static int predecessor(const struct map *map, int at)
{
	const struct code_place *place = &map->places[at];
	bool falls_in = place->previous != NOWHERE && map->places[place->previous].falls_through;

	if (!place->sources)
		return falls_in ? place->previous : NOWHERE;
	if (place->sources > 1 || map->places[place->source].flow == FLOW_AWAY)
		return NOWHERE;
	/* The head of a loop is nearly always reached from its end. */
	if (!falls_in || place->source > at)
		return place->source;
	return is_side_entrance(map, at) ? place->previous : NOWHERE;
}

static void find_run(struct stall_survey *survey, const struct map *map)
{
	uint8_t backward[LONGEST_RUN];
	int count = 0;

	for (int at = predecessor(map, IP); at != NOWHERE && count < LONGEST_RUN;
	     at = predecessor(map, at))
		backward[count++] = (uint8_t)at;
	survey->run_length = (uint8_t)count;
	for (int i = 0; i < count; i++)
		survey->run[i] = backward[count - 1 - i];
	survey->run[count] = IP;
}

static bool uses_memory(const struct instruction *instruction)
{
	return instruction->operand_count || instruction->uses_other_memory ||
	       instruction->has_hidden_address;
}

static bool loads_own_base(const struct instruction *instruction, int base)
{
	return instruction->operand_count == 1 && instruction->operands[0].address.left == base &&
	       instruction->loaded >> base & 1;
}

/* Whether the pointer that the load at @load fetched comes back to it as its next address. */
static bool is_chase(const struct map *map, int load, const struct instruction *culprit)
{
	int base = culprit->operands[0].address.left;
	int64_t at = load + culprit->length;
	bool was_taken[WINDOW_SIZE] = { false };
	struct instruction next;

	if (base == NO_REGISTER || !loads_own_base(culprit, base))
		return false;
	for (int step = 0; step < LONGEST_CHASE_LOOP && at != load; step++) {
		bool takes;

		if (!code_decode(map->set, map->code, at, &next, false) || next.flow == FLOW_AWAY ||
		    (next.written >> base & 1 && !loads_own_base(&next, base)))
			return false;
		/* Once round each loop on the way. */
		takes = next.flow == FLOW_JUMP || (next.distance < 0 && !was_taken[at]);
		was_taken[at] = true;
		at += takes ? next.distance : next.length;
	}
	return at == load;
}

/* Whether some way leads from @at to @load within @steps, past no other access or change of
 * @registers. */
static bool returns_idly(const struct map *map, int64_t at, int load, uint32_t registers, int steps)
{
	struct instruction next;

	for (; at != load; at += next.flow == FLOW_JUMP ? next.distance : next.length) {
		if (!steps-- || !code_decode(map->set, map->code, at, &next, false) ||
		    next.flow == FLOW_AWAY || next.operand_count || next.has_hidden_address ||
		    next.written & registers)
			return false;
		if (next.flow == FLOW_BRANCH &&
		    returns_idly(map, at + next.distance, load, registers, steps))
			return true;
	}
	return true;
}

static uint32_t register_mask_of(int number)
{
	return number == NO_REGISTER ? 0 : 1U << number;
}

/* A loop that reads nothing but one address waits for another thread, and has that line in its
 * cache. */
static bool is_polling(const struct map *map, int load, const struct instruction *culprit)
{
	const struct expression *address = &culprit->operands[0].address;
	uint32_t registers = register_mask_of(address->left) | register_mask_of(address->right);

	return culprit->operand_count == 1 && !culprit->operands[0].is_store &&
	       !culprit->is_locked && !culprit->is_repeated && culprit->flow == FLOW_ON &&
	       !culprit->has_hidden_address && !(culprit->written & registers) &&
	       returns_idly(map, load + culprit->length, load, registers, LONGEST_POLLING_LOOP);
}

static void accuse(struct stall_survey *survey, const struct map *map, int index,
		   const struct instruction *culprit)
{
	survey->culprit = (uint8_t)index;
	if (culprit->has_hidden_address)
		survey->kind = STALL_HIDDEN;
	else if (!culprit->operand_count || is_polling(map, survey->run[index], culprit))
		survey->kind = STALL_NO_DATA;
	else
		survey->kind = STALL_ADDRESS;
	survey->is_chase = culprit->operand_count && is_chase(map, survey->run[index], culprit);
}

/* Where it is not known what ran last. STALL_ADDRESS means that it cannot have been a stall. */
static enum stall_kind kind_at_join(const struct map *map)
{
	const struct code_place *place = &map->places[IP];
	struct instruction before;

	if (place->previous == NOWHERE ||
	    !code_decode(map->set, map->code, place->previous, &before, false))
		return place->sources ? STALL_ADDRESS : STALL_NO_DATA;
	if (is_polling(map, place->previous, &before))
		return STALL_NO_DATA;
	if (map->places[place->previous].falls_through)
		return before.operand_count || before.has_hidden_address ? STALL_HIDDEN
									 : STALL_ADDRESS;
	/* After a call it was a return. Else it may have been a jump or a call through memory. */
	return place->sources || before.is_call ? STALL_ADDRESS : STALL_NO_DATA;
}

struct stall_survey stall_survey(const struct instruction_set *set, const struct code_window *code)
{
	struct map map = { set, code };
	struct stall_survey survey = { STALL_HIDDEN };
	struct instruction at_ip, before;
	int skid;

	if (!code_decode(set, code, IP, &at_ip, false))
		return survey;
	chart(&map);
	if (!at_ip.is_repeated && !at_ip.has_hidden_address) {
		find_run(&survey, &map);
		survey.kind = survey.run_length ? STALL_ADDRESS : kind_at_join(&map);
		if (survey.kind != STALL_ADDRESS)
			return survey;
		survey.kind = STALL_HIDDEN;
	}
	survey.run[survey.run_length] = IP;
	skid = uses_memory(&at_ip) ? 0 : MAX_SKID;
	for (int i = survey.run_length - 1; i >= 0 && skid >= 0; i--) {
		if (!code_decode(set, code, survey.run[i], &before, false))
			return survey;
		if (uses_memory(&before)) {
			accuse(&survey, &map, i, &before);
			return survey;
		}
		/* A compare and its branch retire as one. */
		skid -= before.flow != FLOW_BRANCH;
	}
	accuse(&survey, &map, survey.run_length, &at_ip);
	return survey;
}
