/* Compares what was observed with the known traffic. docs/hardware.md explains the limits. */
#ifndef NUMATOP_CLI_SELF_TEST_JUDGE_H
#define NUMATOP_CLI_SELF_TEST_JUDGE_H
#include "output/self_test.h"
#include "self_test_watch.h"

void judge(struct outcome *outcome, enum check check, enum half half,
	   const struct observation *seen);
void outcome_set(struct outcome *outcome, enum verdict verdict, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
#endif
