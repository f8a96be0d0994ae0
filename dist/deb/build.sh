#!/bin/bash
# build.sh BINARY VERSION DIRECTORY: makes a Debian package there. It needs no root.
set -euo pipefail
umask 022

MAINTAINER='The numatop project <numatop@example.org>'

die() {
	echo "make deb: $*" >&2
	exit 2
}

stage_files() {
	local doc=$ROOT/usr/share/doc/numatop

	DESTDIR=$ROOT BINDIR=/usr/bin DATADIR=/usr/share MANDIR=/usr/share/man \
		DOCDIR=/usr/share/doc/numatop BASHDIR=/usr/share/bash-completion/completions \
		ZSHDIR=/usr/share/zsh/vendor-completions UNITDIR=/usr/lib/systemd/system \
		dist/install.sh install "$BINARY" >/dev/null
	# Debian's kernels need it, unless they are told otherwise.
	install -D -m 644 -t "$ROOT/usr/lib/systemd/system/numatop.service.d" dist/paranoid.conf
	strip --remove-section=.comment --remove-section=.note "$ROOT/usr/bin/numatop" "$ROOT"/usr/lib/numatop/*.so
	mv "$doc/LICENSE" "$doc/copyright"
	cat >"$doc/changelog" <<-END
		numatop ($VERSION) unstable; urgency=medium

		  * Package of numatop $VERSION.

		 -- $MAINTAINER  $(date -R -u -d "@$SOURCE_DATE_EPOCH")
	END
	gzip -9n "$doc/changelog" "$ROOT/usr/share/man/man8/numatop.8"
}

# dpkg-shlibdeps insists on a source package around it.
library_dependencies() (
	cd "$WORK"
	printf 'Source: numatop\n\nPackage: numatop\nArchitecture: any\n' >debian/control
	dpkg-shlibdeps -O debian/numatop/usr/{bin/numatop,lib/numatop/*.so} |
		 sed -n 's/^shlibs:Depends=//p'
)

# `numatop serve` loads libmicrohttpd itself, where dpkg-shlibdeps cannot see it.
loaded_dependency() {
	local soname owner

	soname=$(grep -aoE 'libmicrohttpd\.so\.[0-9]+' "$BINARY") || return 0
	owner=$(dpkg-query --search "*/${soname%%$'\n'*}") || die "no package has $soname"
	echo ", ${owner%%:*}"
}

stage_control() {
	local size depends

	size=$(du -sk --apparent-size "$ROOT" | cut -f 1)
	install -D -m 755 -t "$ROOT/DEBIAN" dist/deb/{postinst,prerm,postrm}
	depends=$(library_dependencies)
	depends+=$(loaded_dependency)
	(cd "$ROOT" && find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum >DEBIAN/md5sums)
	cat - dist/deb/control >"$ROOT/DEBIAN/control" <<-END
		Package: numatop
		Version: $VERSION
		Architecture: $ARCHITECTURE
		Maintainer: $MAINTAINER
		Installed-Size: $size
		Depends: $depends
	END
}

(($# == 3)) || die "usage: $0 BINARY VERSION DIRECTORY"
BINARY=$1 VERSION=$2
command -v dpkg-shlibdeps >/dev/null || die "needs Debian's package dpkg-dev"
"$BINARY" --version >/dev/null 2>&1 ||
	die "$BINARY does not run here, so its libraries cannot be looked up"
ARCHITECTURE=$(dpkg --print-architecture)
# With a fixed time, one commit always gives the same package.
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct -- . 2>/dev/null || true)}
export SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(stat -c %Y Makefile)}

WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
ROOT=$WORK/debian/numatop
stage_files
stage_control
dpkg-deb --root-owner-group --build "$ROOT" "$3/numatop_${VERSION}_$ARCHITECTURE.deb"
