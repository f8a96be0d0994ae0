#!/bin/bash
# The home screen, on a made-up server with and without a PMU. made_up_recording.c describes it.
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"
# shellcheck source=../lib/screen.sh
. "$REPO/test/lib/screen.sh"

export TZ=UTC

# open_on SCENE COLUMNS LINES: paused on the first interval, which has no samples yet.
open_on() {
	made_up_recording "$1" >scene.rec
	screen_open "$2" "$3" 'numatop replay scene.rec'
	screen_expect 'REPLAY|PAUSED'
	screen_press '[' t 0 Enter '^ 5\.0s of'
	screen_expect 'Space play'
}

heading() {
	grep -m 1 ' PID ' screen
}

# expect_steady TITLES: the heading stays the same to the cell, as samples come and shares widen.
expect_steady() {
	local first

	first=$(heading)
	expect_equal "$(xargs <<<"$first")" "$1"
	screen_press ']' '^10\.0s of'
	expect_equal "$(heading)" "$first"
	screen_press ']' '^15\.0s of'
	expect_equal "$(heading)" "$first"
}

expect_estimates() {
	expect_text screen '101 postgres +~75\.0 .* 0\.50 +1\.0G  0:100% {8}1:100%$'
	expect_text screen '200 java +~0\.0 .* 1\.50 +1\.0G  1:67% 0:33%   1:100% 40s$'
	expect_equal "$(grep -oE '^ +[0-9]+ (postgres|java)' screen | xargs)" '101 postgres 102 postgres 200 java 100 postgres'
}

test_without_a_pmu_at_80() {
	open_on estimated 80 24
	expect_steady 'PID PROC *REMOTE% CPUS RSS RUNS ON MEMORY ON'
	expect_estimates
}

test_without_a_pmu_at_130() {
	open_on estimated 130 36
	expect_steady 'PID PROC *REMOTE% CPU% CPUS RSS RUNS ON MEMORY ON'
	expect_estimates
	expect_text screen '^numatop .* db-17 .* estimated '
}

test_with_a_pmu_at_80() {
	open_on counted 80 24
	expect_steady 'PID PROC RMA(K) LMA(K) RMA/LMA REMOTE% CPI *CPU% CPUS'
	expect_text screen '101 postgres +750\.0 +250\.0 +3\.0 +75\.0 +2\.00 +12\.5 +0\.50$'
}

test_with_a_pmu_at_130() {
	open_on counted 130 36
	expect_steady 'PID PROC RMA(K) LMA(K) RMA/LMA REMOTE% CPI *CPU% CPUS RSS RUNS ON MEMORY ON'
	expect_text screen '200 java .* 37\.5 +1\.50 +1\.0G  1:67% 0:33%   1:100% 40s$'
}

test_live_columns_stay_when_the_samples_come() {
	local first

	need_feature software_sampler
	start spinner 600
	screen_open 80 24 'numatop --interval 1'
	screen_expect ' PID '
	first=$(heading | xargs)
	screen_expect 'spinner'
	screen_expect 'interval: 1\.0s'
	expect_equal "$(heading | xargs)" "$first"
}

test_the_method_is_one_key_away() {
	open_on estimated 80 24
	screen_press '~' 'REMOTE% +\+/- +CPUS SAMPLES COVER% PAGES% WITHHELD'
	screen_press ']' '101 postgres +~75\.0 +4\.[0-9] +0\.50 +400 +100 '
	screen_press '~' 'MEMORY ON'
}

test_idle_kernel_threads_are_one_row() {
	open_on estimated 80 24
	expect_text screen ' - idle kernel \(3\) '
	expect_no_text screen 'kthreadd|ksoftirqd'
	screen_press End Enter '2 kthreadd'
	screen_press '*' 'idle kernel \(3\)'
	screen_press / rcu '3 rcu_gp'
}

# Its three processes map the same 924 MiB, and have 100 MiB each of their own.
test_a_service_folds_into_one_row() {
	open_on counted 130 36
	screen_press + '101 postgres \(3\) +1050\.0 +350\.0 +3\.0 +75\.0 +2\.00 +17\.5 +0\.70 +~1\.2G  0:100% +~1:100%'
	expect_text screen 'Monitoring 7 processes'
	screen_press Down Enter 'The 3 processes of a service'
	expect_text screen '100 postgres'
	screen_press b + '102 postgres'
}

# java's first thread saturates one of the two CPUs of node 1, and so one of the machine's four.
test_cpus_means_the_same_in_every_window() {
	open_on counted 130 36
	screen_press ']' ']' '^15\.0s of'
	screen_press Enter '^ +1 .* 50\.0 +1\.00 '
	screen_press Enter '200 java .* 100\.0 +1\.00 '
	screen_press n '^ +1 .* 50\.0 +1\.00 '
}

test_help_is_ordered_by_question_and_explains_the_window() {
	open_on estimated 130 100
	screen_press '?' 'This window and its columns'
	expect_equal "$(grep -E '^W.*\?$' screen | head -n 5 | xargs)" \
		'Who uses remote memory? Which data? Which code? What can I do about it? What is the machine doing?'
	expect_text screen '^ MEMORY ON +The two nodes'
	expect_no_text screen '^ (RMA\(K\)|WITHHELD) '
}

run_tests "$@"
