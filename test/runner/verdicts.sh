#!/bin/bash
# test/run.sh counts a program that hangs or dies as a failure, and goes on to the others.
# shellcheck disable=SC2016
# shellcheck source=../lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# write_program NAME BODY: a test program with the one test NAME.
write_program() {
	printf '#!/bin/bash\n. %q\ntest_%s() { %s; }\nrun_tests\n' "$REPO/test/lib/harness.sh" "$1" "$2" >"$1"
	chmod +x "$1"
}

test_a_hang_is_a_failure() {
	write_program hangs 'mkfifo unread; echo >unread'
	TEST_LIMIT_S=1 TMPDIR=$PWD expect_status 1 "$REPO/test/run.sh" ./hangs -- echo 'ok    after' >out
	expect_text out '^FAIL  ./hangs$'
	expect_text out '^1 passed, 1 failed, 0 skipped$'
}

test_a_silent_death_is_a_failure() {
	write_program passes true
	expect_status 1 "$REPO/test/run.sh" false ./passes >out
	expect_text out '^1 passed, 1 failed, 0 skipped$'
}

test_a_lone_program_has_no_neighbour() {
	write_program first "sleep 0.2; touch $PWD/first_ended"
	write_program lone "test -e $PWD/first_ended; sleep 0.2; touch $PWD/lone_ended"
	write_program last "test -e $PWD/lone_ended"
	"$REPO/test/run.sh" ./first --alone ./lone ./last >out
	expect_text out '^3 passed, 0 failed, 0 skipped$'
}

run_tests "$@"
