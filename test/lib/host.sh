# shellcheck shell=bash
# What the tests and benchmarks that run on this machine share.
# shellcheck source=test/lib/numatop.sh
. "$(dirname "${BASH_SOURCE[0]}")/numatop.sh"

export RECORDINGS=$REPO/test/regress/recordings DATA=$REPO/../shared/data
export LC_ALL=C.UTF-8
unset LINES COLUMNS NO_COLOR

# start_load COMMAND...: a program of test/load. Its output is in the file load.$STARTED.
start_load() {
	# shellcheck disable=SC2016
	start sh -c 'exec "$@" >"load.$$"' - "$@"
	wait_for grep -q ready "load.$STARTED"
}

# start_counting COMMAND...: numatop, up to the moment from which it counts.
start_counting() {
	rm -f log
	start "$@" -f log -l 1
	wait_for test -s log
}

# Time that the hypervisor took. perf's clock runs on through it, and a task's CPU clock does not.
stolen_ticks() {
	awk '$1 == "cpu" { print $9 }' /proc/stat
}

# expect_refusal REGEX COMMAND...: exit status 1, and one line on stderr that names the cause.
expect_refusal() {
	expect_status 1 timeout 60 "${@:2}" 2>refusal || fail "$(cat refusal)"
	expect_equal "$(wc -l <refusal)" 1
	expect_text refusal "^numatop: .*$1"
}

# Sets AS_USER to the words that run a command without privileges, on copies that it can reach.
prepare_ordinary_user() {
	AS_USER=(env)
	((EUID == 0)) || return 0
	mkdir -m 755 bin
	install -m 755 "$(command -v numatop)" "$(command -v spinner)" "$(command -v ticker)" bin
	PATH=$PWD/bin:$PATH
	AS_USER=(setpriv --reuid 65534 --regid 65534 --clear-groups)
	"${AS_USER[@]}" bin/numatop --version >/dev/null || skip "cannot run as another user"
}

need_data() {
	[ -d "$DATA" ] || skip "no ../shared/data"
}

# need_feature NAME [PREFIX...]: skips unless doctor, run after PREFIX, finds it available.
need_feature() {
	local reason

	# shellcheck disable=SC2016
	reason=$("${@:2}" numatop doctor --format json |
		jq -r --arg name "$1" '.features[] | select(.name == $name) | .reason // empty')
	[ -z "$reason" ] || skip "$reason"
}

# overwrite FILE OFFSET BYTES
overwrite() {
	printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# Makes the FIFO `pipe` and fills it. Descriptor 3 holds it open.
fill_pipe() {
	rm -f pipe
	mkfifo pipe
	exec 3<>pipe
	dd if=/dev/zero of=pipe bs=4096 oflag=nonblock 2>/dev/null || true
}

# Starts a ticker under each of the names that have broken other tools. Sets PIDS, with commas.
start_hostile_names() {
	local name

	PIDS=
	for name in '%s%n%d' $'a\nb' $'\e[2J\e]0;x\a' '=1+1' '数据库进程' $'\xff\xfebad' '' \
		'a,"b") c'; do
		start_load ticker "$name"
		PIDS+=${PIDS:+,}$STARTED
	done
}
