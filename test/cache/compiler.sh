#!/bin/sh
# Stands in for each compiler that has a link in bin/, which the tests and linters put on PATH.
# The Makefile's objects go through ccache. All else, such as a kernel, goes to the compiler.
set -eu

compiler=${0##*/} links=${0%/*}:
while [ "${PATH#*"$links"}" != "$PATH" ]; do
	PATH=${PATH%%"$links"*}${PATH#*"$links"}
done

# HOME is read only here, because the kernel is built without an environment.
can_cache() {
	export CCACHE_DIR="${XDG_CACHE_HOME:-$HOME/.cache}/numatop-ccache" CCACHE_MAXSIZE=1G
	command -v ccache && { [ -d "$CCACHE_DIR" ] || mkdir -p "$CCACHE_DIR"; } && [ -w "$CCACHE_DIR" ]
} >/dev/null 2>&1

case "$*" in
*-DNUMATOP_VERSION=*' -MMD -MP -c -o '*) can_cache || exec "$compiler" "$@" ;;
*) exec "$compiler" "$@" ;;
esac

# Prints the files that the compiler would read now, with colons between them.
inputs() {
	previous=
	for argument; do
		shift
		case "$previous $argument" in
		*' -MMD' | *' -MP' | *' -c' | *' -o' | '-o '*) ;;
		*) set -- "$@" "$argument" ;;
		esac
		previous=$argument
	done
	"$compiler" "$@" -w -M -MT '' | tr -s '\\:\n ' :
}

# By itself ccache overlooks a new header that hides an old one, and a change to a comment such as
# "fall through". Either can bring a warning.
case " $* " in
*' -Werror '*)
	CCACHE_EXTRAFILES=$(inputs "$@")
	export CCACHE_EXTRAFILES
	;;
esac

# They would be part of the key, and the tests of installing set a locale of their own.
unset LANG LC_ALL LC_CTYPE LC_MESSAGES

# An object does not name its checkout, so that every checkout can use it.
CCACHE_NOHASHDIR=1 exec ccache "$compiler" -fdebug-prefix-map="$PWD=." "$@"
