#!/bin/bash
# The completions against the table of options, typed into a real bash and a real zsh.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"
# shellcheck source=support/tables.sh
. "$REPO/test/cli/support/tables.sh"
# shellcheck source=../lib/screen.sh
. "$REPO/test/lib/screen.sh"

# In both shells C-t inserts every match, and `answer` sends its arguments back through a pipe.
open_shell() {
	mkdir -p work/folder functions
	touch work/night.rec 'work/two words.rec'
	mkfifo answers
	exec {ANSWERS}<>answers
	printf '%s\n' 'cd work' 'answer() { printf "%s\n" "$@" END >../answers; }' >rc
	case $1 in
	bash)
		printf '%s\n' ". '$REPO/dist/completion/numatop.bash'" \
			"bind '\"\\C-t\": insert-completions'" 'answer' >>rc
		screen_open 200 50 'INPUTRC=/dev/null HISTFILE= bash --rcfile rc'
		;;
	zsh)
		command -v zsh >/dev/null || skip "no zsh; make test installs it"
		cp "$REPO/dist/completion/numatop.zsh" functions/_numatop
		cat - rc >.zshrc <<-'END'
			fpath=($PWD/functions $fpath)
			autoload compinit && compinit -u -D
			insert_all() { _main_complete; compstate[insert]=all; compstate[list]=; }
			zle -C insert-all complete-word insert_all
			bindkey -e
			bindkey '^T' insert-all
		END
		echo answer >>.zshrc
		screen_open 200 50 'ZDOTDIR=$PWD zsh -d'
		;;
	esac
	read_answer >/dev/null
}

read_answer() {
	local line

	while read -r -t "${TEST_PATIENCE_S:-60}" -u "$ANSWERS" line; do
		[ "$line" != END ] || return 0
		printf '%s\n' "$line"
	done
	fail "the shell does not answer: $(screen_tmux capture-pane -p)"
}

# matches TEXT: what the last word of `numatop TEXT` can become.
matches() {
	local words

	# The dot makes an empty last word count.
	read -ra words <<<"numatop $1."
	screen_keys -l "numatop $1" ';' send-keys C-t C-a 'answer ' Enter
	read_answer | tail -n "+${#words[@]}"
}

# expect_matches TEXT EXPECTED...
expect_matches() {
	expect_same "numatop $1" "$(matches "$1")" "$(printf '%s\n' "${@:2}")"
}

check_commands_and_options() {
	local command

	expect_matches '' "$(table_commands)"
	for command in '' $(table_commands); do
		expect_same "numatop $command -" "$(matches "$command -" | tr -d =)" \
			"$(table_options_of "$command")"
	done
}

# accepted_formats ARGUMENT...: those that this command does not refuse.
accepted_formats() {
	local format

	for format in $(table_formats); do
		[[ $(numatop "$@" --format "$format" 2>&1) = *", not $format" ]] || echo "$format"
	done
}

check_choices() {
	local option

	for option in -s --sampler --event --group-by --format --view --sort; do
		expect_matches "report $option " "$(choices_of report "$option")"
	done
	expect_matches '-l ' 0 1 2
	expect_matches 'report --view nodes --sort ' "$(choices_of report --view nodes --sort)"
	expect_matches 'report --view=l3,nodes --sort ' "$(choices_of report --view l3 --sort)"
	expect_matches 'diff --view ' "$(choices_of diff --view)"
	expect_matches 'diff --sort ' "$(choices_of diff a b --sort)"
	expect_matches 'diff --format ' "$(accepted_formats diff a b)"
	expect_matches 'doctor --format ' "$(accepted_formats doctor --sysroot missing)"
	expect_matches 'report --format=j' --format=json
	expect_matches 'report --view nodes,no' nodes,node_matrix
	expect_matches 'report --view nodes,areas,ad' nodes,areas,advice
	expect_matches '-u roo' root
}

# Nothing but a value may follow an option that takes one, and a file where it takes a file.
check_values() {
	local command option value
	local -A seen=()

	table_options >options
	for command in '' $(table_commands); do
		for option in $(table_options_of "$command"); do
			[ -z "${seen[$option]:-}" ] || continue
			seen[$option]=yes
			value=$(sed -n "s/^$option //p" options)
			case $value in
			FILE) expect_matches "$command $option nig" night.rec ;;
			DIR) expect_equal "$(matches "$command $option " | tr -d /)" folder ;;
			'') [ "$option" = --version ] || expect_matches "$command $option --vers" --version ;;
			*) expect_matches "$command $option --vers" --vers ;;
			esac
		done
	done
}

check_operands() {
	expect_matches 'replay nig' night.rec
	expect_matches 'diff night.rec tw' 'two words.rec'
	expect_matches 'report nig' nig
	expect_matches 'report -- spinne' spinner
	expect_matches 'record -o a.rec -- spinner nig' night.rec
}

check_shell() {
	open_shell "$1"
	check_commands_and_options
	check_choices
	check_values
	check_operands
}

test_bash() {
	check_shell bash
}

test_zsh() {
	check_shell zsh
}

run_tests "$@"
