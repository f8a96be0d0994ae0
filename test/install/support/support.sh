# shellcheck shell=bash
# What the tests of installing share. They build the last commit, once for each script.
# shellcheck source=../../lib/host.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../lib/host.sh"
# shellcheck source=../../lib/screen.sh
. "$REPO/test/lib/screen.sh"

# A user's make, not a part of the one that runs the tests.
unset MAKEFLAGS MAKELEVEL MFLAGS BUILD CC CFLAGS CPPFLAGS LDFLAGS PREFIX DESTDIR

SHARED=$(mktemp -d)
trap 'rm -rf "$SHARED"' EXIT

# once FUNCTION: runs it in $SHARED for the first test that asks.
once() {
	[ -e "$REPO/.git" ] || skip "not a git checkout"
	[ ! -e "$SHARED/$1.done" ] || return 0
	[ ! -e "$SHARED/$1.begun" ] || fail "$1 failed in an earlier test"
	touch "$SHARED/$1.begun"
	(
		cd "$SHARED"
		"$1"
	)
	touch "$SHARED/$1.done"
}

# files_under DIRECTORY
files_under() {
	find "$1" ! -type d -printf '%P\n' | LC_ALL=C sort
}

# expect_main_job PREFIX: on a recording with a known remote share, on the demo, and live.
expect_main_job() {
	local program=$1/bin/numatop

	cp "$RECORDINGS/zen4.rec" .
	"$program" report -i zen4.rec --total --format json >recorded.json
	expect_json recorded.json '.processes[] | select(.name == "reader") | .remote_pct == 25'

	screen_open 120 30 "'$program' replay '$1/share/numatop/demo.rec'"
	screen_expect 'RMA.*LMA'

	start_load spinner -w 60
	kill -USR1 "$STARTED"
	"$program" report -n 1 --interval 0.2 -p "$STARTED" --format json >live.json
	expect_json live.json ".processes[] | .pid == $STARTED and .name == \"spinner\""
}

# expect_hardened BINARY
expect_hardened() {
	readelf --wide --program-headers --dynamic --dyn-syms "$1" >elf
	expect_text elf 'FLAGS_1.* PIE'
	expect_text elf 'FLAGS_1.* NOW'
	expect_text elf GNU_RELRO
	expect_text elf 'GNU_STACK.* RW '
	expect_text elf __stack_chk_fail
	expect_text elf 'printf_chk'
}
