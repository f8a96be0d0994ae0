# shellcheck shell=bash
# For arm64 and ppc64le, the tree that is both the cross-compiler's sysroot and the guest's root.
# Any change to this file makes setup.sh build a new tree.

SYSROOT_LIBRARIES=(libc6-dev libnuma-dev libncurses-dev libjansson-dev libelf-dev libzstd-dev)
# libc-bin has the C.UTF-8 locale.
SYSROOT_PROGRAMS=(bash dash coreutils diffutils findutils util-linux mount grep sed mawk procps
	sysvinit-utils jq tmux numactl ncurses-base ncurses-bin busybox-static libc-bin linux-perf)

# An absolute link would lead the linker out of the tree, and it would silently link statically.
make_links_relative() {
	local root=$1 link

	find "$root" -type l -lname '/*' -print0 | while IFS= read -r -d '' link; do
		ln -sfnr "$root$(readlink "$link")" "$link"
	done
}

# What the packages' install scripts would have made.
configure_sysroot() {
	local root=$1

	ln -s mawk "$root/usr/bin/awk"
	printf '%s\n' root:x:0:0:root:/root:/bin/bash \
		nobody:x:65534:65534:nobody:/nonexistent:/bin/false >"$root/etc/passwd"
	printf '%s\n' root:x:0: nogroup:x:65534: >"$root/etc/group"
	mkdir -p "$root/root" "$root/var/tmp"
}

# fetch_sysroot ARCH
fetch_sysroot() {
	local root=$WORK_DIR/sysroot

	apt_prepare "${DEBIAN_ARCH[$1]}"
	apt_unpack_with_dependencies "${DEBIAN_ARCH[$1]}" "$root" \
		"${SYSROOT_LIBRARIES[@]}" "${SYSROOT_PROGRAMS[@]}"
	rm -rf "$root"/usr/share/{doc,info,locale,man}
	make_links_relative "$root"
	configure_sysroot "$root"
	mv -T "$root" "$(sysroot_dir "$1")"
}
