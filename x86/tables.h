/* The tables that x86_arch is made of. */
#ifndef NUMATOP_X86_TABLES_H
#define NUMATOP_X86_TABLES_H
#include "platform/arch.h"

#define VENDOR_AMD "AuthenticAMD"
#define VENDOR_HYGON "HygonGenuine"
#define VENDOR_INTEL "GenuineIntel"
#define LINE_BYTES 64

extern const struct platform amd_platforms[], intel_platforms[];
extern const struct uncore_family x86_uncore[];
#endif
