#!/bin/bash
# numatop serve: its figures, its file, its refusals, and clients that misbehave.
# shellcheck disable=SC2016
# shellcheck source=../lib/serve.sh
. "$(dirname "$0")/../lib/serve.sh"

status_of() {
	fetch -o /dev/null -w '%{http_code}' "$@" || :
}

updated_after() {
	scrape_shows last_update && [ "$(value_of numatop_last_update_timestamp_seconds)" != "$1" ]
}

expect_collection_goes_on() {
	wait_for updated_after ''
	wait_for updated_after "$(value_of numatop_last_update_timestamp_seconds)"
}

# connect: sets CLIENT to a descriptor that is connected to the exporter.
connect() {
	exec {CLIENT}<>"/dev/tcp/${ADDRESS%:*}/${ADDRESS##*:}"
}

scrape_lacks() {
	scrape_shows group_cpu && ! grep -q "name=\"$1\"" metrics
}

descriptors_are_at_most() {
	(($(find "/proc/$1/fd" -lname 'socket:*' | wc -l) <= $2))
}

# `reader` makes 1,000,000 remote and 3,000,000 local loads in the recording's 7 intervals.
test_a_recording_adds_up_to_its_truth_and_starts_again() {
	numatop serve -i "$RECORDINGS/zen4.rec" -n 8 --processes 5 --textfile - >all
	awk '/^# HELP numatop_build_info/ { n++ } n == 7' all >metrics
	expect_text metrics '^numatop_process_remote_accesses_total\{pid="[0-9]+",name="reader"\} 1000000$'
	expect_equal "$(value_of 'numatop_node_local_accesses_total{node="0"}')" 3000000
	expect_text all '^numatop_findings\{rule="remote_memory",process="reader"\} 1$'
	awk '/_total/ && !/^#/ { if ($NF < seen[$1]) exit 1; seen[$1] = $NF }' all
	cp all metrics
	(($(value_of 'numatop_node_remote_accesses_total{node="0"}' | tail -n 1) > 1000000))
}

test_what_a_machine_cannot_tell_is_absent() {
	numatop serve -i "$RECORDINGS/kunpeng.rec" -n 2 --processes 5 --textfile metrics 2>/dev/null
	expect_text metrics '^numatop_process_remote_ratio\{pid="[0-9]+",name="reader",method="sampled"\} 0\.[123]'
	expect_text metrics '^numatop_process_remote_margin_ratio\{pid="[0-9]+",name="reader",method="sampled"\} 0\.0[1-9]'
	expect_no_text metrics local_accesses
	numatop serve -i "$RECORDINGS/nopmu.rec" -n 1 --textfile metrics 2>/dev/null
	expect_no_text metrics '_accesses_total|bytes_total'
	expect_text metrics '^numatop_note_info\{note="No RMA, LMA or CPI: '
}

test_a_spinners_group_gets_its_cpu_time() {
	start spinner 100
	numatop serve -n 4 --interval 0.25 -p "$STARTED" --group-by name --textfile metrics 2>/dev/null
	expect_equal "$(grep -c '^numatop_group_cpu' metrics)" 1
	value_of 'numatop_group_cpu_seconds_total{name="spinner",kind="name"}' >used
	expect_json used ". > 0 and . <= $(cut -d ' ' -f 1 "/proc/$STARTED/schedstat") / 1e9 * 1.02"
}

test_a_vanished_group_expires() {
	start_load ticker passing
	local passing=$STARTED
	start_exporter --interval 0.05 --expire 0.2 --group-by name
	wait_for scrape_shows 'name="passing"'
	kill "$passing"
	wait_for scrape_lacks passing
}

test_the_textfile_is_replaced_and_never_rewritten() {
	mkdir out
	echo old >out/numatop.prom
	ln out/numatop.prom held
	(umask 077 && numatop serve -n 2 --interval 0.05 --textfile out/numatop.prom 2>/dev/null)
	expect_equal "$(cat held)" old
	expect_equal "$(ls -A out) $(stat -c %a out/numatop.prom)" 'numatop.prom 644'
	expect_text out/numatop.prom '^numatop_node_cpus'
}

test_a_textfile_that_cannot_be_written_stays_as_it_was() {
	mkdir out
	echo old >out/numatop.prom
	expect_refusal 'cannot write out/numatop.prom: File too large' \
		prlimit --fsize=1000 numatop serve -i "$RECORDINGS/zen4.rec" --textfile out/numatop.prom
	expect_equal "$(cat out/*)" old
}

test_refusals() {
	local address

	for address in '' localhost 65536 -1 ::1:80 '[::1]' 127.0.0.1:x; do
		expect_refusal 'expected ADDR:PORT' numatop serve --listen "$address"
	done
	mkfifo fifo
	cp "$RECORDINGS/zen4.rec" input
	expect_refusal 'not a regular file' numatop serve --textfile fifo
	expect_refusal 'beside no/such: No such file' numatop serve --textfile no/such
	expect_refusal 'is the input' numatop serve -i input --textfile input
	expect_refusal 'not both' numatop serve --listen 0 --textfile file
	expect_refusal 'from 0 to 10000' numatop serve --textfile file --processes 10001
	expect_refusal 'missing' numatop serve --textfile file -i missing
	[ ! -e file ]
}

test_a_port_in_use_gives_one_line() {
	start_exporter
	expect_refusal "cannot listen on $ADDRESS: Address already in use" numatop serve --listen "$ADDRESS"
	kill -TERM "$STARTED"
	expect_exit "$STARTED" 0
}

test_a_port_alone_is_on_loopback() {
	need_feature http
	numatop serve --listen 0 -n 1 --interval 0.01 2>log
	expect_text log '^numatop: serving http://127\.0\.0\.1:[1-9][0-9]*/metrics$'
}

test_bad_requests_get_their_status() {
	start_exporter --interval 0.05
	expect_equal "$(status_of "http://$ADDRESS/nothing")" 404
	expect_equal "$(status_of --path-as-is "http://$ADDRESS/../../etc/passwd")" 404
	expect_equal "$(status_of -d x "http://$ADDRESS/metrics")" 405
	expect_equal "$(status_of -I "http://$ADDRESS/metrics?x=1")" 200
	connect
	# The answer may come before all is sent.
	(printf 'GET /metrics HTTP/1.1\r\nX: %020000d\r\n\r\n' 0 >&"$CLIENT") || :
	expect_text <(head -n 1 <&"$CLIENT") '^HTTP/1.1 431'
	expect_collection_goes_on
}

test_a_hundred_clients_at_once_get_whole_answers() {
	local clients=() client

	start_exporter --interval 0.05
	expect_collection_goes_on
	for _ in {1..100}; do connect && clients+=("$CLIENT"); done
	for client in "${clients[@]}"; do printf 'GET /metrics HTTP/1.0\r\n\r\n' >&"$client"; done
	for client in "${clients[@]}"; do cat <&"$client" >"answer.$client"; done
	expect_equal "$(grep -l '^numatop_node_cpus' answer.* | wc -l)" 100
	expect_collection_goes_on
}

# The exporter keeps 256 clients, and its own socket.
test_clients_that_never_finish_do_not_keep_a_scrape_out() {
	start_exporter --interval 0.05
	trap '' PIPE
	for _ in {1..700}; do connect && printf 'GET /met' >&"$CLIENT"; done
	expect_collection_goes_on
	TEST_PATIENCE_S=5 wait_for descriptors_are_at_most "$STARTED" 257
}

run_tests "$@"
