/* Lists of CPUs and nodes, such as "0-3,8". One that is unknown, empty or bad has all. */
#ifndef NUMATOP_ADVICE_CPU_LISTS_H
#define NUMATOP_ADVICE_CPU_LISTS_H
#include "frame/frame.h"

bool list_has(const char *list, int id);
/* Of @list, those that are online on @node. */
size_t count_cpus_on(const struct frame_node *node, const char *list);
/* The same without the isolated ones. The caller frees the set. */
struct idset usable_cpus_on(const struct frame_node *node, const char *list);
size_t count_usable_cpus_on(const struct frame_node *node, const char *list);
#endif
