#!/bin/bash
# Boots a QEMU guest with a modelled PMU and runs a script in it. README.md is the manual.
# shellcheck source-path=SCRIPTDIR
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")
source "$here/lib/common.sh"
source "$here/lib/host_services.sh"
source "$here/lib/machine.sh"

readonly EXIT_TIMEOUT=124 EXIT_GUEST_FAILED=125
readonly BOOT_SECONDS=90 POLL_SECONDS=0.02 POLLS_PER_RELAY=25

declare -A EMULATORS=([x86_64]=x86_64 [arm64]=aarch64 [ppc64le]=ppc64)
KERNEL_ARGS=(
	numatop.lab_guest # the module loads only with this
	quiet oops=panic panic=-1
	# A busy host stalls the guest, which must not take that for broken hardware or a hang.
	no_timer_check tsc=reliable nosoftlockup rcupdate.rcu_cpu_stall_suppress=1
	# These only cost time under emulation.
	mitigations=off cryptomgr.notests init_on_alloc=0 audit=0
	# QEMU translates a program anew at each address, which makes every start four times as slow.
	norandmaps
)

model='' series='' topology=2node extra_kernel_args='' module_params='' out_dir='' seconds=300
command=()
QEMU_ARGS=()
qemu_pid=''

usage() {
	die "usage: guest.sh -m MODEL [-k real|6.1|6.12] [-t TOPOLOGY] [-a 'KERNEL ARGS']" \
		"[-p 'MODULE PARAMS'] [-o OUTDIR] [-T SECONDS] SCRIPT [ARGS...]"
}

