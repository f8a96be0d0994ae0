/* Cuts a frame that is to be kept down to the processes that were asked for. */
#ifndef NUMATOP_CLI_NARROW_H
#define NUMATOP_CLI_NARROW_H
#include "model/model.h"
#include "model/scope.h"

/*
 * Frees @model and returns its frame, with the processes in @scope, those that they share
 * contended lines with, and those whose task_key_number() is in @known. NULL if memory ran out.
 */
struct frame *narrow_to_scope(struct model *model, const struct scope *scope,
			      const struct idmap *known);
#endif
