#!/bin/bash
# The caches of the compiler and the linters save work, and never pass what would now fail.
# shellcheck disable=SC2016
# shellcheck source=../lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

# Enters a small source tree, which has caches of its own.
enter_tree() {
	export XDG_CACHE_HOME=$PWD/cache CALLS=$PWD/calls SPIES=$PWD/spies
	mkdir -p "$SPIES" tree/first tree/second
	cd tree || exit
	echo '#include <inner.h>' >second/outer.h
	echo '#define DIVISOR 1' >second/inner.h
	printf '%s\n' '#include <outer.h>' 'int share(int x) { return x / (DIVISOR - LESS); }' >a.c
	configure_tidy clang-analyzer-core.DivideZero
	printf '%s\n' '#!/bin/bash' '. "$(dirname "$0")/first/outer.sh"' 'echo "$name"' >a.sh
	printf '%s\n' '# shellcheck shell=bash source=second/inner.sh' '. "$HOME/inner.sh"' >first/outer.sh
	printf '%s\n' '# shellcheck shell=bash' 'export name=1' >second/inner.sh
}

configure_tidy() {
	echo "{ Checks: '-*,$1', WarningsAsErrors: '*' }" >.clang-tidy
}

# Moves to a copy of the tree, as CI does with each run.
enter_copy() {
	cp -r . ../copy
	cd ../copy || exit
}

# spy_on TOOL: its checks are logged in $CALLS, and its version ends with $EDITION.
spy_on() {
	command -v "$1" >/dev/null || skip "no $1; make test installs it"
	cat >"$SPIES/$1" <<-END
		#!/bin/sh
		if [ "\$1" = --version ]; then echo "\${EDITION:-}"; else echo "\$*" >>"\$CALLS"; fi
		exec $(command -v "$1") "\$@"
	END
	chmod +x "$SPIES/$1"
	PATH=$SPIES:$PATH
}

expect_calls() {
	expect_equal "$(wc -l <"$CALLS")" "$1"
}

# expect_complaint REGEX COMMAND...: twice, because a failure must not be remembered as a pass.
expect_complaint() {
	for _ in first second; do
		! "${@:2}" 2>complaint || fail "no /$1/ from: ${*:2}"
		expect_text complaint "$1"
	done
}

# The variable LESS_BY changes a flag.
tidy() {
	"$REPO/test/lint/tidy.sh" a.c -- -Ifirst -Isecond -DLESS="${LESS_BY:-0}"
}

scripts() {
	"$REPO/test/lint/scripts.sh" a.sh first/outer.sh second/inner.sh
}

# compile COMPILER FLAG...: in the words of the Makefile.
compile() {
	PATH=$REPO/test/cache/bin:$PATH "$1" -DNUMATOP_VERSION=1 -Ifirst -Isecond -DLESS=0 "${@:2}" \
		-MMD -MP -c -o a.o a.c
}

need_ccache() {
	command -v ccache >/dev/null || skip "no ccache; make test installs it"
	# Otherwise ccache takes no short cut with files as new as these.
	export CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime
}

test_tidy_runs_once_for_each_content_and_version() {
	enter_tree
	spy_on clang-tidy
	tidy
	enter_copy
	tidy
	expect_calls 1
	EDITION=2 tidy
	expect_calls 2
}

test_tidy_sees_each_change() {
	enter_tree
	spy_on clang-tidy
	tidy
	LESS_BY=1 expect_complaint DivideZero tidy
	echo '#define DIVISOR 0' >first/inner.h
	expect_complaint DivideZero tidy
	mv first/inner.h second/inner.h
	expect_complaint DivideZero tidy
	rm second/inner.h
	expect_complaint 'not found' tidy
	echo '#define DIVISOR 1' >second/inner.h
	configure_tidy readability-identifier-length
	expect_complaint 'too short' tidy
	configure_tidy clang-analyzer-core.DivideZero
	sed -i 's/LESS/1/' a.c
	expect_complaint DivideZero tidy
}

test_shellcheck_runs_once_for_each_content_and_version() {
	enter_tree
	spy_on shellcheck
	scripts
	enter_copy
	scripts
	expect_calls 3
	echo true >>a.sh
	scripts
	expect_calls 4
	EDITION=2 scripts
	expect_calls 7
}

test_shellcheck_sees_a_change_two_files_away() {
	enter_tree
	spy_on shellcheck
	scripts
	sed -i s/name/other/ second/inner.sh
	expect_complaint 'not clean: a.sh' scripts
}

test_unused_passes_are_forgotten() {
	enter_tree
	spy_on shellcheck
	scripts
	touch -d '40 days ago' "$XDG_CACHE_HOME"/numatop-lint/*
	EDITION=2 scripts
	expect_equal "$(files=("$XDG_CACHE_HOME"/numatop-lint/*) && echo "${#files[@]}")" 3
}

test_another_checkout_gets_the_same_object() {
	need_ccache
	enter_tree
	compile gcc -g -Werror
	enter_copy
	rm a.o a.d
	LC_ALL=C.UTF-8 LANG=C compile gcc -g -Werror
	cmp a.o ../tree/a.o
	expect_text a.d second/inner.h
	expect_no_text a.o "${PWD%/*}"
	CCACHE_DIR=$XDG_CACHE_HOME/numatop-ccache ccache --print-stats >statistics
	expect_text statistics '_cache_hit\s1$'
}

test_a_strict_build_sees_each_header() {
	local compiler

	need_ccache
	enter_tree
	for compiler in gcc clang; do
		echo '#define DIVISOR 1' >second/inner.h
		compile "$compiler" -Werror
		echo '#define DIVISOR 0' >first/inner.h
		expect_complaint zero compile "$compiler" -Werror
		mv first/inner.h second/inner.h
		expect_complaint zero compile "$compiler" -Werror
	done
}

test_a_strict_build_sees_a_comment() {
	need_ccache
	enter_tree
	printf '%s\n' 'int f(int n) { switch (n) { case 1: n++;' '/* fall through */' \
		'default: return n; } }' >a.c
	compile gcc -Wextra -Werror
	sed -i 's/fall through/and so on/' a.c
	expect_complaint fallthrough compile gcc -Wextra -Werror
}

# The HTML report's style sheet and script come in this way.
test_a_file_that_the_assembler_reads_is_not_stale() {
	local text

	need_ccache
	enter_tree
	cp "$REPO/common/output/html/assets.c" a.c
	mkdir -p common/output/html
	touch html.h common/output/html/page.js
	for text in 'the old style' 'the new style'; do
		echo "$text" >common/output/html/page.css
		compile gcc
		expect_text a.o "$text"
	done
}

test_all_works_where_no_cache_can_be_made() {
	enter_tree
	spy_on shellcheck
	touch "$XDG_CACHE_HOME"
	compile gcc -Werror
	scripts
}

run_tests "$@"
