#!/bin/bash
# A scrape of 1,000 groups that have every counter, and what bad clients do to the exporter's memory.
# shellcheck source=../lib/serve.sh
. "$(dirname "$0")/../lib/serve.sh"

start_large_exporter() {
	mkdir bin
	ln -s "$(command -v bench-large)" bin/numatop
	PATH=$PWD/bin:$PATH CPUS=100 start_exporter --group-by name --interval 1
	wait_for scrape_shows 'name="job'
}

test_a_scrape_of_a_thousand_groups() {
	start_large_exporter
	for _ in {1..200}; do
		fetch -o metrics -w '%{time_total}\n' "http://$ADDRESS/metrics"
	done | sort -g >seconds
	echo "measured: $(grep -c '^numatop_group_remote_ratio' metrics) groups in $(($(wc -c <metrics) / 1024)) KiB:" \
		"$(awk 'NR == 100 || NR == 200 { printf "%.1f ", $1 * 1000 }' seconds)ms, median and worst (target: under 20)"
}

# In each round 100 clients never finish, 100 never read, and 100 each are whole, too large or lost.
misbehave() (
	local fd

	trap '' PIPE
	for _ in {1..100}; do
		exec {fd}<>"/dev/tcp/${ADDRESS/://}" && printf 'GET /met' >&"$fd"
		exec {fd}<>"/dev/tcp/${ADDRESS/://}" && printf 'GET /metrics HTTP/1.0\r\n\r\n' >&"$fd"
	done
	fetch -Z --parallel-immediate --parallel-max 100 "http://$ADDRESS/metrics?[1-100]" "http://$ADDRESS/[1-100]"
	fetch -H "X: $(printf %065536d 0)" "http://$ADDRESS/metrics?[1-100]" || :
	sleep 1
) >/dev/null 2>&1

test_memory_under_bad_clients() {
	local round sizes=

	start_large_exporter
	for round in {1..20}; do
		misbehave
		((round % 5)) || sizes+="$(awk '$1 == "RssAnon:" { print $2 }' "/proc/$STARTED/status") "
	done
	scrape_shows interval_seconds
	echo "measured: ${sizes}KiB after 5, 10, 15 and 20 rounds of 500 clients (target: flat);" \
		"the last 1 s interval took $(value_of numatop_interval_seconds) s"
}

run_tests "$@"
