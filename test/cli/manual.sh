#!/bin/bash
# --help and the manual page against the tables of options, views, keys and windows.
# completion.sh does the same for the shells.
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"
# shellcheck source=support/tables.sh
. "$REPO/test/cli/support/tables.sh"

# The manual describes these in running text. Any other needs an entry in a list.
IN_PROSE='-h --help --version --sysroot --self-test'

# section TITLE
section() {
	sed -n "/^\.Sh $1\$/,/^\.Sh /p" "$REPO/numatop.8"
}

# The options that the mdoc on standard input marks up.
flags() {
	grep -oE '\bFl -?[a-z][a-z-]*' | sed 's/Fl /-/' | sort -u
}

# entry OPTION: its heading and its text.
entry() {
	awk -v flag="Fl ${1#-} " '/^\.(It|El)/ { is_in = index($0 " ", flag) } is_in' "$REPO/numatop.8"
}

# The fixed words in the entry of OPTION, other than the names of commands.
entry_words() {
	entry "$1" | sed -n 's/^\.\(.* \)\?Cm //p' | grep -oE '\b[a-z][a-z0-9_]*' |
		grep -vxFf <(table_commands) | sort -u
}

# Gives the number or the dash, and the key, for each window of the manual's table.
manual_windows() {
	section WINDOWS | awk -F ' Ta ' '/^\.It [-0-9]/ {
		for (i = split($3, ways, "; "); i; i--) {
			sub(/ .*/, "", ways[i])
			print substr($1, 5), ways[i]
		}
	}'
}

test_the_tables_are_read_whole() {
	expect_equal "$(table_options | wc -l)" \
		"$(table_of common/cli/options.c ' rows\[\]' | grep -c $'^\t{')"
	expect_equal "$(table_windows | wc -l)" \
		"$(table_of common/view/windows.c ' windows\[WINDOW_COUNT\] =' | grep -c $'^\t\\[WINDOW_')"
}

test_help_has_every_command_option_and_view() {
	numatop --help >help.txt
	expect_same commands "$(sed -n 's/^  numatop \([a-z]\+\) .*/\1/p' help.txt)" "$(table_commands)"
	expect_same options "$(grep -oE '^  -[a-z-]+( [A-Z][^ ]*)?' help.txt | cut -c 3-)" \
		"$(table_options)"
	expect_same views "$(all_views | xargs -n 1)" "$(table_views)"
}

test_help_has_every_choice() {
	local option choice

	for option in -s --sampler --event --group-by --format; do
		numatop --help | grep -e "^  $option " >line
		choices_of report "$option" | grep . >choices
		while read -r choice; do expect_text line "\b$choice\b"; done <choices
	done
}

test_manual_has_every_command() {
	expect_same SYNOPSIS "$(section SYNOPSIS | sed -n 's/^\.Cm //p' | sort -u)" "$(table_commands)"
	expect_same DESCRIPTION "$(section DESCRIPTION | sed -n 's/^\.It Cm //p')" "$(table_commands)"
}

test_manual_has_every_option_and_no_other() {
	local options

	options=$(table_options | cut -d ' ' -f 1)
	expect_same "options that it names" "$(flags <"$REPO/numatop.8")" "$options"
	expect_same "options with an entry" \
		"$({ grep '^\.It ' "$REPO/numatop.8" | flags; tr ' ' '\n' <<<"$IN_PROSE"; } | sort -u)" \
		"$options"
}

test_manual_gives_each_command_only_its_own_options() {
	local command

	for command in $(table_commands); do
		table_options_of "$command" >own
		section SYNOPSIS | sed -n "/^\.Cm $command\$/,/^\.Nm/p" >synopsis
		! flags <synopsis | grep -vxFf own || fail "numatop $command does not take that"
	done
}

test_manual_has_every_view_and_choice() {
	local option

	expect_same --view "$(entry_words --view)" "$(table_views)"
	expect_same --format "$(entry_words --format | grep -vxFf <(table_views))" "$(table_formats)"
	for option in -s --sampler --event; do
		expect_same "$option" "$(entry_words "$option")" "$(choices_of report "$option")"
	done
	expect_same --group-by "$(entry_words --group-by | grep -vxFf <(table_views))" \
		"$(choices_of report --group-by)"
}

test_manual_has_every_window() {
	expect_same WINDOWS "$(manual_windows)" "$(table_windows)"
}

# A key that opens a window may be in either section. The range 1-4 is inside 1-5.
test_manual_has_every_key() {
	expect_same "KEYS and WINDOWS" "$({
		section KEYS | sed -n 's/\\&//g; s/ No to / /; s/ , / /g; s/^\.It //p' | tr ' ' '\n'
		section KEYS | sed -n 's/.* 1 to \([0-9]\) .*/\1/p'
		manual_windows | cut -d ' ' -f 2
	} | sort -u)" "$(table_keys)"
}

run_tests "$@"
