/*
 * Runs the line programs of .debug_line, DWARF 2 to 5. libdw does too, but it sorts a unit's rows
 * by address, after which a row at the end of one sequence looks like the start of another.
 */
#ifndef NUMATOP_SYMBOLS_LINE_PROGRAM_H
#define NUMATOP_SYMBOLS_LINE_PROGRAM_H
#include <stddef.h>
#include <stdint.h>

/* The code from one row to the next of the same sequence. Never empty. */
struct line_range {
	uint64_t start, end;
	uint64_t sequence_start;
	uint64_t file; /* an index in the unit's table */
	uint32_t line; /* 0 for code that has none */
};

/* A negative return stops the program and becomes its result. */
typedef int (*line_range_fn)(const struct line_range *range, void *context);

/* @unit is untrusted, and in our byte order. Damage ends the program, and is no error. */
int line_program_run(const void *unit, size_t size, line_range_fn visit, void *context);
#endif
