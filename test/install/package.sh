#!/bin/bash
# `make dist`, and `make deb` in the unpacked tarball. The package is never installed here.
# shellcheck source=support/support.sh
. "$(dirname "$0")/support/support.sh"

VERSION=$(numatop --version | cut -d ' ' -f 2)
SOURCE=$SHARED/numatop-$VERSION

build_tarball() {
	make -s -C "$REPO" dist BUILD="$SHARED"
	tar -xf "numatop-$VERSION.tar.gz"
	make -s -C "$SOURCE" -j "$(nproc)"
}

build_package() {
	make -s -C "$SOURCE" deb
	mv "$SOURCE/build/numatop_${VERSION}_$(dpkg --print-architecture).deb" numatop.deb
	dpkg-deb --raw-extract numatop.deb root
}

need_package() {
	command -v dpkg-shlibdeps >/dev/null || skip "no dpkg-dev"
	once build_tarball
	once build_package
}

test_a_tarball_builds_on_its_own() {
	once build_tarball
	expect_equal "$("$SOURCE/build/numatop" --version)" "numatop $VERSION"
	expect_status 2 make -s -C "$SOURCE" dist 2>errors
	expect_text errors 'needs a git checkout'
}

test_the_package_works() {
	need_package
	mv "$SOURCE" "$SOURCE.away"
	at_end "mv '$SOURCE.away' '$SOURCE'"
	expect_main_job "$SHARED/root/usr"
	expect_hardened "$SHARED/root/usr/bin/numatop"
}

test_the_package_depends_on_each_library() {
	local library owner

	need_package
	dpkg-deb --field "$SHARED/numatop.deb" Depends | tr , '\n' | awk '{ print $1 }' | sort >declared
	objdump -p "$SHARED/root/usr/bin/numatop" | awk '$1 == "NEEDED" { print $2 }' >libraries
	# What it loads when it starts to serve, as the dynamic linker saw it.
	LD_DEBUG=files "$SHARED/root/usr/bin/numatop" serve --listen 127.0.0.1:0 -n 1 --interval 0.1 2>&1 |
		sed -n 's/.*file=\([^ ]*\) .*dynamically loaded by .*numatop .*/\1/p' >>libraries
	while read -r library; do
		owner=$(dpkg-query --search "*/lib/$(cc -print-multiarch)/$library")
		echo "${owner%%:*}"
	done <libraries | sort -u >needed
	expect_text needed '^libmicrohttpd'
	diff needed declared
}

# The script runs against stand-ins for systemd's tools and directory.
test_the_service_is_not_enabled_or_started() {
	local tool

	need_package
	expect_text "$SHARED/root/usr/lib/systemd/system/numatop.service" '^ExecStart=/usr/bin/numatop '
	expect_text "$SHARED/root/usr/lib/systemd/system/numatop.service.d/paranoid.conf" CAP_SYS_ADMIN
	expect_equal "$(find "$SHARED/root" -name '*.wants' -o -name '*.preset')" ''
	for tool in systemctl deb-systemd-invoke deb-systemd-helper; do
		printf '#!/bin/sh\necho "$*" >>calls\n' >"$tool"
		chmod +x "$tool"
	done
	sed "s|/run/systemd/system|$PWD|" "$SHARED/root/DEBIAN/postinst" >postinst
	PATH=$PWD /bin/sh postinst configure ''
	expect_equal "$(cat calls)" '--system daemon-reload'
	PATH=$PWD /bin/sh postinst configure 2.3-3
	expect_equal "$(tail -n 1 calls)" 'try-restart numatop.service'
}

test_the_package_passes_lintian() {
	command -v lintian >/dev/null || skip "no lintian"
	need_package
	lintian --allow-root --fail-on error "$SHARED/numatop.deb"
}

run_tests "$@"
