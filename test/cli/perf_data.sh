#!/bin/bash
# report -i on perf.data files from real machines, against what perf makes of them.
# shellcheck disable=SC2016,SC2094
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

SHARING=$DATA/perf/mem-pebs-cometlake-1node-c2c-sharing.perf.data
TWO_NODES=$DATA/perf/mem-pebs-skylake-2node-weight-struct.perf.data

# total FILE NUMATOP_ARGUMENT...: into the files `report` and `errors`.
total() {
	numatop report --total --format json -i "$@" >report 2>errors || fail "$(cat errors)"
}

# Per PID and operation: the samples, those at each level, and their weight.
expected_levels() {
	awk -F '\t' '$1 ~ /^[0-9]+$/ {
		key = $1 " " tolower($3); keys[key]
		for (i = 4; i <= 13; i++) sum[key, i] += $i
	}
	END {
		for (key in keys) {
			printf "%s", key
			for (i = 4; i <= 13; i++) printf " %d", sum[key, i]
			print ""
		}
	}' "$1" | sort
}

test_levels_are_perfs() {
	local file

	need_data
	for file in "$DATA"/perf/mem-*.perf.data; do
		total "$file" --view levels
		jq -r '.levels[] | [.pid, .op, .samples, .l1, .lfb, .l2, .l3, .local_dram, .remote_dram,
			.remote_cache, .unknown + .io, .weight_sum] | join(" ")' report | sort >ours
		[ -s ours ] || fail "no levels in $file"
		expected_levels "${file%.perf.data}.expected.tsv" | diff - ours
	done
}

test_false_sharing_is_found_where_perf_c2c_finds_it() {
	need_data
	total "$SHARING" --view lines
	expect_json report '[.lines[:2][] | [.address, .hitm, .loads, .stores, .kind, (.tids | length)]] | sort ==
		[["0x56272cf7d0c0", 4, 3059, 6129, "false", 4], ["0x56272cf7d100", 4, 3577, 6509, "false", 4]]'
	expect_json report '[.lines[2:][] | [.hitm, .kind]] == [[1, "unknown"], [1, "unknown"]]'
	total "${SHARING/-sharing/-nosharing}" --view lines
	expect_json report 'all(.lines[]; .kind != "false")'
}

test_every_file_gives_all_its_samples() {
	local name samples

	need_data
	while IFS=$'\t' read -r name _ _ _ samples _; do
		total "$DATA/$name"
		expect_json report '.samples == $n and ([.processes[].samples] | add) == $n' --argjson n "$samples"
		expect_json report '.notes | any(test("perf mem record")) == ($name | test("/fmt-"))' --arg name "$name"
		expect_no_text errors 'cut short|damaged|left out'
		numatop report --interval 0.1 --format json -i "$DATA/$name" >report
		expect_json report "map(.samples) | add == $samples" --slurp
	done < <(grep '^perf/' "$DATA/manifest.tsv")
	[ -s report ] || fail "no file in the manifest"
}

