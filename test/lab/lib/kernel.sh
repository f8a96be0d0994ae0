# shellcheck shell=bash
# Turns Debian's kernel packages into a cache directory that holds
#   kernel         what QEMU boots
#   initrd         busybox and the drivers that mount the guest's root
#   headers        a link into usr/, for building the module
#   fakepmu-*.ko   the module, one file for each state of its source

# In load order. A kernel may have some of them built in.
ROOT_DRIVERS=(virtio_ring virtio virtio_pci_legacy_dev virtio_pci_modern_dev virtio_pci
	netfs fscache 9pnet 9pnet_virtio 9p overlay)

# read_integer FILE OFFSET BYTES
read_integer() {
	echo $(($(od -An -j "$2" -N "$3" -t "u$3" "$1")))
}

# Writes the ELF inside an x86 bzImage to standard output: QEMU boots that directly, which saves
# the seconds of emulated decompression. The offsets are those of the x86 boot protocol.
extract_vmlinux() {
	local image=$1 setup_sectors start length decompress=xz
	local -r xz_first_byte=253 size_trailer=4

	setup_sectors=$(read_integer "$image" 0x1f1 1)
	start=$(((setup_sectors + 1) * 512 + $(read_integer "$image" 0x248 4)))
	length=$(($(read_integer "$image" 0x24c 4) - size_trailer))
	[ "$(read_integer "$image" "$start" 1)" = "$xz_first_byte" ] || decompress=zstd
	dd if="$image" bs=1M iflag=skip_bytes,count_bytes skip="$start" count="$length" \
		status=none | "$decompress" -dc
}

# make_initrd UNPACKED_PACKAGES: writes to standard output. guest.sh appends /init and the job.
make_initrd() {
	local root=$1 tree=$1/initrd driver file

	mkdir -p "$tree"/{bin,drivers}
	cp "$root/bin/busybox" "$tree/bin/"
	: >"$tree/drivers/order"
	for driver in "${ROOT_DRIVERS[@]}"; do
		file=$(find "$root" -path '*/kernel/*' \
			\( -name "$driver.ko" -o -name "$driver.ko.xz" \))
		[ -n "$file" ] || continue
		xz -dcf "$file" >"$tree/drivers/$driver.ko"
		echo "$driver" >>"$tree/drivers/order"
	done
	pack_cpio "$tree"
}

# unpack_kernel ARCH SERIES ROOT: unpacks the current kernel of the series under ROOT.
unpack_kernel() {
	local arch=${DEBIAN_ARCH[$1]} flavour=${KERNEL_FLAVOUR[$1]} series=$2 root=$3
	local meta=linux-image-$series-$flavour image headers common kbuild

	[ "$series" != 6.1 ] || meta=linux-image-$flavour
	apt_prepare amd64
	apt_prepare "$arch"
	image=$(apt_dependency "$arch" "$meta" "^linux-image-${series}[.]")
	headers=${image/image/headers}
	common=$(apt_dependency "$arch" "$headers" '-common$')
	kbuild=$(apt_dependency "$arch" "$headers" '^linux-kbuild')
	apt_unpack "$arch" "$root" "$image" "$headers" "$common" busybox-static
	apt_unpack amd64 "$root" "$kbuild" # these tools run on the host
	# Debian's Makefile names the common headers by their installed path.
	sed -i "s|/usr/src/|\$(dir \$(realpath \$(lastword \$(MAKEFILE_LIST))))../|" \
		"$root/usr/src/$headers/Makefile"
}

# fetch_kernel ARCH SERIES
fetch_kernel() {
	local arch=$1 series=$2 root=$WORK_DIR/unpacked result=$WORK_DIR/kernel

	unpack_kernel "$arch" "$series" "$root"
	mkdir -p "$result/usr/lib"
	if [ "$arch" = x86_64 ]; then
		extract_vmlinux "$root"/boot/vmlinuz-* >"$result/kernel"
	else
		cp "$root"/boot/vmlinu[xz]-* "$result/kernel"
	fi
	make_initrd "$root" >"$result/initrd"
	mv "$root/usr/src" "$result/usr/"
	mv "$root"/usr/lib/linux-kbuild-* "$result/usr/lib/"
	ln -sr "$result"/usr/src/linux-headers-*-"${KERNEL_FLAVOUR[$arch]}" "$result/headers"
	rm -rf "$root"
	mv -T "$result" "$(kernel_dir "$arch" "$series")"
}

# real_driver_files ARCH SERIES: those of the kernel's source that go into the module.
real_driver_files() {
	case $1-$2 in
	arm64-6.12) printf '%s\n' "$SOURCE_DIR"/drivers/perf/arm_{spe,dmc620}_pmu.c ;;
	ppc64le-6.12)
		printf '%s\n' "$SOURCE_DIR"/arch/powerpc/perf/{core-book3s.c,internal.h,isa207-common.[ch]} \
			"$SOURCE_DIR"/arch/powerpc/perf/power{8,9,10}-{pmu.c,events-list.h}
		;;
	esac
}

# build_module ARCH SERIES
build_module() {
	local arch=$1 series=$2 source=$WORK_DIR/module-$1-$2 prefix=${TRIPLET[$1]}- target drivers

	say "building the module for $arch $series"
	target=$(module_file "$arch" "$series")
	mapfile -t drivers < <(real_driver_files "$arch" "$series")
	cp -r "$LAB_DIR/module" "$source"
	((${#drivers[@]} == 0)) || cp "$LAB_DIR"/kernel/*.[ch] "${drivers[@]}" "$source"
	# A clean environment keeps an outer make's CC and CFLAGS out. BTF would need pahole.
	env -i PATH="$PATH" make -s -j "$(nproc)" -C "$(kernel_dir "$arch" "$series")/headers" \
		M="$source" CROSS_COMPILE="$prefix" CONFIG_DEBUG_INFO_BTF_MODULES= modules
	"${prefix}strip" --strip-debug "$source/fakepmu.ko"
	mv "$source/fakepmu.ko" "$target"
}
