/* The child that parses files: its limits, and what happens when it crashes or hangs. */
#include "support/stage.h"

#include "symbols/bounds.h"
#include "symbols/confined.h"
#include "symbols/demangle.h"
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Runs a job that should send one byte, and returns how receiving it went. */
static int run_confined(struct stage *stage, void (*run)(const void *context, int out),
			const void *context, uint64_t max_ms)
{
	struct confined_job job = { run, context, { -1, -1 }, 64 * MIB, max_ms };
	struct confined child;
	char byte;
	int rc;

	assert_int_equal(confined_start(&child, &stage->host, &job), 0);
	rc = confined_receive(&child, &byte, 1);
	confined_end(&child);
	assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
	return rc;
}

static void crash(const void *context, int out)
{
	(void)context, (void)out;
	__builtin_trap();
}

static void hang(const void *context, int out)
{
	(void)context, (void)out;
	pause();
}

static void try_the_limits(const void *context, int out)
{
	const int *inherited = context;

	if (mmap(NULL, 128 * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED &&
	    fcntl(*inherited, F_GETFD) < 0 && confined_lock_down() && open("/", O_RDONLY) < 0)
		confined_send(out, "y", 1);
}

static void the_child_is_confined(void **state)
{
	struct stage *stage = *state;

	assert_int_equal(run_confined(stage, crash, NULL, MAX_PARSE_MS), -ENODATA);
	assert_int_equal(run_confined(stage, hang, NULL, 20), -ETIMEDOUT);
	assert_int_equal(
		run_confined(stage, try_the_limits, &stage->fixture->root.fd, MAX_PARSE_MS), 0);
}

static void send_from_cleanup(void *context)
{
	confined_send(*(const int *)context, "y", 1);
}

/* Either byte would reach the parent: that of the cleanup, or that after the failure. */
static void run_out_of_memory(const void *context, int out)
{
	struct cleanup cleanup = { send_from_cleanup, &out };
	void *block = mmap(NULL, 128 * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	(void)context;
	cleanup_add(&cleanup);
	memory_check(block == MAP_FAILED ? NULL : block);
	confined_send(out, "y", 1);
}

static void a_child_that_runs_out_of_memory_ends_alone(void **state)
{
	assert_int_equal(run_confined(*state, run_out_of_memory, NULL, MAX_PARSE_MS), -ENODATA);
}

static void demangle_to_the_limit(const void *context, int out)
{
	char buffer[MAX_NAME_BYTES];

	if (strlen(demangle(context, buffer)) == MAX_NAME_BYTES - 1)
		confined_send(out, "y", 1);
}

/* f<P<P<...>>>, each level with two copies of the one inside: 2^34 leaves. */
static void write_doubling_name(char name[static MAX_NAME_BYTES], const char *prefix)
{
	FILE *text = fmemopen(name, MAX_NAME_BYTES, "w");

	fprintf(text, "_Z1fI%s1PI", prefix);
	for (int level = 0; level < 34; level++)
		fputs("S0_I", text);
	fputs("iiE", text);
	for (int level = 1; level <= 34; level++)
		fprintf(text, "S%c_E", level < 10 ? '0' + level : 'A' + level - 10);
	fputs("Evv", text);
	fclose(text);
}

static void an_endless_name_is_truncated_or_given_up(void **state)
{
	char name[MAX_NAME_BYTES];

	if (!symbols_have_demangling())
		skip();
	write_doubling_name(name, "");
	assert_int_equal(run_confined(*state, demangle_to_the_limit, name, MAX_PARSE_MS), 0);
	/* A pack expansion is searched before any of it is printed. */
	write_doubling_name(name, "Dp");
	assert_int_equal(run_confined(*state, demangle_to_the_limit, name, MAX_PARSE_MS), -ENODATA);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		stage_test(the_child_is_confined),
		stage_test(a_child_that_runs_out_of_memory_ends_alone),
		stage_test(an_endless_name_is_truncated_or_given_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
