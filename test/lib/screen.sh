# shellcheck shell=bash
# Drives the TUI in a tmux server of the test's own.

screen_tmux() {
	tmux -u -S "$PWD/tmux.socket" -f /dev/null "$@"
}

# screen_open COLUMNS LINES SHELL_COMMAND
screen_open() {
	at_end "tmux -S '$PWD/tmux.socket' kill-server"
	SHELL=/bin/bash LC_ALL=C.UTF-8 screen_tmux new-session -d -x "$1" -y "$2" "$3"
}

screen_keys() {
	screen_tmux send-keys "$@"
}

# screen_shows REGEX: also leaves the screen in the file `screen`.
screen_shows() {
	screen_tmux capture-pane -p >screen && grep -aqE -- "$1" screen
}

# screen_expect REGEX: waits for it.
screen_expect() {
	(wait_for screen_shows "$1") || fail "the screen:"$'\n'"$(cat screen)"
}

# screen_press KEY... REGEX
screen_press() {
	screen_keys "${@:1:$#-1}"
	screen_expect "${*: -1}"
}

# screen_mouse BUTTON COLUMN LINE, in whichever encoding was asked for.
screen_mouse() {
	if [ "$(screen_tmux display -p '#{mouse_sgr_flag}')" = 1 ]; then
		screen_keys -l $'\e'"[<$1;$2;$3M"$'\e'"[<$1;$2;$3m"
	else
		# shellcheck disable=SC2046
		screen_keys -H 1b 5b 4d $(printf '%x ' $((32 + $1)) $((32 + $2)) $((32 + $3))) \
			1b 5b 4d 23 $(printf '%x ' $((32 + $2)) $((32 + $3)))
	fi
}
