#!/bin/bash
# build.sh x86_64|arm64|ppc64le: puts the workloads and numatop in build/lab/ARCH/bin, for guest.sh.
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
		# Those are for the software sampler, which does not decode POWER.
		[[ $bin != */ppc64le/* || $source == test/lab/* ]] || continue
		"$@" "${WORKLOAD_FLAGS[@]}" -o "$bin/$(basename "$source" .c)" "$source" \
			-lnuma -pthread
	done
}

build_x86_64() {
	build_workloads "$(bin_dir x86_64)" cc
	make -s -j "$(nproc)" BUILD=build
	ln -sfr build/{numatop,libnumatop-tracker.so} "$(bin_dir x86_64)"
}

# cross_build ARCH
cross_build() {
	local product=build/lab/$1/product sysroot compiler

	sysroot=$(sysroot_dir "$1")
	[ -d "$sysroot" ] || die "no $1 sysroot in $CACHE_DIR: run $LAB_DIR/setup.sh"
	compiler=("${TRIPLET[$1]}-gcc" --sysroot="$sysroot")
	build_workloads "$(bin_dir "$1")" "${compiler[@]}"
	PKG_CONFIG_PATH='' PKG_CONFIG_SYSROOT_DIR=$sysroot \
		PKG_CONFIG_LIBDIR=$sysroot/usr/lib/${TRIPLET[$1]}/pkgconfig \
		make -s -j "$(nproc)" BUILD="$product" CC="${compiler[*]}"
	ln -sfr "$product"/{numatop,libnumatop-tracker.so} "$(bin_dir "$1")"
}

cd "$REPO_DIR"
case $* in
x86_64) build_x86_64 ;;
arm64 | ppc64le) cross_build "$1" ;;
*) die "usage: build.sh x86_64|arm64|ppc64le" ;;
esac
