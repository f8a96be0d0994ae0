#!/bin/bash
# Advice without a PMU, on Debian's Redis and PostgreSQL.
# shellcheck disable=SC2016
source "$(dirname "$0")/../lib/scenario.sh"

# watch INTERVALS NUMATOP_ARGUMENT...: into the file `report`.
watch() {
	numatop report --format json -o report --interval "${INTERVAL:-3}" -n "$@"
}

# expect_finding_throughout FILTER: in every interval after the first.
expect_finding_throughout() {
	echo "measured: $(jq -sc '[.[] | [.advice[] | .rule, .basis, .command != null]]' report)"
	expect_json report ".[1:] | length > 0 and all(.advice | length == 1 and (.[0] | $1))" --slurp
}

run_last_command() {
	local command

	command=$(jq -rs '[.[].advice[].command // empty] | last // empty' report)
	[ -n "$command" ] || fail "no command in: $(jq -sc '[.[].advice]' report)"
	echo "measured: $command"
	bash -c "$command" >/dev/null
}

# expect_local NUMATOP_ARGUMENT...: by the located samples, which the estimate may have too few of.
expect_local() {
	local remote='[.node_matrix[] | select(.mem_node != null)] |
		100 * (map(select(.cpu_node != .mem_node).samples) | add // 0) / (map(.samples) | add)'

	watch 4 --total --view node_matrix,advice "$@"
	echo "measured: $(jq "$remote" report)% of $(jq '[.node_matrix[].samples] | add' report) samples are remote afterwards"
	expect_json report "($remote < 10) and .advice == []"
}

expect_no_finding() {
	INTERVAL=2 watch 20 --view advice "$@"
	expect_json report 'length == 20 and all(.advice == [])' --slurp
}

# start_redis NUMACTL_OPTION...
start_redis() {
	stop_numa_balancing
	taskset -pc 0,1 $BASHPID >/dev/null
	start numactl --all "$@" redis-server --port 0 --unixsocket "$PWD/socket" --save '' \
		--enable-debug-command yes >/dev/null
	REDIS=$STARTED
	wait_for redis-cli -s socket ping
	redis-cli -s socket debug populate 100000 key 400 >/dev/null
	start redis-benchmark -s socket -n 100000000 -P 32 -c 2 -r 100000 -q \
		eval "for i=1,20 do redis.call('strlen','key:'..math.random(99999)) end" 0 >/dev/null
}

test_misplaced_redis() {
	start_redis -N0 -m1
	watch 6 --view advice -p "$REDIS"
	expect_finding_throughout '.rule == "forced_placement"'
	run_last_command
	expect_local -p "$REDIS"
}

test_well_placed_redis() {
	start_redis -N1 -m1
	expect_no_finding -p "$REDIS"
}

has_clients() {
	(($(pgrep -cf '^postgres: nobody postgres .local. SELECT') >= 2))
}

start_pgbench() {
	# shellcheck disable=SC2086
	start $AS_NOBODY pgbench -h "$PWD" -n -f query -c 3 -T 900 postgres >/dev/null 2>&1
	BENCH=$STARTED
	wait_for has_clients
}

# start_postgres NUMACTL_OPTION...
# shellcheck disable=SC2086
start_postgres() {
	PATH=$(echo /usr/lib/postgresql/*/bin):$PATH
	stop_numa_balancing
	taskset -pc 0,1 $BASHPID >/dev/null
	$AS_NOBODY initdb -D data --no-sync -A trust >/dev/null
	start numactl --all "$@" $AS_NOBODY postgres -D data -k "$PWD" -c listen_addresses= -c fsync=off \
		-c shared_buffers=96MB -c jit=off -c max_parallel_workers_per_gather=0 2>/dev/null
	POSTMASTER=$STARTED
	wait_for $AS_NOBODY pg_isready -h "$PWD"
	$AS_NOBODY pgbench -h "$PWD" -i -s 3 -I dtGp -q --unlogged-tables postgres 2>/dev/null
	printf '%s\n' '\set first random(1, 290000)' \
		'SELECT sum(abalance) FROM pgbench_accounts WHERE aid BETWEEN :first AND :first + 5000;' >query
	start_pgbench
}

test_misplaced_postgres() {
	start_postgres -N0 -m1
	watch 6 --view advice -p "$POSTMASTER" --descendants
	expect_finding_throughout "(.pids | length >= 4 and index($POSTMASTER) != null) and .group != null"
	run_last_command
	kill "$BENCH"
	start_pgbench
	expect_local -p "$POSTMASTER" --descendants
	watch 2 --total --view group_areas --group-by name -p "$POSTMASTER" --descendants
	expect_json report '[.group_areas[] | select(.size_bytes > 96 * 1048576)] | length == 1'
}

test_well_placed_postgres() {
	start_postgres -N1 -m1
	expect_no_finding -p "$POSTMASTER" --descendants
}

run_tests "$@"
