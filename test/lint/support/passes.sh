# shellcheck shell=bash
# Remembers which checks passed, by a digest of all that they read. A failure is never remembered.

PASSES=${XDG_CACHE_HOME:-$HOME/.cache}/numatop-lint

# identify TOOL: prints what tells one build of it from another. LLVM's tools also name the host.
identify() {
	"$1" --version | grep -v 'Host CPU'
	stat -L -c '%s %Y' "$(command -v "$1")"
}

# check_once DESCRIBE COMMAND...: runs the command, unless it has passed before while the function
# DESCRIBE printed the same. If DESCRIBE fails, the command just runs.
check_once() {
	local key again

	key=$(key_of "$@") || key=
	if [[ $key && -e $PASSES/$key ]]; then
		touch -c "$PASSES/$key"
		return 0
	fi
	"${@:2}" || return
	# A file that was saved during the check may not be the one that passed.
	again=$(key_of "$@") || return 0
	[ "$again" != "$key" ] || { mkdir -p "$PASSES" && touch "$PASSES/$key"; } || true
}

key_of() {
	local description

	description=$("$1") || return
	printf '%s\0' "$description" "${@:2}" | sha256sum | cut -c 1-64
}

forget_unused_passes() {
	[ ! -d "$PASSES" ] || find "$PASSES" -type f -mtime +30 -delete
}

# check_each FUNCTION FILE...: calls it for every file, $JOBS at a time, and fails unless all calls
# pass. It shows what the others printed, each in one piece.
check_each() {
	local limit=${JOBS:-$(nproc)} passed file

	forget_unused_passes
	passed=$(
		for file in "${@:2}"; do
			(($(jobs -rp | wc -l) < limit)) || wait -n || true
			name_if_clean "$1" "$file" &
		done
		wait
	)
	[ "$(grep -c . <<<"$passed")" = $(($# - 1)) ]
}

name_if_clean() {
	local output

	if output=$("$1" "$2" 2>&1); then
		echo "$2"
	else
		echo "$output"$'\n'"not clean: $2" >&2
	fi
}
