#!/bin/bash
# build.sh x86_64|arm64: puts the workloads and numatop in build/lab/ARCH/bin, for guest.sh.
# shellcheck source-path=SCRIPTDIR
set -euo pipefail
shopt -s nullglob

source "$(dirname "$(readlink -f "$0")")/lib/common.sh"

# Frame pointers let the kernel collect the workloads' call chains.
WORKLOAD_FLAGS=(-std=gnu11 -O2 -g -fno-omit-frame-pointer -Wall -Wextra -Werror -D_GNU_SOURCE)

# build_workloads BIN_DIR COMPILER...
build_workloads() {
	local bin=$1 source

	shift
	mkdir -p "$bin"
	for source in test/lab/load/*.c test/load/*.c; do
		"$@" "${WORKLOAD_FLAGS[@]}" -o "$bin/$(basename "$source" .c)" "$source" \
			-lnuma -pthread
	done
}

build_x86_64() {
	build_workloads "$(bin_dir x86_64)" cc
	make -s -j "$(nproc)" BUILD=build
	ln -sfr build/{numatop,libnumatop-tracker.so} "$(bin_dir x86_64)"
}

build_arm64() {
	local product=build/lab/arm64/product sysroot compiler

	sysroot=$(sysroot_dir)
	[ -d "$sysroot" ] || die "no arm64 sysroot in $CACHE_DIR: run $LAB_DIR/setup.sh"
	compiler=(aarch64-linux-gnu-gcc --sysroot="$sysroot")
	build_workloads "$(bin_dir arm64)" "${compiler[@]}"
	PKG_CONFIG_PATH='' PKG_CONFIG_SYSROOT_DIR=$sysroot \
		PKG_CONFIG_LIBDIR=$sysroot/usr/lib/aarch64-linux-gnu/pkgconfig \
		make -s -j "$(nproc)" BUILD="$product" CC="${compiler[*]}"
	ln -sfr "$product"/{numatop,libnumatop-tracker.so} "$(bin_dir arm64)"
}

cd "$REPO_DIR"
case $* in
x86_64) build_x86_64 ;;
arm64) build_arm64 ;;
*) die "usage: build.sh x86_64|arm64" ;;
esac
