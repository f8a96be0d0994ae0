/* The tables that arm64_arch is made of. */
#ifndef NUMATOP_ARM64_TABLES_H
#define NUMATOP_ARM64_TABLES_H
#include "platform/arch.h"

extern const struct platform arm_platforms[];
extern const struct uncore_family arm64_uncore[];
#endif
