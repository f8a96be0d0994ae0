/* How the windows about tasks, groups, findings and nodes are filled. */
#ifndef NUMATOP_VIEW_TASK_WINDOWS_H
#define NUMATOP_VIEW_TASK_WINDOWS_H
#include "view/window.h"

page_filler fill_processes, fill_process, fill_threads, fill_thread, fill_groups, fill_group,
	fill_placement, fill_advice, fill_balancing, fill_devices, fill_nodes, fill_node;
#endif
