#!/bin/bash
# Fills the lab's cache with whatever it lacks: guest kernels, the module for each, the foreign roots.
# Needs no root and installs nothing.
# shellcheck source-path=SCRIPTDIR
set -euo pipefail
shopt -s inherit_errexit
umask 022 # the guest's unprivileged user must be able to read the foreign roots

here=$(dirname "$(readlink -f "$0")")
source "$here/lib/common.sh"
source "$here/lib/apt.sh"
source "$here/lib/kernel.sh"
source "$here/lib/real_drivers.sh"
source "$here/lib/sysroot.sh"

[ $# = 0 ] || die "takes no arguments"
[ "$(uname -m)" = x86_64 ] || die "the lab needs an x86-64 host"

mkdir -p "$CACHE_DIR"
exec {lock}>"$CACHE_DIR/lock"
flock "$lock"

# Everything is made here and then renamed into place, so an interrupted run leaves no half.
WORK_DIR=$CACHE_DIR/unfinished
rm -rf "$WORK_DIR"
mkdir "$WORK_DIR"
trap 'rm -rf "$WORK_DIR"' EXIT

[ -d "$SOURCE_DIR" ] || fetch_source
[ -d "$(kernel_dir x86_64 real)" ] || build_real_kernel
for arch in x86_64 arm64 ppc64le; do
	for series in ${STOCK_SERIES[$arch]}; do
		[ -d "$(kernel_dir "$arch" "$series")" ] || fetch_kernel "$arch" "$series"
		[ -f "$(module_file "$arch" "$series")" ] || build_module "$arch" "$series"
	done
	[[ $arch = x86_64 || -d $(sysroot_dir "$arch") ]] || fetch_sysroot "$arch"
done