test_samples_are_split_by_pid_as_perf_splits_them() {
	local file compared=0

	need_data
	command -v perf >/dev/null || skip "no perf"
	for file in "$DATA"/perf/*.perf.data; do
		HOME=$PWD perf script --force -i "$file" -F pid --no-itrace >pids 2>/dev/null || continue
		total "$file"
		jq -r '.processes | group_by(.pid)[] | "\(.[0].pid) \(map(.samples) | add)"' report | sort >ours
		awk '{ samples[$1]++ } END { for (pid in samples) print pid, samples[pid] }' pids | sort | diff - ours
		compared=$((compared + 1))
	done
	echo "measured: perf could read $compared files"
	((compared > 0))
}

test_a_pipe_gives_the_same_as_the_file() {
	local file views=processes,nodes,levels,areas

	need_data
	mkdir spool
	for file in "$DATA"/perf/*.perf.data; do
		total "$file" --view $views
		mv report direct
		TMPDIR=$PWD/spool total - --view $views < <(cat "$file")
		cmp direct report
	done
	expect_equal "$(ls -A spool)" ''
	TMPDIR=$PWD/missing expect_refusal 'cannot make a copy' numatop report -i - < <(cat "$SHARING")
	TMPDIR=$PWD/missing total - < <(cat "$DATA/perf/fmt-pipe-perf6.12-aligned.perf.data")
}

test_nodes_are_the_files() {
	need_data
	total "$TWO_NODES" --view nodes
	expect_json report '[.nodes[].cpus] == ["0-27,56-83", "28-55,84-111"] and ([.nodes[].samples] | add) == 14'
	total "$DATA/perf/fmt-i686.perf.data" --view nodes
	expect_json report '.nodes == []'
}

test_from_and_to_divide_the_samples() {
	need_data
	total "$SHARING" --to 0.25
	mv report before
	total "$SHARING" --from 0.25
	expect_json report '.samples > 0 and .samples + $before[0].samples == 21529' --slurpfile before before
	expect_refusal 'nothing between' numatop report -i "$SHARING" --from 60
}

test_a_file_cut_short_gives_what_it_holds() {
	need_data
	head -c 1500000 "$SHARING" >short
	total short --view levels
	expect_text errors '^numatop: short: .*cut short'
	expect_json report '.samples > 10000 and .samples < 21529 and ([.levels[].samples] | add) == .samples'
	head -c 50 "$SHARING" >short
	expect_refusal 'cut short in its header' numatop report -i short
}

# samples_by_thread FILE: `TID SAMPLES` as perf has them, into the file `perfs`.
samples_by_thread() {
	HOME=$PWD perf script -i "$1" -F tid | awk '{ samples[$1]++ } END { for (tid in samples) print tid, samples[tid] }' |
		sort >perfs
	[ -s perfs ] || fail "perf finds no samples in $1"
}

expect_perfs_samples() {
	samples_by_thread "$1"
	total "$1" --view threads
	jq -r '.threads | group_by(.tid)[] | "\(.[0].tid // -1) \(map(.samples) | add)"' report | sort | diff perfs -
	expect_no_text errors .
}

test_a_directory_of_perfs_threads_gives_perfs_samples() {
	local options

	for options in --threads '--threads -z' --threads=package; do
		# shellcheck disable=SC2086
		HOME=$PWD perf record -q $options -a -e cpu-clock -F 5000 -o directory -- \
			sh -c 'timeout 0.3 sha256sum /dev/zero & timeout 0.3 md5sum /dev/zero; wait' ||
			[ -s directory/data.0 ] || skip "perf cannot record the whole machine"
		expect_perfs_samples directory
		expect_json report '[.threads[].name] | contains(["sha256sum", "md5sum"])'
		echo "measured: $(jq .samples report) samples with $options"
	done
	expect_refusal 'name the directory' numatop report -i directory/data
	truncate -s -5 directory/data.0
	total directory
	expect_text errors 'cut short'
	mv directory/data.0 directory/data.1
	expect_refusal 'cannot read directory/data.0' numatop report -i directory
	mv directory/data.1 stale
	expect_refusal 'cannot read directory/data.0' numatop report -i directory
	mv stale directory/data.0
	cp "$RECORDINGS/spr.perf.data" directory/data
	total directory
	expect_json report ".samples == $(numatop report -i "$RECORDINGS/spr.perf.data" --total --format json | jq .samples)"
}

# perf 6.1 wrote these on an emulated s390x. Each .txt counts what its `perf script` printed there.
test_big_endian_files_give_perfs_samples() {
	local kind files=$REPO/test/regress/big_endian

	for kind in file dir pipe; do
		total "$files/$kind.data" --view threads,chains --event cycles
		expect_no_text errors .
		jq -r '.threads[] | "\(.pid)/\(.tid) \(.samples)"' report | sort >ours
		awk '{ samples[$3] += $1 } END { for (id in samples) print id, samples[id] }' "$files/$kind.txt" |
			sort | diff - ours
		expect_json report '.threads[0].name == "busybox"'
	done
	expect_json report '.chains[0].frames[0] | test("^busybox\\+0x")'
}

run_tests "$@"
