#!/bin/bash
# install.sh install|uninstall BINARY: copies or removes numatop's files, which one list names.
# dist.mk passes the directories in the environment.
set -euo pipefail
shopt -s nullglob globstar
umask 022

die() {
	echo "${0##*/}: $*" >&2
	exit 2
}

# each_file ACTION: calls ACTION MODE SOURCE TARGET.
each_file() {
	local file

	"$1" 755 "$BINARY" "$BINDIR/numatop"
	# The program looks for it there, from wherever it is itself.
	"$1" 644 "${BINARY%/*}/libnumatop-tracker.so" "$TRACKER_DIR/libnumatop-tracker.so"
	"$1" 644 numatop.8 "$MANDIR/man8/numatop.8"
	"$1" 644 dist/completion/numatop.bash "$BASHDIR/numatop"
	"$1" 644 dist/completion/numatop.zsh "$ZSHDIR/_numatop"
	for file in README.md LICENSE docs/**; do
		[ -d "$file" ] || "$1" 644 "$file" "$DOCDIR/$file"
	done
	for file in dist/{demo*.rec,paranoid.conf} dist/{prometheus,grafana,kubernetes}/*; do
		"$1" 644 "$file" "$DATADIR/numatop/${file#dist/}"
	done
	"$1" 644 dist/numatop.service "$UNITDIR/numatop.service"
}

# Points a unit at the installed program, in systemd's quoting.
relocate_unit() {
	local line program=${BINDIR//%/%%}/numatop

	[[ $program != *[[:space:]]* ]] || program=\"$program\"
	while IFS= read -r line || [ "$line" ]; do
		[[ $line != ExecStart=/usr/bin/numatop* ]] ||
			line=ExecStart=$program${line#ExecStart=/usr/bin/numatop}
		printf '%s\n' "$line"
	done
}

install_file() {
	if [[ $2 = *.service ]]; then
		relocate_unit <"$2" | install -D -m "$1" /dev/stdin "$DESTDIR$3"
	else
		install -D -m "$1" "$2" "$DESTDIR$3"
	fi
}

remove_file() {
	rm -f -- "$DESTDIR$3"
}

# Directories such as bin are shared with other programs, and stay.
remove_own_directories() {
	local directory

	for directory in "$DOCDIR/docs" "$DATADIR/numatop" "$TRACKER_DIR"; do
		[ ! -d "$DESTDIR$directory" ] || find "$DESTDIR$directory" -type d -empty -delete
	done
	[ ! -d "$DESTDIR$DOCDIR" ] || rmdir --ignore-fail-on-non-empty -- "$DESTDIR$DOCDIR"
}

[[ $# = 2 && $1 =~ ^(un)?install$ && -v DESTDIR ]] || die "run make install or make uninstall"
BINARY=$2
for place in BINDIR DATADIR MANDIR DOCDIR BASHDIR ZSHDIR UNITDIR; do
	[[ ${!place} = /* ]] || die "$place is '${!place}', but it and PREFIX must start with /"
done
TRACKER_DIR=$(dirname "$BINDIR")/lib/numatop
# Some shells leave the ~ of DESTDIR=~/stage alone, and a directory of that name is a trap.
[[ $DESTDIR != \~* ]] || die "DESTDIR is '$DESTDIR'; write \$HOME for the ~"

if [ "$1" = install ]; then
	each_file install_file
	echo "Installed $DESTDIR$BINDIR/numatop"
else
	each_file remove_file
	remove_own_directories
fi
