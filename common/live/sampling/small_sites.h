/* Reads the table in which a process's tracker marks its small blocks. */
#ifndef NUMATOP_LIVE_SAMPLING_SMALL_SITES_H
#define NUMATOP_LIVE_SAMPLING_SMALL_SITES_H
#include "engine/objects.h"

/* @memory_fd is the process's /proc/PID/mem. Only the tracker's own pages are read through it. */
bool small_site_read(int memory_fd, uint64_t table, uint64_t address, struct small_site *site);
#endif
