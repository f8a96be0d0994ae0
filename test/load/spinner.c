/*
 * spinner [-m MIB] [-c CHILDREN] [-t THREADS] [-w] [-x] [-e PROGRAM] SECONDS
 *
 * Burns SECONDS by the kernel's CPU clock: itself, or else in each of so many children and threads,
 * one after another. Then it prints "used" and the seconds that the kernel has accounted to it and
 * its children. -m first makes so much memory resident.
 *
 * With -w it prints "ready", waits for SIGUSR1, counts only from there, and stays until killed.
 * With -x its main thread exits first, and another does all that.
 * With -e the thread that did the work waits for another SIGUSR1, and then runs `PROGRAM 600`.
 */
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

struct job {
	long children, threads;
	double seconds;
	bool waits, loses_main_thread;
	const char *successor;
	pthread_t main_thread;
};

static void require(bool holds, const char *what)
{
	if (!holds) {
		perror(what);
		exit(2);
	}
}

static double seconds_on(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double seconds_used(void)
{
	struct rusage children;

	getrusage(RUSAGE_CHILDREN, &children);
	return seconds_on(CLOCK_PROCESS_CPUTIME_ID) +
	       (double)(children.ru_utime.tv_sec + children.ru_stime.tv_sec) +
	       (double)(children.ru_utime.tv_usec + children.ru_stime.tv_usec) / 1e6;
}

static void *burn(void *seconds)
{
	double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + *(double *)seconds;

	while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < end)
		for (volatile int i = 0; i < 10000; i++)
			;
	return NULL;
}

static void burn_in_child(double seconds)
{
	pid_t child = fork();

	require(child >= 0, "fork");
	if (!child) {
		burn(&seconds);
		_exit(0);
	}
	waitpid(child, NULL, 0);
}

static void burn_in_thread(double seconds)
{
	pthread_t thread;

	require(!pthread_create(&thread, NULL, burn, &seconds), "pthread_create");
	pthread_join(thread, NULL);
}

static void make_resident(size_t bytes)
{
	require(mmap(NULL, bytes, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) != MAP_FAILED,
		"mmap");
}

/* Returns the seconds used until then. */
static double wait_for_start(void)
{
	sigset_t start;

	sigemptyset(&start);
	sigaddset(&start, SIGUSR1);
	sigprocmask(SIG_BLOCK, &start, NULL);
	puts("ready");
	while (sigwaitinfo(&start, NULL) < 0)
		;
	return seconds_used();
}

static void *run(void *argument)
{
	struct job *job = argument;
	double before;

	if (job->loses_main_thread)
		pthread_join(job->main_thread, NULL);
	before = job->waits ? wait_for_start() : 0;
	if (!job->children && !job->threads)
		burn(&job->seconds);
	for (long i = 0; i < job->children; i++)
		burn_in_child(job->seconds);
	for (long i = 0; i < job->threads; i++)
		burn_in_thread(job->seconds);
	printf("used %.6f\n", seconds_used() - before);
	if (job->successor) {
		wait_for_start();
		require(!execlp(job->successor, job->successor, "600", NULL), "exec");
	}
	if (job->waits)
		pause();
	return NULL;
}

int main(int argc, char **argv)
{
	static struct job job;
	pthread_t heir;

	setlinebuf(stdout);
	for (int option; (option = getopt(argc, argv, "m:c:t:e:wx")) != -1;) {
		if (option == 'm')
			make_resident(strtoul(optarg, NULL, 10) << 20);
		else if (option == 'c' || option == 't')
			*(option == 'c' ? &job.children : &job.threads) = strtol(optarg, NULL, 10);
		else if (option == 'e')
			job.successor = optarg;
		else if (option == 'w' || option == 'x')
			*(option == 'w' ? &job.waits : &job.loses_main_thread) = true;
		else
			return 2;
	}
	job.seconds = optind < argc ? strtod(argv[optind], NULL) : 0;
	if (job.loses_main_thread) {
		job.main_thread = pthread_self();
		require(!pthread_create(&heir, NULL, run, &job), "pthread_create");
		pthread_exit(NULL);
	}
	run(&job);
	return 0;
}
