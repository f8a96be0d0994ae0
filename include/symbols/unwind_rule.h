/* How to get from a frame to its caller's: one row of a file's call frame information. */
#ifndef NUMATOP_SYMBOLS_UNWIND_RULE_H
#define NUMATOP_SYMBOLS_UNWIND_RULE_H
#include <stdint.h>

enum unwind_base {
	UNWIND_UNKNOWN, /* a register that samples do not keep, or an expression past our means */
	UNWIND_NOTHING, /* there is no such value, as the outermost frame has no return address */
	UNWIND_CFA,	/* the canonical frame address, which is the caller's stack pointer */
	UNWIND_STACK_POINTER,
	UNWIND_FRAME_POINTER,
	UNWIND_LINK_REGISTER,
};

/* The base plus the offset, or the word that is stored there. */
struct unwind_value {
	int32_t offset;
	uint8_t base; /* enum unwind_base */
	uint8_t is_loaded;
};

/* It comes from a confined child, so any bytes must make a harmless one. */
struct unwind_rule {
	struct unwind_value cfa, frame_pointer, return_address;
	uint8_t is_signal; /* its caller was interrupted, and so has no return address */
};
#endif
