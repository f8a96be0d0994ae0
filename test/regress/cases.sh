#!/bin/bash
# Recordings from the lab's modelled PMUs, against golden output and their workloads' known truth.
# `make regress` runs them, and `make regress-refresh` rewrites the golden files.
#
# In each recording, `reader` makes 3,000,000 local and 1,000,000 remote loads on node 0, and the two
# threads of `labshare` falsely share the variable shared_counters. Without a PMU, `reader`
# measures its own share of time on remote data, into nopmu.share, and `other` uses only its stack.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"
# shellcheck source=../lib/screen.sh
. "$REPO/test/lib/screen.sh"

export TZ=UTC
VIEWS=$(all_views)

# golden NAME: standard input must be the golden file, and is left in the file NAME.
golden() {
	local expected=$REPO/test/regress/golden/$CASE/$1

	cat >"$1"
	[ -z "${REGRESS_REFRESH:-}" ] || install -D -m 644 "$1" "$expected"
	diff -u "$expected" "$1" || fail "$CASE/$1 differs; if that is meant, run make regress-refresh"
}

report() {
	numatop report -i "$RECORDINGS/${FILE:-$CASE.rec}" "$@"
}

expect_reader() {
	expect_json total.json "[.$1[] | select(.name == \"reader\" or .process == \"reader\")] | $2"
}

check_formats() {
	local view

	report --total --top 8 --view "$VIEWS" | golden total.txt
	report --total --top 8 --view "$VIEWS" --format json | golden total.json
	for view in $VIEWS; do report --total --top 8 --view "$view" --format csv 2>/dev/null; done |
		golden total.csv
	report --format folded 2>/dev/null --total | golden total.folded
	report --from 2 --to 4 | golden intervals.txt
}

check_dumps() {
	local keys

	for keys in '' i n 'n\r' '\r' '\r\r' '\r\r\r' l d 'l\r' c lc; do
		printf %b "$keys" | numatop replay "$RECORDINGS/$CASE.rec" --from 3 -n 1 --filter reader -d - |
			awk '/^<-- User hit/ { page = "" ; next } { page = page $0 "\n" } END { printf "%s", page }'
	done | golden dump.txt
}

# show KEYS TITLE
show() {
	# shellcheck disable=SC2086
	screen_keys $1
	screen_expect "$2"
	screen_shows "$2"
	cat screen
}

# check_screens COLUMNS
check_screens() {
	mkdir "$1"
	cd "$1" || return
	screen_open "$1" 20 "numatop replay '$RECORDINGS/$CASE.rec' --from 3 --to 4"
	screen_expect PAUSED
	{
		show '/ reader Enter' 'Esc clears it\)'
		show Enter 'the process'
		show l 'memory areas'
		show u Functions
		show y 'Load latency'
		show m 'node to node'
		show 'h Escape' 'Monitoring [2-9] proc'
		show s Contended
		show n 'Node Overview'
	} | golden "screens-$1.txt"
	cd .. || return
}

check_everything() {
	CASE=$1
	check_formats
	check_dumps
	check_screens 60
	check_screens 120
}

expect_counted_quarter() {
	expect_reader processes '.[0] | (.rma | within_pct(1000000; 1)) and (.lma | within_pct(3000000; 1)) and .method == "counted"'
	expect_text total.csv ',reader,[0-9.]+,[0-9.]+,1000000,3000000,'
	expect_text total.txt 'reader +1000\.0 +3000\.0 +0\.3 +25\.0 '
	expect_text dump.txt 'reader +[0-9.]+ +[0-9.]+ +0\.[34] '
	expect_text 60/screens-60.txt 'reader .* 2[0-9]\.[0-9] '
}

expect_sampled_quarter() {
	expect_reader matrix 'map(.mem_node) == [0, 1] and (.[1].share_pct | near(25; 4))'
	expect_reader areas 'map([.start, .latency_cycles]) == [["0x100000000", 200], ["0x200000000", 400]]'
	expect_reader functions 'map([.symbol, .remote_pct]) == [["load_local", 0], ["load_remote", 100]]'
	expect_json total.json 'any(.advice[]; .rule == "remote_memory" and .process == "reader")'
	expect_text total.folded '^reader;(.*;)?load_remote [0-9]+$'
	expect_text dump.txt '^ +100000000 +4M +0 +100\.0 '
	expect_text 120/screens-120.txt ' 100\.0 .* 400\.0 .* load_remote'
}

expect_false_sharing() {
	expect_json total.json '[.lines[] | [.kind, .variable, .offsets]] == [["false", "shared_counters", [0, 8]]]'
	expect_text 120/screens-120.txt 'false sharing +shared_counters'
	expect_json total.json 'any(.advice[]; .rule == "bouncing_lines" and
		(.evidence | contains("shared_counters") and contains("bump_")))'
}

check_counted_and_sampled() {
	check_everything "$1"
	expect_counted_quarter
	expect_sampled_quarter
}

test_zen3() {
	check_counted_and_sampled zen3
}

test_zen4() {
	check_counted_and_sampled zen4
	expect_false_sharing
}

test_zen5() {
	check_counted_and_sampled zen5
	expect_false_sharing
}

test_sapphire_rapids() {
	check_counted_and_sampled spr
	expect_false_sharing
}

test_nehalem() {
	check_everything nehalem
	expect_reader processes '.[0] | (.remote_pct | near(25; 5)) and .attribution == "statistical"'
}

