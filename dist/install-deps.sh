#!/bin/bash
# install-deps.sh GROUP...: installs the packages of those groups that are missing, with apt or dnf.
set -euo pipefail

declare -A APT_PACKAGES=(
	[build]="gcc make libc6-dev pkg-config libnuma-dev libncurses-dev libjansson-dev
		libelf-dev libzstd-dev libdw-dev libiberty-dev liblzma-dev libzydis-dev libmicrohttpd-dev
		libdebuginfod1"
	[test]="libcmocka-dev jq tmux procps numactl locales xz-utils ncurses-base util-linux util-linux-extra g++ lld
		linux-perf binutils-aarch64-linux-gnu libc6-arm64-cross libatomic1-arm64-cross
		chromium firefox-esr prometheus prometheus-node-exporter curl systemd zsh git dpkg-dev lintian ccache
		debuginfod iproute2 libjemalloc2 poppler-utils"
	[lint]="clang clang-format clang-tidy shellcheck mandoc"
	[lab]="qemu-system-x86 qemu-system-arm qemu-system-ppc cpio zstd libelf1 linux-perf
		gcc-aarch64-linux-gnu gcc-powerpc64le-linux-gnu
		flex bison bc redis-server postgresql-common postgresql-15"
	[fuzz]="clang libclang-rt-dev llvm"
	[bench]="linux-perf time sqlite3 numatop"
)

# Prometheus's package has had several names, so it is asked for by a file.
declare -A DNF_PACKAGES=(
	[build]="gcc make glibc-devel pkgconf-pkg-config numactl-devel ncurses-devel jansson-devel
		elfutils-libelf-devel libzstd-devel elfutils-devel binutils-devel zydis-devel
		libmicrohttpd-devel xz-devel elfutils-debuginfod-client"
	[test]="libcmocka-devel libasan libubsan jq tmux procps-ng numactl glibc-locale-source xz
		ncurses-base util-linux gcc-c++ lld perf binutils-aarch64-linux-gnu chromium firefox
		/usr/bin/promtool golang-github-prometheus-node-exporter curl systemd zsh git ccache
		elfutils-debuginfod iproute jemalloc glibc-static poppler-utils"
	[lint]="clang clang-tools-extra ShellCheck mandoc"
	[lab]="" # it takes its kernels from apt
	[fuzz]="clang compiler-rt llvm"
	[bench]="perf time sqlite numatop"
)

# Debian starts these at once, some on every address. The tests start their own, on loopback or in a guest.
declare -A UNWANTED_SERVICES=([prometheus]=prometheus [prometheus-node-exporter]=prometheus-node-exporter
	[redis-server]=redis-server [postgresql-common]=postgresql)

die() {
	echo "${0##*/}: $*" >&2
	exit 2
}

as_root() {
	if ((EUID == 0)); then
		"$@"
	elif command -v sudo >/dev/null; then
		sudo "$@"
	else
		die "installing needs root, and there is no sudo"
	fi
}

apt_names() {
	echo "${APT_PACKAGES[$1]}"
}

apt_has() {
	[[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) = installed* ]]
}

apt_install() {
	local package service

	as_root apt-get -qq update
	as_root env DEBIAN_FRONTEND=noninteractive \
		apt-get -qq install --no-install-recommends "$@" >/dev/null
	for package in "$@"; do
		service=${UNWANTED_SERVICES[$package]:-}
		[ -n "$service" ] || continue
		echo "Turning off the service $service, which only came with its package"
		as_root systemctl --quiet disable "$service"
		[ ! -d /run/systemd/system ] || as_root systemctl stop "$service"
	done
}

dnf_names() {
	echo "${DNF_PACKAGES[$1]}"
}

dnf_has() {
	rpm -q --whatprovides "$1" >/dev/null 2>&1
}

# Not strict, because not every distribution has the optional libraries.
dnf_install() {
	as_root dnf -q -y --setopt=strict=0 --setopt=install_weak_deps=False install "$@"
}

(($#)) || die "name one or more groups: ${!APT_PACKAGES[*]}"
for group in "$@"; do
	[[ $group && -v APT_PACKAGES[$group] ]] ||
		die "no group '$group'; the groups are: ${!APT_PACKAGES[*]}"
done

# Either family can have the other's tools, but only its own database lists them.
if apt_has dpkg; then
	manager=apt
elif command -v dnf >/dev/null && dnf_has rpm; then
	manager=dnf
else
	echo "Neither apt nor dnf is here, so nothing is installed. Debian's names for what is needed:"
	for group in "$@"; do echo "  $(apt_names "$group")"; done
	exit 0
fi

missing=()
for group in "$@"; do
	for package in $("${manager}_names" "$group"); do
		[[ " ${missing[*]} " = *" $package "* ]] || "${manager}_has" "$package" ||
			missing+=("$package")
	done
done
((${#missing[@]})) || exit 0

echo "Installing missing packages: ${missing[*]}"
"${manager}_install" "${missing[@]}"
