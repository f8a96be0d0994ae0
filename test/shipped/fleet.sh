#!/bin/bash
# The exporter and the files of dist/ against Debian's Prometheus, node_exporter and systemd.
# shellcheck disable=SC2016
# shellcheck source=../lib/serve.sh
. "$(dirname "$0")/../lib/serve.sh"

# start_listener LOG COMMAND...: one of Prometheus's programs. Sets ADDRESS.
start_listener() {
	start "${@:2}" --web.listen-address=127.0.0.1:0 2>"$1"
	wait_for grep -q '"Listening on"' "$1"
	ADDRESS=$(sed -n 's/.*"Listening on" address=//p' "$1")
}

# start_prometheus NAME=ADDRESS...: each name becomes an instance.
start_prometheus() {
	printf '%s\n' "$@" | jq -Rs --arg rules "$REPO/dist/prometheus/alerts.yml" '{
		global: { scrape_interval: "1s" }, rule_files: [$rules],
		scrape_configs: [{ job_name: "numatop", static_configs: [split("\n")[:-1][] |
			split("=") | { targets: [.[1]], labels: { instance: .[0] } }] }] }' >config.yml
	start_listener prometheus.log prometheus --config.file=config.yml --storage.tsdb.path=data
}

# has_data QUERY: leaves the labels and values in the file `answer`.
has_data() {
	fetch -f "http://$ADDRESS/api/v1/query" --data-urlencode "query=$1" |
		jq '.data.result | map(.metric + { value: (.value[1] | tonumber? // null) })' >answer &&
		jq -e 'any(.value | . != null and (isnan | not))' answer
}

# Over a whole recording, `reader` is 25% remote on Sapphire Rapids and 75% in zen4-worse.
test_prometheus_gets_the_known_shares_and_fills_the_dashboard() {
	local targets query remote='numatop_process_remote_accesses_total{name="reader"}'
	local both="($remote + numatop_process_local_accesses_total{name=\"reader\"})"

	start_exporter -i "$RECORDINGS/spr.rec" --processes 5
	targets=("spr=$ADDRESS")
	start_exporter -i "$RECORDINGS/zen4-worse.rec" --processes 5
	targets+=("zen4=$ADDRESS")
	mkdir files
	start numatop serve -i "$RECORDINGS/nopmu.rec" --processes 5 --textfile files/numatop.prom
	start_listener node.log prometheus-node-exporter --collector.disable-defaults \
		--collector.textfile --collector.textfile.directory=files
	start_prometheus "${targets[@]}" "nopmu=$ADDRESS"

	wait_for has_data "count($both >= 8e6) == 2"
	has_data "$remote / $both"
	echo "measured: $(jq -r 'map("\(.instance) \(.value)") | join(", ")' answer)"
	expect_json answer 'sort_by(.instance) | (.[0].value | near(0.25; 0.01)) and (.[1].value | near(0.75; 0.01))'
	wait_for has_data 'numatop_process_remote_ratio{instance="nopmu", method="estimated"}'
	has_data 'max_over_time(node_textfile_scrape_error[1h]) == 0'
	has_data 'sum(resets(numatop_node_cpu_seconds_total[1h]) + resets(numatop_node_remote_accesses_total[1h])) == 0'

	jq -r '.panels[].targets[].expr, (.templating.list[].query | capture("label_values\\((?<q>[^,]*)").q) |
		gsub("\\$instance"; ".*") | gsub("\\$__rate_interval"; "1m")' "$REPO/dist/grafana/dashboard.json" >queries
	(($(wc -l <queries) > 10))
	while read -r query; do wait_for has_data "$query"; done <queries
}

test_prometheus_reads_hostile_names_back_as_they_are() {
	local name names=('a"} 1' 'back\slash\n' $'two\nlines' '数据库')

	for name in "${names[@]}"; do start_load ticker "$name"; done
	start_hostile_names
	start_exporter --interval 0.2 --group-by name --processes 1000
	start_prometheus "here=$ADDRESS"
	wait_for has_data 'numatop_process_cpu_seconds_total{name=~"a.*"}'
	has_data numatop_group_cpu_seconds_total
	for name in "${names[@]}"; do expect_json answer 'any(.name == $name)' --arg name "$name"; done
}

test_promtool_passes_the_metrics_of_every_kind_of_machine() {
	local file

	for file in "$RECORDINGS"/{spr,zen5,kunpeng,nehalem,nopmu}.rec "$RECORDINGS/spr.perf.data"; do
		start numatop serve -i "$file" -n 2 --interval 0.5 --processes 5 --textfile "${file##*/}.prom"
	done
	numatop serve -n 1 --interval 0.2 --processes 5 --textfile live.prom
	wait
	expect_equal "$(find . -name '*.prom' | wc -l)" 7
	for file in *.prom; do promtool check metrics <"$file"; done
	sed -n 's/^# TYPE numatop_\(\(node\|group\|process\)_\)\?\([a-z_]*\) .*/\3/p' ./*.prom | sort -u >names
	while read -r name; do expect_text "$REPO/docs/prometheus.md" "\`[a-z_]*$name"'[`{]'; done <names
}

test_promtool_passes_the_alert_rules() {
	promtool test rules "$REPO/test/shipped/alerts_test.yml"
	diff <(sed -n 's/.*- alert: //p' "$REPO/dist/prometheus/alerts.yml") \
		<(sed -n 's/^ *alertname: //p' "$REPO/test/shipped/alerts_test.yml")
}

# It exits 0 after some complaints, such as an unknown key.
test_systemd_has_no_complaint_about_the_unit() {
	sed "s|/usr/bin/numatop|$(readlink -f "$(command -v numatop)")|" "$REPO/dist/numatop.service" >numatop.service
	mkdir numatop.service.d
	cp "$REPO/dist/paranoid.conf" numatop.service.d
	systemd-analyze verify --man=no --recursive-errors=no "$PWD/numatop.service" >complaints 2>&1
	expect_no_text complaints numatop
}

run_tests "$@"
