# shellcheck shell=bash
# Where the lab keeps things. Sourced by setup.sh, build.sh and guest.sh.

LAB_DIR=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
REPO_DIR=$(cd "$LAB_DIR/../.." && pwd -P)
CACHE_DIR=$(realpath -m "${NUMATOP_LAB_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/numatop-lab}")

say() {
	echo "${0##*/}: $*" >&2
}

die() {
	say "$@"
	exit 2
}

# Cached products carry a digest of their inputs in their name, so that they are rebuilt when
# those change and checkouts of different commits can share one cache.
digest() {
	sha256sum | cut -c 1-12
}

# Of all the lab's code that runs in a guest's kernel.
kernel_code_digest() {
	local LC_ALL=C # fixes the order of the files

	cat "$LAB_DIR"/{module,kernel}/* | digest
}

# kernel_dir ARCH 6.1|6.12|real
kernel_dir() {
	if [ "$2" = real ]; then
		echo "$CACHE_DIR/kernel-$1-real-$(kernel_code_digest)"
	else
		echo "$CACHE_DIR/kernel-$1-$2"
	fi
}

# module_file ARCH SERIES
module_file() {
	echo "$(kernel_dir "$1" "$2")/fakepmu-$(kernel_code_digest).ko"
}

# Debian's names for each architecture, and the series of its stock kernels that the lab boots.
# shellcheck disable=SC2034
declare -A DEBIAN_ARCH=([x86_64]=amd64 [arm64]=arm64 [ppc64le]=ppc64el) \
	KERNEL_FLAVOUR=([x86_64]=amd64 [arm64]=arm64 [ppc64le]=powerpc64le-64k) \
	TRIPLET=([x86_64]=x86_64-linux-gnu [arm64]=aarch64-linux-gnu [ppc64le]=powerpc64le-linux-gnu) \
	STOCK_SERIES=([x86_64]='6.1 6.12' [arm64]='6.1 6.12' [ppc64le]=6.12)

# sysroot_dir arm64|ppc64le
sysroot_dir() {
	echo "$CACHE_DIR/sysroot-$1-$(digest <"$LAB_DIR/lib/sysroot.sh")"
}

# bin_dir ARCH
bin_dir() {
	echo "$REPO_DIR/build/lab/$1/bin"
}

# pack_cpio DIR: writes DIR to standard output as an initramfs.
pack_cpio() {
	(cd "$1" && find . | cpio --create --format=newc --owner=0:0 --quiet)
}
