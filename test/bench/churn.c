/* bench-churn RECORDING OUTPUT: repeats its first interval for 22 minutes, with ever new tasks. */
#include "base/clock.h"
#include "support/repeat.h"
#include <err.h>

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "give a recording and an output");
	repeat_interval(argv[1], argv[2],
			(struct repetition){ 5 * NS_PER_S, 22 * NS_PER_S * 60, true });
	return 0;
}
