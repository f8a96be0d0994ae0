/* How the windows about samples are filled. */
#ifndef NUMATOP_VIEW_SAMPLE_WINDOWS_H
#define NUMATOP_VIEW_SAMPLE_WINDOWS_H
#include "view/window.h"

page_filler fill_areas, fill_group_areas, fill_memory_nodes, fill_ranges, fill_chains,
	fill_area_chains, fill_functions, fill_variables, fill_objects, fill_levels, fill_latency,
	fill_matrix, fill_lines, fill_offsets;

extern const enum column_id latency_columns[];
#endif
