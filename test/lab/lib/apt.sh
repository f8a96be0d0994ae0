# shellcheck shell=bash
# Fetches Debian packages from the machine's own apt sources, with private state under $WORK_DIR:
# this needs no root, installs nothing and leaves the machine's package lists alone.
# DEBIAN_ARCH is amd64, arm64 or ppc64el.

# apt_run DEBIAN_ARCH COMMAND...: apt-get, silent unless it fails.
apt_run() {
	local state=$WORK_DIR/apt-$1

	shift
	apt-get -c "$state/apt.conf" "$@" >"$state/log" 2>&1 && return
	cat "$state/log" >&2
	return 1
}

# add_security_suite STATE_DIR: only that suite has Linux 6.12, and a bare debootstrap root does
# not list it. It is looked for beside the machine's own mirror.
add_security_suite() {
	local suites mirror

	# shellcheck disable=SC2016
	suites=$(apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)')
	mirror=$(sed -n '\|^bookworm .*/debian/$|{s/.* //; s|/$||; p; q}' <<<"$suites")
	[[ $mirror && $suites != *bookworm-security* ]] || return 0
	echo "deb $mirror-security bookworm-security main" >"$1/sources.list"
	[ ! -f /etc/apt/sources.list ] || cat /etc/apt/sources.list >>"$1/sources.list"
	echo "Dir::Etc::SourceList \"$1/sources.list\";" >>"$1/apt.conf"
}

# apt_prepare DEBIAN_ARCH: fetches the package lists, once a run.
apt_prepare() {
	local state=$WORK_DIR/apt-$1

	[ ! -d "$state" ] || return 0
	mkdir -p "$state"/{lists,archives}/partial
	touch "$state/status"
	# The hooks are cleared because they act on the machine's own state.
	cat >"$state/apt.conf" <<-CONF
		#clear APT::Architectures;
		#clear APT::Update::Pre-Invoke;
		#clear APT::Update::Post-Invoke;
		#clear APT::Update::Post-Invoke-Success;
		APT::Architecture "$1";
		APT::Architectures { "$1"; };
		Acquire::Languages "none";
		Acquire::Retries "3";
		Dir::State "$state";
		Dir::State::status "$state/status";
		Dir::Cache "$state";
		Dir::Cache::pkgcache "pkgcache.bin";
		Dir::Log "$state";
	CONF
	add_security_suite "$state"
	say "fetching the $1 package lists"
	# A broken third-party source does not matter; a missing package is reported later.
	apt_run "$1" update || say "going on with the lists that arrived"
}

# apt_dependency DEBIAN_ARCH PACKAGE PATTERN: prints the first dependency that matches.
apt_dependency() {
	apt-cache -c "$WORK_DIR/apt-$1/apt.conf" depends "$2" |
		awk -v pattern="$3" '/Depends:/ && $2 ~ pattern && !found { print $2; found = 1 }
			END { exit !found }' ||
		die "cannot resolve $2 for $1: apt needs Debian 12 and its security suite"
}

# unpack_debs DEB_DIR ROOT: empties DEB_DIR.
unpack_debs() {
	local deb

	mkdir -p "$2"
	for deb in "$1"/*.deb; do
		dpkg -x "$deb" "$2"
		rm "$deb"
	done
}

# apt_unpack DEBIAN_ARCH ROOT PACKAGE...
apt_unpack() {
	local arch=$1 root=$2 debs=$WORK_DIR/apt-$1/archives

	shift 2
	say "fetching for $arch: $*"
	(cd "$debs" && apt_run "$arch" download "$@")
	unpack_debs "$debs" "$root"
}

# apt_unpack_with_dependencies DEBIAN_ARCH ROOT PACKAGE...
apt_unpack_with_dependencies() {
	local arch=$1 root=$2

	shift 2
	say "fetching for $arch, with dependencies: $*"
	apt_run "$arch" install --download-only --yes --no-install-recommends "$@"
	unpack_debs "$WORK_DIR/apt-$arch/archives" "$root"
}
