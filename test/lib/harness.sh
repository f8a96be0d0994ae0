# shellcheck shell=bash
# A test script sources this, defines functions named test_*, and ends with `run_tests "$@"`.
# Each test runs in a subshell under `set -e`, in an empty directory of its own. numatop and the
# programs of test/load are on PATH. Arguments choose tests by name.

REPO=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
export REPO
readonly TIMED_OUT=75 SKIPPED=77

fail() {
	echo "$*" >&2
	exit 1
}

skip() {
	echo "$*"
	exit "$SKIPPED"
}

# expect_equal ACTUAL EXPECTED
expect_equal() {
	[ "$1" = "$2" ] || fail "expected '$2', got '$1'"
}

# expect_text FILE REGEX
expect_text() {
	grep -aqE -- "$2" "$1" || fail "no /$2/ in $1:"$'\n'"$(head -n 60 "$1")"
}

# expect_no_text FILE REGEX
expect_no_text() {
	[ -e "$1" ] || fail "no file $1"
	! grep -aE -- "$2" "$1" || fail "/$2/ is in $1"
}

# expect_json FILE FILTER [JQ_OPTION...]: the filter gives true, and nothing else, at least once.
# near(TRUTH; MARGIN) and within_pct(TRUTH; PERCENT) compare numbers, and are false for null.
# A script may define more in JSON_DEFINITIONS.
expect_json() {
	local file=$1 filter=$2 verdicts
	# shellcheck disable=SC2016
	local helpers='def near($truth; $margin): type == "number" and (. - $truth | fabs) <= $margin;
		def within_pct($truth; $pct): near($truth; $truth * $pct / 100);'

	shift 2
	verdicts=$(jq -c "$@" "$helpers ${JSON_DEFINITIONS:-} $filter" "$file")
	[[ ${verdicts//$'\n'/ } =~ ^true(\ true)*$ ]] || fail "not true: $filter"$'\n'"of: $(head -c 6000 "$file")"
}

# wait_for COMMAND...: until it succeeds. The limit only turns a hang into a failure.
wait_for() {
	local deadline=$((SECONDS + ${TEST_PATIENCE_S:-60}))

	until "$@" >/dev/null 2>&1; do
		((SECONDS < deadline)) || { echo "gave up waiting for: $*" >&2 && exit "$TIMED_OUT"; }
		sleep 0.05
	done
}

# has_matches COUNT REGEX FILE: at least so many lines match.
has_matches() {
	(($(grep -acE -- "$2" "$3") >= $1))
}

# holds_file PID PATTERN
holds_file() {
	[ -n "$(find "/proc/$1/fd" -lname "$2" 2>/dev/null)" ]
}

has_let_go_of() {
	! holds_file "$@"
}

is_gone() {
	! kill -0 "$1"
}

# expect_exit PID STATUS
expect_exit() {
	local status=0

	wait_for is_gone "$1"
	wait "$1" || status=$?
	expect_equal "$status" "$2"
}

# expect_status STATUS COMMAND...
expect_status() {
	local status=0

	"${@:2}" || status=$?
	[ "$status" = "$1" ] || fail "exit status $status, not $1, from: ${*:2}"
}

# start COMMAND...: in the background, with its PID in $STARTED. It is killed when the test ends.
start() {
	"$@" <&0 &
	STARTED=$!
	export STARTED
}

# at_end COMMAND: shell text to run when the test ends, however it does.
at_end() {
	CLEANUPS="$1; ${CLEANUPS:-}"
}

end_test() {
	local job

	set +e
	for job in $(jobs -rp); do
		kill -KILL "$job"
		wait "$job"
	done
	eval "${CLEANUPS:-}"
} 2>/dev/null

# Not called as a condition, which would turn `set -e` off inside it.
run_test() (
	set -eEu -o pipefail
	trap end_test EXIT
	trap 'echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR
	cd "$2"
	"$1"
)

# How long the test's machine has been kept from running so far. Only a lab guest can know.
starved_ms() {
	if [ -r "${TEST_STARVED_FILE:-}" ]; then echo $(($(<"$TEST_STARVED_FILE"))); else echo 0; fi
}

# try_test FUNCTION: leaves its output in $dir.log, and sets dir, status, seconds and was_starved.
try_test() {
	local began=$SECONDS before

	before=$(starved_ms)
	dir=$(mktemp -d)
	chmod 1777 "$dir"
	run_test "$1" "$dir" >"$dir.log" 2>&1 </dev/null
	status=$?
	seconds=$((SECONDS - began))
	was_starved=$(($(starved_ms) - before > seconds * 1000 / 2))
}

# A test gets a second try only if it gave up waiting while starved for most of the time.
run_tests() {
	local name dir status seconds was_starved failed=0 label=${TEST_LABEL:-$(basename "$0" .sh)}

	# shellcheck disable=SC2046
	[ $# -gt 0 ] || set -- $(compgen -A function test_)
	for name in "$@"; do
		name=${name#test_}
		try_test "test_$name"
		if ((status == TIMED_OUT && was_starved)); then
			echo "again $label: $name" && sed 's/^/      /' "$dir.log"
			rm -rf "$dir" "$dir.log"
			try_test "test_$name"
		fi
		((seconds < 5)) || name+=" ($seconds s)"
		case $status in
		0) echo "ok    $label: $name" && grep -a '^measured: ' "$dir.log" | sed 's/^/      /' ;;
		"$SKIPPED") echo "skip  $label: $name ($(tail -n 1 "$dir.log"))" ;;
		*) echo "FAIL  $label: $name" && sed 's/^/      /' "$dir.log" && failed=1 ;;
		esac
		rm -rf "$dir" "$dir.log"
	done
	return "$failed"
}
