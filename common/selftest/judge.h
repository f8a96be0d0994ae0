/* Compares what was observed with the known traffic. docs/hardware.md explains the limits. */
#ifndef NUMATOP_SELFTEST_JUDGE_H
#define NUMATOP_SELFTEST_JUDGE_H
#include "selftest/results.h"
#include "trial.h"

void judge(struct outcome *outcome, enum check check, enum half half,
	   const struct observation *seen);
void outcome_set(struct outcome *outcome, enum verdict verdict, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
#endif
