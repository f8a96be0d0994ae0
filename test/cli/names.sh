#!/bin/bash
# Hostile names, a foreign locale and PID namespaces.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

test_hostile_names_in_json() {
	start_hostile_names
	numatop report --interval 0.05 -n 1 -p "$PIDS" --format json >out
	expect_json out '[.processes[].name] | sort == (["%s%n%d", "a\nb", "\u001b[2J\u001b]0;x\u0007",
		"=1+1", "数据库进程", "\ufffd\ufffdbad", "", "a,\"b\") c"] | sort)'
	LC_ALL=C expect_no_text out '[^ -~]'
}

test_hostile_names_in_csv() {
	local cell

	start_hostile_names
	numatop report --interval 0.05 -n 1 -p "$PIDS" --format csv >out 2>/dev/null
	expect_equal "$(wc -l <out)" 9
	for cell in '%s%n%d' 'a?b' '"?[2J?]0;x?"' "'=1+1" '数据库进程' '??bad' '""' '"a,""b"") c"'; do
		grep -qF ",$cell," out || fail "no $cell in: $(cat out)"
	done
	expect_equal "$(sed 's/"[^"]*"//g' out | awk -F , '{ print NF }' | sort -u | wc -l)" 1
}

test_hostile_names_in_text() {
	start_hostile_names
	denyperf numatop report --interval 0.05 -n 1 -p "$PIDS" | sed -n '/PID/,$p' >out
	expect_equal "$(wc -l <out)" 9
	# Each of those characters takes two cells.
	expect_equal "$(sed 's/数据库进程/1234567890/' out | grep -cE '^.{29}(RMA\(K\)|     -)  ')" 9
	expect_no_text out '[[:cntrl:]]'
}

test_hostile_names_in_the_dump() {
	start_hostile_names
	numatop -d dump --interval 0.05 -n 1 -p "$PIDS"
	expect_equal "$(wc -l <dump)" 11
	expect_equal "$(grep -cE '^ *[0-9]+ +[^ ].*( +([0-9.]+|-)){5}$' dump)" 8
	expect_text dump ' %s%n%d '
	expect_text dump ' 数据库 '
	expect_no_text dump '[[:cntrl:]]'
}

test_hostile_name_in_a_title() {
	start_load ticker $'%n%s\n\e[2J'
	printf '\r' >keys
	numatop -d dump --interval 0.05 -n 1 -p "$STARTED" <keys
	expect_text dump '^\*\*\* Monitoring the process "%n%s\?\?\[2J" \('
}

test_decimal_comma_locale() {
	localedef -i de_DE -f ISO-8859-1 "$PWD/de_DE" 2>/dev/null || skip "no source for a German locale"
	local german=(env "LOCPATH=$PWD" LC_ALL=de_DE)

	expect_equal "$("${german[@]}" printf %.1f 1)" 1,0
	start_load ticker server
	"${german[@]}" numatop report --interval 0.05 -n 1 -p "$STARTED" --format json >out
	expect_json out '.interval_s >= 0.05'
	"${german[@]}" numatop report --interval 0.05 -n 1 -p "$STARTED" --format csv >out 2>/dev/null
	expect_text out "Z,[0-9]+\.[0-9]+,$STARTED,server,[0-9]+\.[0-9]+,"
	# With a terminal, because the screen is what takes up the locale.
	"${german[@]}" TERM=xterm script -qec "numatop -d dump --interval 0.05 -n 1 -p $STARTED" \
		/dev/null >screen
	expect_text screen 'interval: [0-9]+\.[0-9]+s'
	expect_text dump 'server .* [0-9]+\.[0-9]$'
	expect_no_text dump ,
}

need_pid_namespace() {
	unshare --pid --fork --mount-proc true 2>/dev/null || skip "cannot make a PID namespace"
}

test_tasks_outside_the_namespace_are_charged_to_nobody() {
	local spinner

	need_pid_namespace
	start_load spinner -w 0.4
	spinner=$STARTED
	# Inside, the only process but numatop sleeps.
	mkfifo gate
	start unshare --pid --kill-child --mount-proc numatop report -s high --format json -o out -- cat gate
	exec 3>gate
	kill -USR1 "$spinner"
	wait_for grep -q used "load.$spinner"
	exec 3>&-
	expect_exit "$STARTED" 0
	expect_json out '[.processes[].cpu_s] | add < 0.1'
	expect_json out '.notes | any(test("PID namespace"))'
}

test_all_processes_of_a_namespace() {
	need_pid_namespace
	start spinner 600
	unshare --pid --fork --mount-proc numatop report -s high --interval 0.4 -n 1 --format json >out
	expect_json out '[.processes[] | [.pid, .name, .cpu_s < 0.1]] == [[1, "numatop", true]]'
}

test_tasks_in_a_namespace_below_have_our_pids() {
	need_pid_namespace
	need_feature system_wide
	numatop report -s high --format json -- unshare --pid --fork spinner 0.1 >out 2>/dev/null
	expect_json out '.processes[0] | .name == "spinner" and .pid > 1 and .cpu_s > 0.09'
}

run_tests "$@"