parse_options() {
	local letter kernels

	while getopts m:k:t:a:p:o:T: letter; do
		case $letter in
		m) model=$OPTARG ;;
		k) series=$OPTARG ;;
		t) topology=$OPTARG ;;
		a) extra_kernel_args=$OPTARG ;;
		p) module_params=$OPTARG ;;
		o) out_dir=$OPTARG ;;
		T) seconds=$OPTARG ;;
		*) usage ;;
		esac
	done
	command=("${@:OPTIND}")
	[[ -n $model && ${#command[@]} -gt 0 ]] || usage
	kernels=$(model_kernels "$model")
	series=${series:-${kernels%% *}}
	[[ " $kernels " == *" $series "* ]] || die "$model runs on the kernels $kernels, not '$series'"
	[[ $seconds =~ ^[1-9][0-9]*$ ]] || die "-T takes a number of seconds, not '$seconds'"
	[[ -r ${command[0]} && ! -d ${command[0]} ]] || die "cannot read the script ${command[0]}"
}

root_dir() {
	if [ "$arch" = x86_64 ]; then echo /; else sysroot_dir "$arch"; fi
}

check_prerequisites() {
	[[ -d $(kernel_dir "$arch" "$series") && -d $(root_dir) &&
		($series == real || -f $(module_file "$arch" "$series")) ]] ||
		die "the cache is missing or out of date: run $LAB_DIR/setup.sh"
	[ -d "$(bin_dir "$arch")" ] || die "nothing is built: run $LAB_DIR/build.sh $arch"
}

# Quotes for the guest's POSIX shell, which does not know all that bash's %q writes.
quote() {
	printf "'%s'" "${1//\'/\'\\\'\'}"
}

# write_settings SCRIPT_IN_GUEST
write_settings() {
	local word

	echo "LAB_MODEL=$model LAB_KERNEL=$series LAB_TOPOLOGY=$topology"
	echo "MODULE_PARAMS=$(quote "$module_params")"
	echo "REPO_DIR=$(quote "$REPO_DIR") BIN_DIR=$(quote "$(bin_dir "$arch")")"
	printf 'set --'
	for word in "$1" "${command[@]:1}"; do
		printf ' '
		quote "$word"
	done
	echo
}

# The kernel unpacks concatenated archives one over the other.
make_job_initrd() {
	local tree=$job/tree script

	mkdir -p "$tree/lab"
	install "$LAB_DIR/guest/init" "$tree/"
	cp "$LAB_DIR/guest/run-job" "$tree/lab/"
	[[ $series == real || $model == nopmu ]] ||
		cp "$(module_file "$arch" "$series")" "$tree/lab/fakepmu.ko"
	cp -rL "$(bin_dir "$arch")" "$tree/lab/bin"
	# A script of the repository runs in place, so that it finds its neighbours.
	script=$(realpath -m "${command[0]}")
	if [[ $script != "$REPO_DIR"/* ]]; then
		cat "${command[0]}" >"$tree/lab/script"
		script=/.lab/script
	fi
	write_settings "$script" >"$tree/lab/settings"
	chmod -R a+rX "$tree"
	{ cat "$(kernel_dir "$arch" "$series")/initrd" && pack_cpio "$tree"; } >"$job/initrd"
}

add_boot_options() {
	local -A consoles=([x86_64]=ttyS0 [arm64]=ttyAMA0 [ppc64le]=hvc0)
	local parameter

	if [ "$series" = real ]; then
		for parameter in "model=$model" $module_params; do KERNEL_ARGS+=("fakepmu.$parameter"); done
	fi
	# The module has a copy of that driver.
	[ "$arch" != ppc64le ] || KERNEL_ARGS+=(initcall_blacklist=init_ppc64_pmu)
	add_share root "$(root_dir)" ro
	add_share repo "$REPO_DIR" ro
	add_share out "$out_dir" rw
	add_share results "$results" rw
	# With a thread for each CPU, QEMU can run stale code after the kernel patches its own text,
	# as it does at boot, when perf events are opened and on CPU hotplug. The guest then dies.
	local threads=single

	# But on one thread, POWER8 hangs at the end of its boot, where its CPUs spin for each other.
	[ "$model" != power8 ] || threads=multi
	QEMU_ARGS+=(-accel "tcg,thread=$threads" -nodefaults -display none -nic none -no-reboot
		-serial "file:$job/console" -initrd "$job/initrd"
		-kernel "$(kernel_dir "$arch" "$series")/kernel"
		-append "console=${consoles[$arch]} ${KERNEL_ARGS[*]} $extra_kernel_args")
}

stop_guest() {
	[ -n "$qemu_pid" ] || return 0
	kill "$qemu_pid" 2>/dev/null || true
	wait "$qemu_pid" || true
	qemu_pid=''
}

# Boots, and relays the script's output. Sets timed_out.
run_guest() {
	local deadline=$((SECONDS + BOOT_SECONDS)) started=false output queue silent polls=0

	touch "$results/output" "$results/jq_queue"
	mkfifo "$job/silent"
	exec {output}<"$results/output" {queue}<"$results/jq_queue" {silent}<>"$job/silent"
	"qemu-system-${EMULATORS[$arch]}" "${QEMU_ARGS[@]}" </dev/null >"$job/qemu.log" 2>&1 &
	qemu_pid=$! timed_out=false
	while ! $timed_out && kill -0 "$qemu_pid" 2>/dev/null; do
		if ! $started && [ -e "$results/started" ]; then
			started=true deadline=$((SECONDS + seconds))
		fi
		((SECONDS <= deadline)) || timed_out=true
		answer_jq_calls "$queue"
		if ((polls++ % POLLS_PER_RELAY == 0)); then
			cat <&"$output"
			starved_ms "$qemu_pid"
			printf '%12d\n' "$REPLY" 1<>"$results/starved_ms"
		fi
		# Unlike sleep, this starts no process.
		read -rt "$POLL_SECONDS" -u "$silent" || true
	done
	stop_guest
	cat <&"$output"
}

show_kernel_log() {
	say "$*; the end of the kernel log:"
	[ ! -e "$job/console" ] || tail -n 100 "$job/console" >&2
	cat "$job/qemu.log" >&2
}

check_that_script_started() {
	[ ! -e "$results/started" ] || return 0
	show_kernel_log "$(cat "$results/error" 2>/dev/null || echo 'the guest did not reach the script')"
	exit "$EXIT_GUEST_FAILED"
}

# An oops panics the guest, so it leaves no status.
exit_with_script_status() {
	local log

	if [ -s "$results/status" ]; then
		log=$(sed '0,/lab: the script starts/d' "$results/dmesg")
		[[ $log != *WARNING:* && $log != *BUG:* ]] ||
			say "the kernel complained:"$'\n'"$log"
		exit "$(<"$results/status")"
	fi
	if $timed_out; then
		show_kernel_log "the script did not end in $seconds s"
		exit "$EXIT_TIMEOUT"
	fi
	show_kernel_log "the guest died during the script"
	exit "$EXIT_GUEST_FAILED"
}

parse_options "$@"
arch=$(model_arch "$model")
add_cpu "$model"
add_topology "$topology"
check_prerequisites

job=$(mktemp -d)
trap 'stop_guest; rm -rf "$job"' EXIT
results=$job/results
out_dir=${out_dir:-$job/out}
mkdir -p "$results" "$out_dir"

make_job_initrd
add_boot_options
run_guest
check_that_script_started
exit_with_script_status
