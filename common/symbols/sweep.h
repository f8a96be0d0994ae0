/* Removes the values of an idmap that a function picks. */
#ifndef NUMATOP_SYMBOLS_SWEEP_H
#define NUMATOP_SYMBOLS_SWEEP_H
#include "base/idmap.h"
#include <stdbool.h>

/* Returns true once it has freed @value. */
typedef bool (*sweep_fn)(void *value, void *context);

/* False if memory ran out, and then it does nothing. */
bool sweep(struct idmap *map, sweep_fn release, void *context);
#endif
