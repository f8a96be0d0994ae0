#!/bin/bash
# `git clone`, `make install` and `make uninstall`, as a user types them.
# shellcheck disable=SC2016
# shellcheck source=support/support.sh
. "$(dirname "$0")/support/support.sh"

CLONE=$SHARED/clone

build_clone() {
	git -c advice.detachedHead=false clone -q "$REPO" clone
	make -s -C clone -j "$(nproc)" install PREFIX="$SHARED/prefix"
}

in_clone() {
	once build_clone
	make -s -C "$CLONE" "$@"
}

test_it_works_without_the_checkout() {
	once build_clone
	mv "$CLONE" "$CLONE.away"
	at_end "mv '$CLONE.away' '$CLONE'"
	expect_main_job "$SHARED/prefix"
}

test_destdir_gets_every_file() {
	umask 077
	in_clone install DESTDIR="$PWD/stage"
	files_under stage | grep -v /doc/numatop/docs/ >files
	diff - files <<-END
		usr/local/bin/numatop
		usr/local/lib/numatop/libnumatop-tracker.so
		usr/local/lib/systemd/system/numatop.service
		usr/local/share/bash-completion/completions/numatop
		usr/local/share/doc/numatop/LICENSE
		usr/local/share/doc/numatop/README.md
		usr/local/share/man/man8/numatop.8
		usr/local/share/numatop/demo-array.rec
		usr/local/share/numatop/demo-redis.rec
		usr/local/share/numatop/demo.rec
		usr/local/share/numatop/grafana/dashboard.json
		usr/local/share/numatop/kubernetes/Containerfile
		usr/local/share/numatop/kubernetes/daemonset.yaml
		usr/local/share/numatop/paranoid.conf
		usr/local/share/numatop/prometheus/alerts.yml
		usr/local/share/zsh/site-functions/_numatop
	END
	diff -r "$CLONE/docs" stage/usr/local/share/doc/numatop/docs
	expect_equal "$(find stage ! -perm -o=r)" ''
	expect_text stage/usr/local/lib/systemd/system/numatop.service \
		'^ExecStart=/usr/local/bin/numatop serve'
}

# systemd-analyze fails if the program of ExecStart is not there.
test_the_unit_follows_an_awkward_prefix() {
	local prefix="$PWD/a b&c 100%"

	command -v systemd-analyze >/dev/null || skip "no systemd; make test installs it"
	in_clone install PREFIX="$prefix"
	cp "$prefix/lib/systemd/system/numatop.service" .
	systemd-analyze verify --man=no ./numatop.service
	rm "$prefix/bin/numatop"
	expect_status 1 systemd-analyze verify --man=no ./numatop.service
}

test_uninstall_takes_its_own_and_nothing_else() {
	install -D /dev/null 'my prefix/bin/other'
	in_clone install PREFIX="$PWD/my prefix"
	test -x 'my prefix/bin/numatop'
	in_clone uninstall PREFIX="$PWD/my prefix"
	expect_equal "$(files_under 'my prefix')" bin/other
	expect_equal "$(find 'my prefix' -name '*numatop*')" ''
	in_clone uninstall PREFIX="$PWD/my prefix"
}

test_a_relative_prefix_is_refused() {
	once build_clone
	expect_status 2 in_clone install PREFIX=here 2>errors
	expect_text errors 'PREFIX must start with /'
	test ! -e "$CLONE/here"
}

test_the_binary_is_hardened() {
	once build_clone
	expect_hardened "$SHARED/prefix/bin/numatop"
	# Probing the stack leaves no symbol, but the compiler records its flags for each file.
	readelf --debug-dump=info --dwarf-depth=1 "$SHARED/prefix/bin/numatop" |
		grep DW_AT_producer >producers
	grep -q 'GNU C' producers || skip "only gcc records its flags"
	! grep -v -e -fstack-clash-protection producers || fail "no stack clash protection there"
}

run_tests "$@"