# Recorded on arm64.
test_kunpeng() {
	check_everything kunpeng
	expect_reader processes '.[0] | (.rma | within_pct(1000000; 1)) and .lma == null and
		.method == "sampled" and (.remote_pct | near(25; 4))'
	expect_sampled_quarter
}

# Recorded on ppc64le, with a hundred times the loads. It samples no stores, so sharing has no kind.
test_power10() {
	check_everything power10
	expect_reader processes '.[0] | .rma == 100000000 and .lma == 300000000 and .method == "counted"'
	expect_reader matrix 'map([.mem_node, .latency_cycles]) == [[0, 200], [1, 400]] and (.[1].share_pct | near(25; 4))'
	expect_json total.json '[.lines[] | [.kind, .variable, .offsets[1] - .offsets[0]]] == [["unknown", "shared_counters", 8]]'
	expect_text dump.txt 'reader +[0-9.]+ +[0-9.]+ +0\.[34] '
	expect_text 120/screens-120.txt 'IBM POWER10'
}

test_no_pmu() {
	check_everything nopmu
	expect_reader processes ".[0] | .rma == null and .method == \"estimated\" and
		(.remote_pct | near($(sed -n 's/^second //p' "$RECORDINGS/nopmu.share"); 5))"
	expect_text total.txt 'other .* low coverage'
	expect_reader placement 'map(.node) == [0, 1] and all(.resident_bytes >= 1048576)'
}

# `reader` makes 90% of its loads from a node without CPUs and of unknown speed, and `near` none.
test_cpuless_node() {
	CASE=tier
	report --total --view advice --format json | golden advice.json
	expect_json advice.json '[.advice[] | [.rule, .process, .command]] == [["cpuless_node", "reader", null]]'
}

# It has no build ids, so that no file of this machine lends it names.
test_perf_data() {
	CASE=perf-data
	FILE=spr.perf.data
	report --total --top 8 --view "$VIEWS" | golden total.txt
	report --total --top 8 --view "$VIEWS" --format json | golden total.json
	numatop replay "$RECORDINGS/$FILE" -d - | golden dump.txt
	expect_reader matrix 'map([.mem_node, .latency_cycles]) == [[0, 200], [1, 400]] and (.[1].share_pct | near(25; 4))'
}

# These files are never made again. The counts of their intervals are those of the release that wrote them.
test_recordings_of_released_formats_open_whole() {
	local case

	for case in kunpeng:6 nehalem:8 nopmu:8 spr:7 tier:5 zen3:7 zen4-worse:6 zen4:7 zen5:7; do
		numatop report -i "$REPO/test/regress/released/format-1/${case%:*}.rec" --format json \
			--view "$VIEWS" >intervals 2>warnings
		expect_no_text warnings .
		expect_json intervals "length == ${case#*:} and any(.[].functions[]; .symbol)" --slurp
		[[ $case != @(spr|zen?):* ]] ||
			expect_json intervals '[.[].processes[] | select(.name == "reader").rma] | add == 1000000' --slurp
	done
}

# The first release printed these headings, and had these options. JSON has the keys of CSV.
test_released_columns_and_options_are_kept() {
	local released=$REPO/test/regress/released file view format heading now

	while read -r file view format heading; do
		numatop report -i "$released/format-1/$file.rec" --total --view "$view" --format "$format" >out 2>/dev/null
		[ "$format" = csv ] || sed -i '1,/^$/d' out
		now=$(head -n 1 out | xargs -d '\n' | tr -s ' ')
		[[ ${now# } = "$heading"?([, ]*) ]] || fail "$view as $format began with '$heading', and now is '$now'"
	done <"$released/headings.txt"
	numatop --help | grep -oE '^  -[a-z-]+' | tr -d ' ' >options
	! grep -vxFf options "$released/options.txt" || fail "those options are gone"
}

test_diff() {
	local format files=("$RECORDINGS/zen4.rec" "$RECORDINGS/zen4-worse.rec")

	CASE='diff'
	for format in text json csv; do numatop diff "${files[@]}" --format $format | golden "diff.$format"; done
	# From 25% to 75%, of loads that take 400 cycles and not 200.
	expect_json diff.json '.processes[] | select(.name == "reader") |
		.remote_pct_change == 50 and (.latency_cycles_change | near(100; 12))'
	expect_json diff.json '.interval_s as $seconds | .processes[] | select(.name == "reader") |
		.rma_per_s_after * $seconds | within_pct(3000000; 0.1)'
	expect_text diff.text '^reader +25\.0 +75\.0 +\+50\.0 '
}

# Its program was in a guest. It makes 60%, 28% and 12% of its loads from three objects of 4 MiB.
test_objects() {
	FILE=zen4-objects.rec report --total --view objects,advice --format json >out
	expect_json out '[.objects[:3][] | [.name, .size_bytes, .first_toucher, .first_touch_nodes, (.access_pct / 4 | round)]] ==
		[["make_first", 4194304, "fill_near", [0], 15], ["make_second", 4194304, "fill_near", [0], 7],
		 ["make_third", 4194304, "fill_far", [1], 3]]'
	expect_json out '[.advice[] | .rule, (.evidence | scan("make_[a-z]+"))] == ["misplaced_objects", "make_third"]'
	screen_open 120 20 "numatop replay '$RECORDINGS/zen4-objects.rec' --from 1"
	screen_expect PAUSED
	screen_press / labobjects Enter 'Esc clears it\)'
	screen_press Enter 'the process'
	screen_press f '4.0M .* make_third .* fill_far'
}

run_tests "$@"
