/* Whether threads or memory can safely be moved, and the actions that move them. */
#ifndef NUMATOP_ADVICE_MOVES_H
#define NUMATOP_ADVICE_MOVES_H
#include "context.h"

/* Why a move is not advised. */
enum obstacle {
	OBSTACLE_NONE,
	OBSTACLE_UNREAD,
	OBSTACLE_DEVICE,
	OBSTACLE_SPECIAL_MEMORY, /* faster than DRAM, or of unknown speed */
	/* For threads: */
	OBSTACLE_NO_CPU_TIME,
	OBSTACLE_PINNED,
	OBSTACLE_ISOLATED,
	OBSTACLE_NO_CPUS,
	OBSTACLE_BUSY,
	/* For memory: */
	OBSTACLE_UNKNOWN_SIZE,
	OBSTACLE_NOT_ALLOWED,
	OBSTACLE_SHARED,
	OBSTACLE_NOTHING_TO_MOVE,
	OBSTACLE_NO_ROOM,
	OBSTACLE_NO_POOL,
	OBSTACLES
};

struct move_size {
	uint64_t small_bytes, huge_bytes;
};

enum obstacle thread_obstacle(const struct rule_context *context, const struct frame_node *to);
/* @from is NULL for every node that pages may be taken from. */
enum obstacle memory_obstacle(const struct rule_context *context, const struct frame_node *from,
			      const struct frame_node *to);
/* The same, were its cpuset to allow the node. */
enum obstacle room_obstacle(const struct rule_context *context, const struct frame_node *from,
			    const struct frame_node *to);
/* For a new start under another memory policy. */
enum obstacle restart_obstacle(const struct rule_context *context);
/* At most so much would move. */
struct move_size move_size_of(const struct rule_context *context, const struct frame_node *from,
			      const struct frame_node *to);

/* These take moves without an obstacle. For what has exited, they add a restart on that node. */
void add_thread_move(struct finding *finding, const struct rule_context *context,
		     const struct frame_node *to);
void add_memory_move(struct finding *finding, const struct rule_context *context,
		     const struct frame_node *from, const struct frame_node *to);
/* Moves the memory, and first pins the threads there if they could leave and may be pinned. */
void add_gathering(struct finding *finding, const struct rule_context *context,
		   const struct frame_node *to);
/* Over the nodes that have CPUs and that it may use. */
void add_interleaved_restart(struct finding *finding, const struct rule_context *context);

/* Adds a sentence. @what is "threads" or "memory". */
void explain_obstacle(struct finding *finding, const char *what, const struct frame_node *to,
		      enum obstacle obstacle);
/* Says that the memory fits, and where in the node. */
void explain_room(struct finding *finding, const struct rule_context *context,
		  const struct frame_node *to);
/* Adds what the finding's actions would take to @claims. */
void claim_moves(struct claim *claims, const struct finding *finding,
		 const struct rule_context *context);
#endif
