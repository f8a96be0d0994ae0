/* pingpong CPU: two processes on that CPU wake each other until killed, which is a switch storm. */
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	int there[2], back[2], in, out;
	char ball = 0;
	cpu_set_t cpus;

	if (argc != 2)
		return 2;
	CPU_ZERO(&cpus);
	CPU_SET(atoi(argv[1]), &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus) || pipe(there) || pipe(back))
		return 1;
	if (fork()) {
		in = back[0];
		out = there[1];
	} else {
		/* It ends at the end of its input, when the parent is killed. */
		close(there[1]);
		in = there[0];
		out = back[1];
		if (read(in, &ball, 1) != 1)
			return 0;
	}
	while (write(out, &ball, 1) == 1 && read(in, &ball, 1) == 1)
		;
	return 0;
}
