#!/bin/bash
# dist/install-deps.sh, with nothing on its PATH but stand-ins for the package managers.
# shellcheck disable=SC2016
# shellcheck source=support/support.sh
. "$(dirname "$0")/support/support.sh"

# stand_in NAME SHELL_TEXT
stand_in() {
	mkdir -p bin
	printf '#!/bin/bash\n%s\n' "$2" >"bin/$1"
	chmod +x "bin/$1"
}

# machine apt|dnf|other MISSING...: every other package is installed.
machine() {
	local tool is_there="[[ ' ${*:2} ' != *\" \${*: -1} \"* ]]"

	: >calls
	stand_in sudo 'exec "$@"'
	ln -s "$(command -v env)" bin
	for tool in apt-get dnf systemctl; do stand_in "$tool" "echo $tool \"\$*\" >>calls"; done
	stand_in dpkg-query "[ $1 = apt ] && $is_there && echo installed"
	stand_in rpm "[ $1 = dnf ] && $is_there"
}

install_deps() {
	PATH=$PWD/bin "$REPO/dist/install-deps.sh" "$@" >output 2>&1
}

test_dnf_gets_what_is_missing() {
	machine dnf numactl-devel jansson-devel clang libnuma-dev tmux
	install_deps build lint fuzz
	expect_equal "$(sed 's/ -[^ ]*//g' calls)" 'dnf install numactl-devel jansson-devel clang'
	expect_text calls ' -y '
}

test_apt_gets_what_is_missing() {
	machine apt libnuma-dev numactl-devel tmux
	install_deps build
	expect_equal "$(sed 's/ -[^ ]*//g' calls)" $'apt-get update\napt-get install libnuma-dev'
}

test_nothing_missing_is_silent() {
	machine dnf
	install_deps build test lint lab fuzz bench
	expect_equal "$(cat calls output)" ''
}

test_only_a_new_prometheus_is_turned_off() {
	machine apt prometheus tmux
	install_deps test
	expect_text calls '^systemctl .*disable prometheus$'
	expect_no_text calls 'node-exporter|systemctl.*tmux'
}

test_a_failed_install_fails() {
	machine dnf gcc
	stand_in dnf 'exit 1'
	expect_status 1 install_deps build
}

test_another_system_gets_the_names() {
	machine other
	install_deps build
	expect_text output libnuma-dev
	expect_equal "$(cat calls)" ''
}

test_an_unknown_group_is_refused() {
	machine apt gcc
	expect_status 2 install_deps build tests
	expect_text output "no group 'tests'"
	expect_equal "$(cat calls)" ''
}

run_tests "$@"
