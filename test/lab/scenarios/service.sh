#!/bin/bash
# The shipped unit under a real systemd, watching another user's process. Root's user manager stands
# in for PID 1: it applies the same capabilities, sandbox and system call filter.
source "$(dirname "$0")/../lib/scenario.sh"

UNITS=/run/units
METRICS=/run/numatop/numatop.prom
CGROUP=/sys/fs/cgroup/manager

# What PID 1 would have made.
prepare_run_directory() {
	mount -t tmpfs -o mode=755 tmpfs /run
	mkdir -p $UNITS /run/systemd/system /run/systemd/inaccessible/dir $CGROUP
	touch /run/systemd/inaccessible/reg
	mknod /run/systemd/inaccessible/chr c 0 0
	echo '[Unit]' >$UNITS/basic.target
}

# start_service PARANOID [DROP_IN]
start_service() {
	set_paranoid "$1"
	prepare_run_directory
	at_end "echo 1 >$CGROUP/cgroup.kill; umount -l /run"
	install "$(command -v numatop)" /usr/bin/numatop
	install -m 644 -t $UNITS "$REPO/dist/numatop.service"
	[ $# = 1 ] || install -D -m 644 -t $UNITS/numatop.service.d "$2"
	echo "ARGS=\"--interval 2 --processes 5 --textfile $METRICS\"" >/etc/default/numatop
	XDG_RUNTIME_DIR=/run SYSTEMD_UNIT_PATH=$UNITS SYSTEMD_GENERATOR_PATH=/none \
		SYSTEMD_ENVIRONMENT_GENERATOR_PATH=/none start sh -c "echo \$\$ >$CGROUP/cgroup.procs
		exec /lib/systemd/systemd --user --log-target=kmsg --unit=numatop.service"
	(wait_for test -e $METRICS) || fail "$(dmesg | tail)"
	expect_no_text "/proc/$(pidof numatop)/status" '^(Uid|Seccomp):\s0\b'
}

# expect_metric REGEX
expect_metric() {
	(wait_for grep -qE "^numatop_$1" $METRICS) || fail "no /$1/ in:"$'\n'"$(grep -v '^#' $METRICS)"
}

expect_everything() {
	stop_numa_balancing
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

test_paranoid_3_is_named_as_the_obstacle() {
	start_service 3
	expect_metric 'note_info.*CAP_SYS_ADMIN'
}

test_the_drop_in_overcomes_it() {
	start_service 3 "$REPO/dist/paranoid.conf"
	expect_everything
}

run_tests "$@"
