#!/bin/bash
# How well the software sampler finds a known split between two mappings, on this machine's CPU.
# Each cell is the second mapping's share of the two, or "-" where `areas` withholds it. Beside
# them is the share of its time that the workload itself measured.
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

# estimate PERCENT PATTERN_ARGUMENT...
estimate() {
	start_load pattern -w -r "$@" 2
	numatop report -s high -p "$STARTED" --total --interval 0.2 --view processes,areas --format json -f log -l 1 >result &
	wait_for test -s log
	kill -USR1 "$STARTED"
	wait
	jq --argjson timed "$(awk '/second/ { print $2 }' "load.$STARTED")" '.timed = $timed' result
	rm log
}

# row PATTERN_ARGUMENT...
row() {
	local percent

	for percent in ${PERCENTS:-0 25 50 75 100}; do estimate "$percent" "$@"; done | jq -rs --arg name "$*" '
		def share($start): [.areas[] | select(.start == $start) | .access_pct] | add // 0;
		def split: (share("0x100000000") + share("0x200000000")) as $both |
			if $both == 0 then "-" else 1000 * share("0x200000000") / $both | round / 10 end;
		def least(figure): map(figure) | min | floor;
		"measured: \($name): \(map(split) | join(", ")) (timed \(map(.timed) | join(", "))); at least \(least(.processes[0].samples)) samples, " +
		"coverage \(least(.processes[0].coverage_pct))%, " +
		"\(least([.areas[] | select(.start | IN("0x100000000", "0x200000000")) | .samples] | add // 0)) in the two" +
		(map(.processes[0].withheld // empty) | unique | map("; withheld: " + .) | join(""))'
}

test_streams() {
	local name

	for name in chase sum memcpy movsb vector mixed jit; do row -m 1024,1024 $name; done
}

test_random_with_equal_use_per_byte() {
	local name

	for name in read store atomic hash slot hidden-slot gather; do row -e -m 1024,1024 $name; done
}

# Random lookups in two equal databases, both mapped.
test_sqlite() {
	local percent

	sqlite3 first.db 'create table t(a); insert into t select randomblob(40) from generate_series(1, 2000000);'
	cp first.db second.db
	for percent in 0 25 50 75 100; do
		numatop report -s high --total --interval 0.5 --view processes,areas --format json -o result -- \
			sqlite3 first.db "attach 'second.db' as second; pragma mmap_size = 1000000000;
			select sum(case when value * 37 % 100 < $percent
				then (select length(a) from second.t where rowid = value * 1299709 % 2000000)
				else (select length(a) from main.t where rowid = value * 1299709 % 2000000) end)
			from generate_series(1, 2000000);" >/dev/null
		jq -r --arg truth $percent 'def share($file): [.areas[] | select(tojson | contains($file)) | .access_pct] | add // 0;
			(share("first.db") + share("second.db")) as $both |
			"measured: sqlite at \($truth): \(if $both == 0 then "-" else 1000 * share("second.db") / $both | round / 10 end), " +
			(.processes[0] | "\(.samples) samples; \(.withheld // "margin \(.margin_pct)")")' result
	done
}

# coverage COMMAND...
coverage() {
	numatop report -s high --format json -- "$@" 2>/dev/null | jq -r --arg name "$1" '.processes[0] |
		"measured: \($name): coverage \(.coverage_pct | round)% of \(.samples) samples; \(.withheld // "margin \(.margin_pct)")"'
}

test_unmodified_programs() {
	seq 3000000 | shuf >numbers
	coverage sort -o sorted numbers
	coverage sqlite3 :memory: 'create table t(a, b);
		insert into t select abs(random()) % 1000000, value from generate_series(1, 1000000);
		create index i on t(a); select count(*) from t x join t y on x.b = y.a;'
}

run_tests "$@"
