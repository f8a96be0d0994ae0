# shellcheck shell=bash
# Reads the tables of commands, options, views, keys and windows from the source, one item a line.

# table_of FILE REGEX: the lines from the one that matches to the end of its definition.
table_of() {
	sed -n "/$2/,/^\t*};/p" "$REPO/$1" | grep . || fail "no /$2/ in $1"
}

table_commands() {
	table_of common/cli/options.c ' commands\[' | sed -n 's/.*\[COMMAND_.*\] = { "\([a-z][^"]*\)".*/\1/p'
}

# Gives the option, and then the name of its value if it takes one.
table_options() {
	table_of common/cli/options.c ' rows\[\]' |
		sed -nE "s/^\t\{ '(.)', NULL,/-\1/; s/^\t\{ 0, \"([^\"]+)\",/--\1/
			s/^(-[^ ]+) (\"([^\"]+)\"|NULL).*/\1 \3/; s/ $//; /^-/p"
}

# table_options_of COMMAND: those that the parser lets it have. "" is the live screen.
table_options_of() {
	local option value

	while read -r option value; do
		[[ $(numatop ${1:+"$1"} --version "$option" ${value:+1} 2>&1) = *'is not an option of'* ]] ||
			printf '%s\n' "$option"
	done < <(table_options)
}

# names_in FILE TABLE
names_in() {
	table_of "$1" " $2\[\]" | sed -n 's/.*\.name = "\([^"]*\)".*/\1/p'
}

table_views() {
	names_in common/view/views.c views
}

table_formats() {
	names_in common/output/formats.c formats
}

# The ends of a range such as 1-5 stand for it.
table_keys() {
	table_of common/tui/keys.c ' key_bindings\[\]' |
		sed -nE 's/^\t\{ [^"]+, "([^"]+)".*/\1/p' | tr ' -' '\n' | sort -u
}

# Gives Intel's number or a dash, and the key that leads there.
table_windows() {
	local window key number=0 last

	last=$(sed -n 's/^#define LAST_CLASSIC_WINDOW //p' "$REPO/include/view/window.h")
	for window in $(table_of include/view/window.h '^enum window_id' | grep -oE 'WINDOW_\w+'); do
		[[ $window != WINDOW_NONE && $window != WINDOW_COUNT ]] || continue
		key=$(sed -n "s/.*\['\(.\)'\] = $window,.*/\U\1/p" "$REPO/common/tui/keys.c")
		# These two have no row among the keys' windows, but code of their own.
		[ "$window" != WINDOW_HOME ] || key=H
		[ "$window" != WINDOW_AREA_CHAINS ] || key=C
		[ "$number" = - ] || number=$((number + 1))
		echo "$number ${key:-Enter}"
		[ "$window" != "$last" ] || number=-
	done
}

# choices_of ARGUMENT...: what numatop offers when it refuses the value that follows them.
choices_of() {
	{ numatop "$@" '?' 2>&1 || true; } |
		sed -nE 's/.*: expected ((one|some) of )?//; T; s/(,| or) /\n/g; p'
}

# expect_same WHAT ACTUAL EXPECTED: the same lines, in any order, and not none.
expect_same() {
	[ "$3" ] || fail "nothing to hold $1 against"
	diff <(sort <<<"$2") <(sort <<<"$3") || fail "$1: '>' is missing, '<' should not be there"
}
