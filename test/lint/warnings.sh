#!/bin/bash
# warnings.sh quick|all: builds with warnings as errors, with gcc and with clang.
#   quick  for this machine, with every optional library and with none
#   all    for x86-64 and arm64, with every subset of them
# shellcheck source-path=SCRIPTDIR source-path=SCRIPTDIR/../lab
set -euo pipefail
shopt -s inherit_errexit

source "$(dirname "$0")/../lab/lib/common.sh"
source "$LAB_DIR/lib/apt.sh"
source "$LAB_DIR/lib/sysroot.sh"

OPTIONAL=(LIBDW LIBIBERTY LZMA ZYDIS MICROHTTPD)
EVERY=$(((1 << ${#OPTIONAL[@]}) - 1))
# The lab's arm64 root has no optional library, so this check has a root of its own.
ARM64_PACKAGES=("${SYSROOT_LIBRARIES[@]}" libdw-dev libiberty-dev liblzma-dev libzydis-dev
	libmicrohttpd-dev)
ARM64_ROOT=$CACHE_DIR/libraries-arm64-$(echo "${ARM64_PACKAGES[@]}" | digest)

fetch_arm64_root() {
	mkdir -p "$CACHE_DIR"
	WORK_DIR=$(mktemp -d -p "$CACHE_DIR")
	trap 'rm -rf "$WORK_DIR"' EXIT
	apt_prepare arm64
	apt_unpack_with_dependencies arm64 "$WORK_DIR/root" "${ARM64_PACKAGES[@]}"
	make_links_relative "$WORK_DIR/root"
	mv -T "$WORK_DIR/root" "$ARM64_ROOT"
}

# build NAME COMPILER SUBSET: bit N of SUBSET stands for OPTIONAL[N].
build() {
	local directory=${BUILD:-build/strict}/$1 choices=() affected bit

	for bit in "${!OPTIONAL[@]}"; do
		choices+=("WITH_${OPTIONAL[bit]}=")
		((($3 >> bit & 1) == 0)) || choices[bit]+=yes
	done
	# Only the files that ask about a library, and their includers, are compiled again.
	mapfile -t affected < <(grep -rl HAVE_ include common ./*/*.[ch])
	MAKEFLAGS='' make -s --no-print-directory -j "${JOBS:-$(nproc)}" BUILD="$directory" CC="$2" \
		CFLAGS='-O2 -Werror' LDFLAGS=-Wl,--fatal-warnings "${choices[@]}" \
		FEATURE_STAMP= "${affected[@]/#/--assume-new=}" ||
		die "not clean: $2 ${choices[*]}"
}

# check NAME COMPILER
check() {
	local subset

	for subset in "${SUBSETS[@]}"; do build "$1" "$2" "$subset"; done
	echo "no warnings: $1, with ${#SUBSETS[@]} sets of libraries"
}

cd "$REPO_DIR"
case $* in
quick) SUBSETS=(0 "$EVERY") ;;
all) mapfile -t SUBSETS < <(seq 0 "$EVERY") ;;
*) die "usage: warnings.sh quick|all" ;;
esac
[[ $1 = quick || $(uname -m) = x86_64 ]] || die "the whole matrix needs an x86-64 host"

check gcc gcc
check clang clang
[ "$1" = all ] || exit 0

[ -d "$ARM64_ROOT" ] || fetch_arm64_root
export PKG_CONFIG_PATH='' PKG_CONFIG_SYSROOT_DIR=$ARM64_ROOT
export PKG_CONFIG_LIBDIR=$ARM64_ROOT/usr/lib/aarch64-linux-gnu/pkgconfig
check gcc-arm64 "aarch64-linux-gnu-gcc --sysroot=$ARM64_ROOT"
check clang-arm64 "clang --target=aarch64-linux-gnu --sysroot=$ARM64_ROOT"
