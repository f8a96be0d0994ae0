/* The sentences and commands that the rules of advice share. */
#ifndef NUMATOP_ADVICE_ADVICE_TEXT_H
#define NUMATOP_ADVICE_ADVICE_TEXT_H
#include "context.h"

/* These add to the evidence. */
void say(struct finding *finding, const char *format, ...) __attribute__((format(printf, 2, 3)));
void say_where(struct finding *finding, const struct context *context, struct node_share memory);

/* These add a step to the command. For a process that has exited, they start it anew instead. */
void then(struct finding *finding, const char *format, ...) __attribute__((format(printf, 2, 3)));
void then_move_threads(struct finding *finding, const struct context *context,
		       const struct frame_node *to);
void then_move_memory(struct finding *finding, const struct context *context,
		      const struct frame_node *to);
void then_restart(struct finding *finding, const struct context *context,
		  const char *numactl_options);
/* Leaves the finding without a command, and says why: a part of one could do harm. */
void withhold_long_command(struct finding *finding);

static inline double gib_of(double bytes)
{
	return bytes / (1 << 30);
}
#endif
