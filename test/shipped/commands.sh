#!/bin/bash
# Runs the commands that the README and the guide show, and follows the manual's links.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"
# shellcheck source=../lib/screen.sh
. "$REPO/test/lib/screen.sh"

# As it is written, on a terminal, with what would run for long cut short, and on a free port.
run_briefly() {
	local command=${1%%#*} brief='--interval 0.1 -n 2'

	case $command in
	*--self-test*) command+=' || [ $? = 3 ]' ;; # a busy neighbour can fail it
	'numatop doctor'* | 'numatop diff'*) ;;
	*' -i '*) ;;
	*' -- '*) command=${command/ -- / $brief -- } ;;
	'numatop serve'*) command+=" $brief --listen 0" ;;
	*) command+=" $brief" ;;
	esac
	TERM=xterm script -qec "$command" output >/dev/null || fail "$command:"$'\n'"$(cat output)"
}

test_the_commands_of_the_readme_and_the_guide_run() {
	local command commands

	printf '#!/bin/sh\nspinner 0.2\n' >benchmark
	chmod +x benchmark
	cp "$RECORDINGS/zen4.rec" before.rec
	cp "$RECORDINGS/zen4-worse.rec" after.rec
	start spinner 600
	mapfile -t commands < <(sed -n "s/4711/$STARTED/; s/^    \(numatop\b\)/\1/p" "$REPO"/{README,docs/guide}.md
		grep -o '`numatop [^`]*`' "$REPO/README.md" | tr -d '`' )
	((${#commands[@]} > 10))
	for command in "${commands[@]}"; do run_briefly "$command"; done
	expect_text a.html '<html'
	expect_text dump.txt 'spinner'
}

# The tests themselves, the long runs and the installers are run elsewhere.
test_the_readmes_make_targets_exist() {
	local target targets

	targets=$(grep -oE '(^    |`)make [a-z-]+' "$REPO/README.md" | sed 's/.*make //' | sort -u)
	(($(wc -l <<<"$targets") > 10))
	make -C "$REPO" -npq .DEFAULT >rules 2>&1 || :
	for target in $targets; do expect_text rules "^$target:"; done
}

test_make_demo_tells_its_stories_and_make_run_shows_this_machine() {
	screen_open 100 24 "cd '$REPO'; unset MAKEFLAGS; make demo && make run; sleep 600"
	screen_expect 'A misplaced service'
	screen_press Enter '!═'
	screen_press '[' t 0 Enter '!' '^! redis-server runs on node 0'
	screen_press a 'taskset -acp 2-3 [0-9]+'
	screen_press q 'An array on the wrong node'
	screen_press Enter PAUSED
	screen_press Enter f 'make_second +fill_far'
	screen_press q 'False sharing\. Two'
	screen_press Enter labshare
	screen_press s 'false sharing +shared_counters'
	screen_press q 'LIVE.*'
}

test_the_guide_prints_what_it_shows() {
	has_matches 8 '^    \$ ' "$REPO/docs/guide.md"
	"$REPO/test/demo/guide.sh" >printed
	diff -u "$REPO/docs/guide.md" printed
}

test_the_reference_is_that_of_the_code() {
	write_reference | diff -u "$REPO/docs/reference.md" - || fail "run make reference"
}

test_the_picture_is_of_the_screen_as_it_is() {
	"$REPO/test/demo/picture.sh" | diff -u "$REPO/docs/screen.svg" -
}

test_every_link_leads_somewhere() {
	local page link target anchor

	for page in "$REPO"/README.md "$REPO"/docs/{,dev/}*.md; do
		[ "$page" = "$REPO/README.md" ] || expect_text "$REPO/README.md" "\(${page#"$REPO"/}\)"
		for link in $(grep -oE '\]\([^):]*\)' "$page" | tr -d ']()' || :); do
			target=${link%#*} anchor=${link#"$target"}
			target=${target:+${page%/*}/$target}
			[ -e "${target:=$page}" ] || fail "$page links to $link"
			[ -z "$anchor" ] || sed -n 's/^#* /#/p' "$target" | tr 'A-Z ' a-z- | tr -d "\`,'?" |
				grep -x -- "$anchor" >/dev/null || fail "$page links to $link"
		done
	done
}

run_tests "$@"
