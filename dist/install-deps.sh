#!/bin/bash
# install-deps.sh GROUP...: installs the Debian packages of those groups that are missing.
set -euo pipefail

declare -A PACKAGES=(
	[build]="gcc make libc6-dev pkg-config libnuma-dev libncurses-dev libjansson-dev
		libelf-dev libzstd-dev libdw-dev libiberty-dev libzydis-dev libmicrohttpd-dev"
	[test]="libcmocka-dev jq tmux procps numactl locales xz-utils ncurses-base util-linux g++ lld
		linux-perf binutils-aarch64-linux-gnu libc6-arm64-cross libatomic1-arm64-cross
		chromium"
	[lint]="clang-format clang-tidy shellcheck mandoc"
	[lab]="qemu-system-x86 qemu-system-arm cpio zstd libelf1 gcc-aarch64-linux-gnu linux-perf"
	[bench]="linux-perf time sqlite3"
)

if ! command -v dpkg-query >/dev/null; then
	echo "Not a Debian system, so nothing is installed. Debian's names for what is needed:"
	for group in "$@"; do echo "  ${PACKAGES[$group]}"; done
	exit 0
fi

missing=()
for group in "$@"; do
	for package in ${PACKAGES[$group]}; do
		[[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) = installed* ]] ||
			missing+=("$package")
	done
done
((${#missing[@]})) || exit 0

echo "Installing missing packages: ${missing[*]}"
as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
"${as_root[@]}" apt-get -qq update
"${as_root[@]}" apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null
