# shellcheck shell=bash disable=SC2016
# What the scenarios share. They run in a guest, so they may change its settings.

# shellcheck source=../../lib/numatop.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../lib/numatop.sh"

[ -n "${LAB_MODEL:-}" ] || fail "scenarios run only in a guest: use test/lab/run.sh"

# Two workloads on CPU 0. `near` makes 200,000 remote and 1,800,000 local loads, `far` the reverse.
export PAIR='labload -c 0 -b 2000 -r 10 -n near & labload -c 0 -b 2000 -r 90 -n far; wait'
export AS_NOBODY='setpriv --reuid 65534 --regid 65534 --clear-groups'

# The one process of that name; the row of the loads; the rows that have loads from memory, which
# those of the stores to the stack have not.
export JSON_DEFINITIONS='
def process($name): [.processes[] | select(.name == $name)] | select(length == 1)[0] // {};
def loads: first(.levels[] | select(.op == "load")) // {};
def misses: map(select(.remote_pct != null));'
RESULTS=/.lab/results # shared with the host
export TEST_STARVED_FILE=$RESULTS/starved_ms

# Starting a program is slow here, above all beside a CPU that spins. So these two start none.
mkfifo "/tmp/silent.$$"
exec {SILENT}<>"/tmp/silent.$$"

sleep() {
	read -rt "$1" -u "$SILENT" || true
}

# The host runs it, on copies of the files that it names, or else of the standard input.
jq() {
	local call=jq-$BASHPID-$EPOCHREALTIME argument arguments=() files=0 text='' status

	for argument; do
		if [ -f "$argument" ]; then
			IFS= read -rd '' text <"$argument" || true
			argument=$call.$((++files))
			printf %s "$text" >"$RESULTS/$argument"
		fi
		arguments+=("$argument")
	done
	((files)) || IFS= read -rd '' text || true
	if ((files)); then :; else printf %s "$text"; fi >"$RESULTS/$call.input"
	printf '%s\0' "${arguments[@]}" >"$RESULTS/$call.arguments"
	echo "$call" >>"$RESULTS/jq_queue"
	until [ -s "$RESULTS/$call.status" ]; do sleep 0.03; done
	IFS= read -rd '' text <"$RESULTS/$call.errors" || printf %s "$text" >&2
	IFS= read -rd '' text <"$RESULTS/$call.output" || printf %s "$text"
	read -r status <"$RESULTS/$call.status"
	return "$status"
}

is_arm() {
	[[ $LAB_MODEL == kunpeng || $LAB_MODEL == neoverse ]]
}

counts_lma() {
	! is_arm
}

# report_json NUMATOP_ARGUMENT...: into the file `report`. Short intervals, so that many end mid-run.
report_json() {
	numatop report --format json --interval 0.5 -o report "$@" >/dev/null
}

# For events that take turns. A stall of the emulator can cost one its turn in a brief last interval.
report_one_interval() {
	report_json --interval 60 "$@"
}

# expect_process NAME FILTER
expect_process() {
	expect_json report "[.processes[] | select(.name == \"$1\")] | length == 1 and (.[0] | $2)"
}

# expect_loads NAME REMOTE LOCAL TOLERANCE_PCT
expect_loads() {
	expect_process "$1" ".rma | within_pct($2; $4)"
	if counts_lma; then
		expect_process "$1" ".lma | within_pct($3; $4)"
	else
		expect_process "$1" '.lma == null and .method != "counted" and .rma_per_lma == null'
	fi
}

# show_measured NAME...: puts the figures in the test's log.
show_measured() {
	jq -r '"measured: " + ([.processes[] | select(.name | IN($ARGS.positional[])) |
		"\(.name) rma \(.rma) lma \(.lma) remote \(.remote_pct) \(.attribution)"] | join("; "))' \
		report --args "$@"
}

# set_kernel FILE VALUE: until the test ends.
set_kernel() {
	at_end "echo '$(cat "$1")' >'$1'"
	echo "$2" >"$1"
}

# set_module PARAMETER VALUE: of the stand-in PMUs, until the test ends.
set_module() {
	set_kernel "/sys/module/fakepmu/parameters/$1" "$2"
}

set_paranoid() {
	set_kernel /proc/sys/kernel/perf_event_paranoid "$1"
}

stop_numa_balancing() {
	set_kernel /proc/sys/kernel/numa_balancing 0
}

# start_named NAME COMMAND...: a labload, up to the moment at which it has that name.
start_named() {
	start "${@:2}" -n "$1"
	wait_for grep -qx "$1" "/proc/$STARTED/comm"
}

# watch_from_now NUMATOP_ARGUMENT...: starts a --total report, and returns once it is counting.
watch_from_now() {
	start_logging numatop report --format json --interval 0.5 --total -o report "$@"
	WATCHER=$STARTED
}

stop_watching() {
	kill -TERM "$WATCHER"
	wait "$WATCHER"
}
