#!/bin/bash
# Runs the commands that the README and the worked example show, and follows the manual's links.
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
	*' -- '*) command=${command/ -- / $brief -- } ;;
	'numatop serve'*) command+="$brief --listen 0" ;;
	*) command+=$brief ;;
	esac
	TERM=xterm script -qec "$command" output >/dev/null || fail "$command:"$'\n'"$(cat output)"
}

test_the_readmes_commands_run() {
	local command commands

	printf '#!/bin/sh\nspinner 0.2\n' >benchmark
	chmod +x benchmark
	cp "$RECORDINGS/zen4.rec" before.rec
	cp "$RECORDINGS/zen4-worse.rec" after.rec
	start spinner 600
	mapfile -t commands < <(sed -n "s/4711/$STARTED/; s/^    numatop/numatop/p" "$REPO/README.md"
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

test_make_demo_shows_a_finding_and_make_run_this_machine() {
	screen_open 100 24 "cd '$REPO'; unset MAKEFLAGS; make demo && make run; sleep 600"
	screen_expect '^! db runs on node 0'
	screen_press Space a 'migratepages [0-9]+ '
	screen_press q 'LIVE.*'
}

test_the_example_prints_what_the_page_shows() {
	local line

	mkdir dist
	cp "$REPO/dist/demo.rec" dist
	sed -n 's/^    //p' "$REPO/docs/example.md" >shown
	(($(grep -c '^\$ ' shown) > 4))
	while read -r line; do
		echo "$line"
		bash -c "${line#\$ }" | sed 's/ *$//; /^$/d'
	done < <(grep '^\$ ' shown) >printed
	diff -u shown printed
}

test_the_picture_is_of_the_screen_as_it_is() {
	"$REPO/test/demo/picture.sh" | diff -u "$REPO/docs/screen.svg" -
}

test_every_link_leads_somewhere() {
	local page link target anchor

	for page in "$REPO"/README.md "$REPO"/docs/*.md; do
		[ "$page" = "$REPO/README.md" ] || expect_text "$REPO/README.md" "\(docs/${page##*/}\)"
		for link in $(grep -oE '\]\([^):]*\)' "$page" | tr -d ']()' || :); do
			target=${link%#*} anchor=${link#"$target"}
			target=${target:+${page%/*}/$target}
			[ -e "${target:=$page}" ] || fail "$page links to $link"
			[ -z "$anchor" ] || sed -n 's/^#* /#/p' "$target" | tr 'A-Z ' a-z- | tr -d "\`,'" |
				grep -x -- "$anchor" >/dev/null || fail "$page links to $link"
		done
	done
}

run_tests "$@"
