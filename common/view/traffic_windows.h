/* The windows about bandwidth and caches. */
#ifndef NUMATOP_VIEW_TRAFFIC_WINDOWS_H
#define NUMATOP_VIEW_TRAFFIC_WINDOWS_H
#include "view/window.h"

page_filler fill_bandwidth, fill_l3, fill_cache_use;
#endif
