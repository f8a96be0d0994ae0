# shellcheck shell=bash
# A test script sources this, defines functions named test_*, and ends with `run_tests "$@"`.
# Each test runs in a subshell under `set -e`, in an empty directory of its own. numatop and the
# programs of test/load are on PATH. Arguments choose tests by name.

REPO=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
export REPO
readonly SKIPPED=77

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
expect_json() {
	local file=$1 filter=$2 verdicts
	# shellcheck disable=SC2016
	local helpers='def near($truth; $margin): type == "number" and (. - $truth | fabs) <= $margin;
		def within_pct($truth; $pct): near($truth; $truth * $pct / 100);'

	shift 2
	verdicts=$(jq -c "$@" "$helpers $filter" "$file" | sort -u)
	[ "$verdicts" = true ] || fail "not true: $filter"$'\n'"of: $(head -c 6000 "$file")"
}

# wait_for COMMAND...: until it succeeds. The limit only turns a hang into a failure.
wait_for() {
	local deadline=$((SECONDS + ${TEST_PATIENCE_S:-60}))

	until "$@" >/dev/null 2>&1; do
		((SECONDS < deadline)) || fail "gave up waiting for: $*"
		sleep 0.05
	done
}

# has_matches COUNT REGEX FILE: at least so many lines match.
has_matches() {
	(($(grep -acE -- "$2" "$3") >= $1))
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

run_tests() {
	local name dir status tries failed=0 label=${TEST_LABEL:-$(basename "$0" .sh)}

	# shellcheck disable=SC2046
	[ $# -gt 0 ] || set -- $(compgen -A function test_)
	for name in "$@"; do
		name=${name#test_}
		for ((tries = ${TEST_TRIES:-1}; tries--; )); do
			dir=$(mktemp -d)
			chmod 1777 "$dir"
			run_test "test_$name" "$dir" >"$dir.log" 2>&1 </dev/null
			status=$?
			((status && status != SKIPPED && tries)) || break
			echo "again $label: $name" && sed 's/^/      /' "$dir.log"
			rm -rf "$dir" "$dir.log"
		done
		case $status in
		0) echo "ok    $label: $name" && grep -a '^measured: ' "$dir.log" | sed 's/^/      /' ;;
		"$SKIPPED") echo "skip  $label: $name ($(tail -n 1 "$dir.log"))" ;;
		*) echo "FAIL  $label: $name" && sed 's/^/      /' "$dir.log" && failed=1 ;;
		esac
		rm -rf "$dir" "$dir.log"
	done
	return "$failed"
}
