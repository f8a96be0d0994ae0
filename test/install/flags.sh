#!/bin/bash
# The user's compiler and flags reach the build, and the hardening gives way to them.
# shellcheck source=support/support.sh
. "$(dirname "$0")/support/support.sh"

THEIRS=('CC=cc -DBY_CC' 'CFLAGS=-O1 -DBY_CFLAGS' CPPFLAGS=-DBY_CPPFLAGS 'LDFLAGS=-Wl,-O1')

# plan ARGUMENT...: leaves the commands of a build in the files `compiles` and `links`.
plan() {
	make -n -C "$REPO" BUILD="$PWD/build" "$@" all "$PWD/build/obj/test/unit/support/fixture.o" >plan
	grep -e ' -c -o ' plan >compiles
	grep -e "-o $PWD/build/numatop " plan >links
}

expect_theirs() {
	! grep -vE '^cc -DBY_CC .*-Iinclude.*-fstack-protector.*-DBY_CPPFLAGS.* -O1 -DBY_CFLAGS' compiles ||
		fail "these lack a flag"
	expect_text compiles '-Icommon .*fixture\.c'
	expect_text links '^cc -DBY_CC .*-z,now.* -O1 -DBY_CFLAGS -Wl,-O1 '
}

# fortify_level VARIABLE...: what a source file sees. A redefinition is an error.
fortify_level() {
	# shellcheck disable=SC2016
	make -s -C "$REPO" "$@" --eval 'level: ; @echo _FORTIFY_SOURCE | $(COMPILE) -Werror -E -P -' level |
		sed 's/_FORTIFY_SOURCE/none/'
}

test_from_the_command_line() {
	plan "${THEIRS[@]}"
	expect_theirs
}

test_from_the_environment() {
	export "${THEIRS[@]}"
	plan
	expect_theirs
}

test_fortifying_gives_way() {
	# Some distributions' compilers have a level built in, which this takes out.
	local plain='CC=cc -U_FORTIFY_SOURCE'

	expect_equal "$(fortify_level "$plain")" 2
	expect_equal "$(fortify_level "$plain" CFLAGS=-O0)" none
	expect_equal "$(fortify_level "$plain" CFLAGS='-O1 -fsanitize=address')" none
	expect_equal "$(fortify_level "$plain" CPPFLAGS=-U_FORTIFY_SOURCE)" none
	expect_equal "$(fortify_level "$plain" CPPFLAGS=-D_FORTIFY_SOURCE=3)" 3
	expect_equal "$(fortify_level "$plain" CFLAGS='-O2 -Wp,-D_FORTIFY_SOURCE=3')" 3
	expect_equal "$(fortify_level "$plain -D_FORTIFY_SOURCE=1")" 1
}

run_tests "$@"
