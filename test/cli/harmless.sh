#!/bin/bash
# numatop loses no file, keeps no mount busy, and owns up to its cost.
# shellcheck disable=SC2016
# shellcheck source=support/recordings.sh
. "$(dirname "$0")/support/recordings.sh"

has_intervals() {
	(($(ends_of "$2" | wc -l) >= $1))
}

need_mounts() {
	unshare --mount true 2>/dev/null || skip "cannot make a mount namespace"
}

test_a_failed_run_leaves_the_output_alone() {
	echo precious >old
	expect_status 1 numatop report -o old -- /no/such
	expect_status 1 numatop report -o new -- /no/such
	expect_status 1 numatop -d old -i /no/such
	expect_equal "$(cat old)" precious
	expect_equal "$(echo old* new*)" 'old new*'
}

test_a_page_that_does_not_fit_leaves_the_old_one() {
	echo precious >page
	expect_status 1 prlimit --fsize=4096 numatop report -i "$RECORDINGS/zen4.rec" --format html -o page
	expect_equal "$(cat page)" precious
	: >page
	expect_status 1 prlimit --fsize=4096 numatop report -i "$RECORDINGS/zen4.rec" --format html -o page
	expect_equal "$(wc -c <page)" 0
	expect_equal "$(echo page*)" page
}

test_links_modes_and_pipes_are_kept() {
	local name

	echo old | tee real twin >/dev/null
	chmod 640 real
	ln -s real link
	ln twin other
	for name in link twin; do numatop report -i "$RECORDINGS/zen4.rec" --total -o "$name"; done
	numatop report -i "$RECORDINGS/zen4.rec" --total -o /dev/stdout | cat >piped
	expect_text piped reader
	cmp real piped
	cmp other piped
	expect_equal "$(stat -c %a real) $(readlink link)" '640 real'
}

test_a_recording_in_progress_is_not_overwritten() {
	start numatop record --interval 0.05 -o run.rec
	wait_for has_intervals 1 run.rec
	expect_refusal 'is recording to it' numatop report -n 1 --interval 0.05 -o run.rec
	expect_refusal 'is recording to it' numatop report -n 1 --interval 0.05 -f run.rec -l 1
	expect_refusal 'is recording to it' numatop serve -n 1 --interval 0.05 --textfile run.rec
	kill "$STARTED"
	expect_exit "$STARTED" 0
	numatop report -i run.rec --total >out 2>errors
	expect_no_text errors .
}

test_a_scripts_own_lock_is_no_recording() {
	flock out numatop report -i "$RECORDINGS/zen4.rec" --total -o out
	expect_text out reader
}

test_an_earlier_recording_is_kept() {
	numatop record --interval 0.05 -n 1 -o run.rec
	cp run.rec first
	numatop record --interval 0.05 -n 2 -o run.rec
	cmp first run.rec.old
	expect_equal "$(ends_of run.rec | wc -l)" 2
	expect_refusal 'is the input' numatop report -i run.rec.old --record run.rec
	expect_refusal 'is an output' numatop report -n 1 --record run.rec -o run.rec.old
}

test_a_recorder_follows_logrotate() {
	local way

	echo earlier >run.rec
	start sh -c 'exec numatop record --interval 0.05 -o run.rec 2>said'
	wait_for test -e run.rec.old
	for way in 'mv run.rec moved' 'rm run.rec' 'truncate -s 9 run.rec'; do
		wait_for has_intervals 2 run.rec
		$way
	done
	wait_for has_matches 3 'a new recording begins there' said
	wait_for has_intervals 2 run.rec
	kill "$STARTED"
	expect_exit "$STARTED" 0
	expect_equal "$(cat run.rec.old)" earlier
	for way in moved run.rec; do
		numatop report -i "$way" --total >out 2>errors
		expect_no_text errors .
	done
}

# The interval is far longer than the test waits, so only letting go can free the mount.
test_a_programs_mount_is_free_after_its_exit_and_its_names_stay() {
	need_mounts
	need_feature software_sampler
	need_feature system_wide
	mkdir mount
	cat >script <<-'END'
		for _ in 1 2 3 4 5; do mount/program calls; done
		for _ in {1..300}; do umount mount 2>/dev/null && exit; sleep 0.1; done
		exit 1
	END
	unshare --mount bash -ec '
		mount -t tmpfs none mount
		cp "$(command -v stacks)" mount/program
		numatop report --sampler software --interval 1000 --view functions,chains --format json -o report -- bash script'
	expect_json report '[.functions[] | select(.process == "program")][0].symbol == "inner"'
}

test_a_program_that_is_deleted_after_its_run_keeps_its_names() {
	need_feature software_sampler
	cp "$(command -v stacks)" program
	numatop report --sampler software --interval 1000 --view functions --format json -o report -- \
		sh -c 'for _ in 1 2 3 4 5; do ./program calls; done; sleep 2; rm program'
	expect_json report '[.functions[] | select(.process == "program")][0].symbol == "inner"'
}

# lxcfs shows a container with one CPU as "0", wherever its tasks run.
test_a_process_on_a_cpu_that_lxcfs_hides_is_counted() {
	local cpu

	need_mounts
	need_feature system_wide
	cpu=$(awk -F '[-,\t]' '/^Cpus_allowed_list/ { print $NF }' /proc/self/status)
	((cpu)) || skip "needs a second CPU"
	echo 0 >online
	unshare --mount sh -c 'mount --bind online /sys/devices/system/cpu/online &&
		numatop report --format json -o report -- taskset -c "$0" spinner 0.3' "$cpu" >/dev/null
	expect_json report '.processes[0] | .name == "spinner" and .cpu_s > 0.25'
}

test_a_count_of_processes_that_were_not_all_seen_is_marked() {
	prepare_ordinary_user
	"${AS_USER[@]}" numatop report --view groups --group-by user -- spinner -c 400 0.001 >out
	expect_text out ' user  *~[0-9]* '
}

test_own_cpu_has_the_children_that_read_symbols() {
	local TIMEFORMAT='%U %S' all

	need_feature software_sampler
	all=$({ time numatop report -s high --view chains,processes --format json -o report -- sh -c 'ls -lR /usr/share/doc >/dev/null; numatop --help' >/dev/null 2>&1; } 2>&1)
	# What time(1) gives has the command too, and numatop's start and end.
	expect_json report "(${all/ /+} - ([.processes[].cpu_s] | add)) as \$own | .self_cpu_s > 0.6 * \$own - 0.05"
}

test_pids_may_be_separate_words() {
	local first

	start_load ticker one
	first=$STARTED
	start_load ticker two
	numatop report -n 1 --interval 0.05 --format json -p "$first" "$STARTED" >out
	expect_json out '[.processes[].name] | sort == ["one", "two"]'
	numatop -d dump -n 1 --interval 0.05 -p "$first" "$STARTED" </dev/null
	expect_text dump ' two '
}

test_a_cgroup_that_is_not_there() {
	expect_refusal 'no cgroup /nosuch' numatop report -n 1 --cgroup /sys/fs/cgroup/nosuch
	expect_refusal 'no process is in a unit called nosuch.service' numatop report -n 1 --cgroup nosuch.service
	numatop report -i "$RECORDINGS/zen4.rec" --total --cgroup /nosuch >out 2>errors
	expect_text errors 'no process in the file is in that cgroup'
	numatop report -i "$RECORDINGS/zen4.rec" --total --cgroup /sys/fs/cgroup >out
	expect_text out reader
}

run_tests "$@"
