#!/bin/bash
# The shipped unit under a real systemd, watching another user's process. Root's user manager stands
# in for PID 1: it applies the same capabilities, sandbox and system call filter.
source "$(dirname "$0")/../lib/scenario.sh"

UNITS=/run/user/0/systemd/user
METRICS=/run/user/0/numatop/numatop.prom
export XDG_RUNTIME_DIR=/run/user/0

start_manager() {
	mkdir -p /run/systemd/system /sys/fs/cgroup/manager
	systemctl --user is-system-running >/dev/null 2>&1 && return
	# shellcheck disable=SC2016
	setsid -f sh -c 'echo $$ >/sys/fs/cgroup/manager/cgroup.procs; exec /lib/systemd/systemd --user'
	wait_for systemctl --user is-system-running
}

# start_service PARANOID [DROP_IN]
start_service() {
	set_kernel /proc/sys/kernel/perf_event_paranoid "$1"
	install -D "$(command -v numatop)" /usr/bin/numatop
	rm -rf $UNITS
	install -D -m 644 -t $UNITS "$REPO/dist/numatop.service"
	[ $# = 1 ] || install -D -m 644 -t $UNITS/numatop.service.d "$2"
	echo "ARGS=\"--interval 2 --processes 5 --textfile $METRICS\"" >/etc/default/numatop
	start_manager
	systemctl --user daemon-reload
	at_end 'systemctl --user stop numatop'
	systemctl --user start numatop || fail "$(systemctl --user status numatop)"
	PID=$(systemctl --user show --value -p MainPID numatop)
	expect_no_text "/proc/$PID/status" '^(Uid:\s0\s|Seccomp:\s0)'
}

# expect_metric REGEX
expect_metric() {
	(wait_for grep -qE "^numatop_$1" $METRICS) || fail "no /$1/ in:"$'\n'"$(grep -v '^#' $METRICS)"
}

expect_everything() {
	set_kernel /proc/sys/kernel/numa_balancing 0
	if [ "$LAB_MODEL" = nopmu ]; then
		start taskset -c 0 pattern -n far -m 4,4 -N 1,1 -u chase 0
		expect_metric 'process_remote_ratio\{pid="[0-9]+",name="far",method="estimated"\} (1|0\.9)'
	else
		start labload -c 0 -b 0 -r 100 -n far
		expect_metric 'process_remote_ratio\{pid="[0-9]+",name="far",method="counted"\} 1$'
		expect_metric 'memory_bytes_total\{socket="1",direction="read"\} [1-9]'
	fi
	expect_metric 'findings\{rule="[a-z_]+",process="far"\} 1'
	expect_no_text $METRICS 'run as root|CAP_|ulimit'
}

test_the_units_capabilities_suffice() {
	start_service 2
	expect_everything
}

test_paranoid_3_needs_the_drop_in() {
	start_service 3
	expect_metric 'note_info.*CAP_SYS_ADMIN'
	systemctl --user stop numatop
	start_service 3 "$REPO/dist/paranoid.conf"
	expect_everything
}

run_tests "$@"
