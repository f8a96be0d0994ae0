# shellcheck shell=bash
# What the tests of the command line, of the screen and the benchmarks share.
# shellcheck source=../../lib/harness.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../lib/harness.sh"

export LC_ALL=C.UTF-8
unset LINES COLUMNS NO_COLOR

# start_load COMMAND...: a program of test/load. Its output is in the file load.$STARTED.
start_load() {
	# shellcheck disable=SC2016
	start sh -c 'exec "$@" >"load.$$"' - "$@"
	wait_for grep -q ready "load.$STARTED"
}

# start_counting COMMAND...: numatop, up to the moment from which it counts.
start_counting() {
	rm -f log
	start "$@" -f log -l 1
	wait_for test -s log
}

# Time that the hypervisor took. perf's clock runs on through it, and a task's CPU clock does not.
stolen_ticks() {
	awk '$1 == "cpu" { print $9 }' /proc/stat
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

# expect_refusal REGEX COMMAND...: exit status 1, and one line on stderr that names the cause.
expect_refusal() {
	expect_status 1 timeout 60 "${@:2}" 2>refusal || fail "$(cat refusal)"
	expect_equal "$(wc -l <refusal)" 1
	expect_text refusal "^numatop: .*$1"
}

# has_matches COUNT REGEX FILE: at least so many lines match.
has_matches() {
	(($(grep -acE -- "$2" "$3") >= $1))
}

# Sets AS_USER to the words that run a command without privileges, on copies that it can reach.
prepare_ordinary_user() {
	AS_USER=(env)
	((EUID == 0)) || return 0
	mkdir -m 755 bin
	install -m 755 "$(command -v numatop)" "$(command -v spinner)" "$(command -v ticker)" bin
	PATH=$PWD/bin:$PATH
	AS_USER=(setpriv --reuid 65534 --regid 65534 --clear-groups)
	"${AS_USER[@]}" bin/numatop --version >/dev/null || skip "cannot run as another user"
}

# need_feature NAME [PREFIX...]: skips unless doctor, run after PREFIX, finds it available.
need_feature() {
	local reason

	# shellcheck disable=SC2016
	reason=$("${@:2}" numatop doctor --format json |
		jq -r --arg name "$1" '.features[] | select(.name == $name) | .reason // empty')
	[ -z "$reason" ] || skip "$reason"
}

# Starts a ticker under each of the names that have broken other tools. Sets PIDS, with commas.
start_hostile_names() {
	local name

	PIDS=
	for name in '%s%n%d' $'a\nb' $'\e[2J\e]0;x\a' '=1+1' '数据库进程' $'\xff\xfebad' '' \
		'a,"b") c'; do
		start_load ticker "$name"
		PIDS+=${PIDS:+,}$STARTED
	done
}
