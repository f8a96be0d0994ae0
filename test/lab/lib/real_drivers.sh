# shellcheck shell=bash
# Builds the lab's own x86 kernel from Debian's source: the unchanged PMU drivers, on the model of
# the registers in ../kernel. The tree stays in the cache, so that a change to the model takes
# only the drivers and a link.

SOURCE_PACKAGE=linux-source-6.12
SOURCE_DIR=$CACHE_DIR/$SOURCE_PACKAGE

fetch_source() {
	local root=$WORK_DIR/source

	apt_prepare amd64
	apt_unpack amd64 "$root" "$SOURCE_PACKAGE"
	# What is left out is half of the tree, and is not built.
	tar -xf "$root/usr/src/$SOURCE_PACKAGE.tar.xz" -C "$root" \
		--exclude='*/drivers/gpu/*.[ch]' --exclude='*/drivers/net/*/*.[ch]' \
		--exclude='*/sound/*/*.[ch]' --exclude='*/boot/dts' --exclude='*/tools/testing'
	cat >>"$root/$SOURCE_PACKAGE/arch/x86/events/Makefile" <<-'MAKE'
		obj-y += lab/
		subdir-ccflags-y += -w -include $(srctree)/arch/x86/events/lab/x86_redirect.h
	MAKE
	mv -T "$root/$SOURCE_PACKAGE" "$SOURCE_DIR"
}

# A clean environment keeps an outer make's CC and CFLAGS out.
make_kernel() {
	env -i PATH="$PATH" make -s -j "$(nproc)" -C "$SOURCE_DIR" "$@"
}

# copy_if_changed SOURCE TARGET: an unchanged file keeps its time, and so is not compiled again.
copy_if_changed() {
	cmp -s "$1" "$2" || cp "$1" "$2"
}

build_real_kernel() {
	local model=$SOURCE_DIR/arch/x86/events/lab result=$WORK_DIR/real file

	say "building the kernel with the real drivers; the first time, this takes some minutes"
	mkdir -p "$model" "$result"
	for file in "$LAB_DIR"/{module,kernel}/*.[ch]; do
		copy_if_changed "$file" "$model/${file##*/}"
	done
	copy_if_changed "$LAB_DIR/kernel/Kbuild.x86" "$model/Kbuild"
	make_kernel KCONFIG_ALLCONFIG="$LAB_DIR/kernel/config" allnoconfig
	make_kernel vmlinux
	cp "$SOURCE_DIR/vmlinux" "$result/kernel"
	# It has the drivers for the root built in, and so needs only busybox.
	apt_prepare amd64
	apt_unpack amd64 "$WORK_DIR/busybox" busybox-static
	make_initrd "$WORK_DIR/busybox" >"$result/initrd"
	mv -T "$result" "$(kernel_dir x86_64 real)"
}
