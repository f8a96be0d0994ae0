#!/bin/bash
# The HTML report, as headless Chromium shows it.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"

# browse FILE [FLAG...]: leaves the document in dom, the console in console, and the network's log
# in net.json. No name resolves, so what Chromium would fetch for itself goes nowhere.
browse() {
	command -v chromium >/dev/null || skip "no chromium; make test installs it"
	HOME=$PWD timeout 120 chromium --headless --no-sandbox --disable-gpu \
		--disable-dev-shm-usage --user-data-dir="$PWD/profile" --no-first-run \
		--disable-background-networking --disable-component-update --no-proxy-server \
		--disable-features=NetworkTimeServiceQuerying \
		--host-resolver-rules='MAP * ~NOTFOUND' --log-net-log="$PWD/net.json" \
		--enable-logging=stderr "${@:2}" --dump-dom "file://$PWD/$1" >dom 2>browser.log
	grep -a ':CONSOLE' browser.log >console || true
	expect_text dom '</html>'
}

# probe FILE EXPRESSION [FLAG...]: writes the value of the JavaScript to the file seen, as JSON. It
# runs in a page around the report, which is opened as it is, and must log and fetch nothing.
probe() {
	cat >probe.html <<-EOF
		<!DOCTYPE html><meta charset="utf-8">
		<iframe src="$1" width="1200" height="800"></iframe><pre></pre>
		<script>
		onload = () => {
			const page = frames[0];
			const all = selector => [...page.document.querySelectorAll(selector)];
			const texts = selector => all(selector).map(element => element.textContent);
			const heading = (view, key) => all("#" + view + " th[data-key=" + key + "]")[0];
			const column = (view, key) =>
				texts("#" + view + " td:nth-child(" + (heading(view, key).cellIndex + 1) + ")");
			const sorted = (view, key) => (heading(view, key).firstChild.click(), column(view, key));
			const seen = { value: ($2), loads: page.performance.getEntriesByType("resource") };

			document.querySelector("pre").textContent =
				btoa(String.fromCharCode(...new TextEncoder().encode(JSON.stringify(seen))));
		};
		</script>
	EOF
	browse probe.html --allow-file-access-from-files "${@:3}"
	expect_no_text console .
	sed -n 's|.*<pre>\(.*\)</pre>.*|\1|p' dom | jq -R '@base64d | fromjson' >probed
	expect_json probed '.loads == []'
	# Chromium's own requests have no origin.
	expect_json net.json '[.events[].params.initiator? // empty] - ["not an origin"] == []'
	jq .value probed >seen
}

page_of() {
	numatop report --format html -i "$RECORDINGS/$1" -o page.html "${@:2}"
}

test_policy_names_the_script() {
	local hash

	page_of zen4.rec
	hash=$(sha256sum <"$REPO/common/output/html/page.js" | cut -c -64 | tr a-f A-F |
		basenc --base16 -d | base64)
	grep -qF "default-src 'none'; script-src 'sha256-$hash';" page.html ||
		fail "assets.c should have the hash sha256-$hash"
	expect_no_text page.html '(src|href|action)="[^#]|url\(|@import|https?:'
}

test_policy_stops_another_script() {
	page_of zen4.rec
	sed -i 's|</main>|<script>document.title = "ran"</script>&|' page.html
	browse page.html
	expect_text dom '<title>numatop: unknown host, zen4.rec</title>'
	expect_text console 'Content Security Policy'
}

test_sections_have_the_figures_of_the_views() {
	page_of zen4-worse.rec
	numatop report --format json --total --view advice,processes,node_matrix,histogram --sort remote_share_pct \
		-i "$RECORDINGS/zen4-worse.rec" >views
	probe page.html '{ sections: all("section").map(section => section.id),
		pids: column("processes", "pid"), cells: texts(".matrix b"),
		commands: texts(".findings code"), steps: texts("#timelines path title"),
		bars: texts("#histogram rect title"), calls: texts(".flame button") }'
	expect_json seen '.sections[:5] == ["advice", "machine", "node_matrix", "timelines", "processes"]'
	expect_json seen '.commands | length > 0 and . == [$v[0].advice[].command]' --slurpfile v views
	expect_json seen '(.pids | map(tonumber) | [first, sort]) == ([$v[0].processes[].pid] | [first, sort])' --slurpfile v views
	expect_json seen '(.cells | map(rtrimstr("%") | tonumber)) ==
		($v[0].node_matrix | sort_by(.cpu_node, .mem_node) | map(.share_pct * 10 | round / 10))' \
		--slurpfile v views
	expect_json seen '(.bars | map(capture("(?<n>[0-9]+) loads").n | tonumber) | add) ==
		($v[0].histogram | map(.local + .remote + .other) | add)' --slurpfile v views
	expect_json seen '.steps | map(select(test("^reader.*: 7[0-9.]+%$"))) | length > 3'
	expect_json seen '.calls | any(test("^load_remote ")) and all(test("load_local") | not)'
}

test_sorting() {
	page_of nopmu.rec
	probe page.html '{ down: sorted("processes", "samples"), up: sorted("processes", "samples"),
		names: sorted("processes", "name"), sizes: sorted("areas", "size_bytes"),
		shares: [sorted("processes", "remote_pct"), sorted("processes", "remote_pct")],
		marked: all("#processes [aria-sort]").map(th => th.dataset.key) }'
	expect_json seen '(.up | map(tonumber) | length > 2 and . == sort) and .down == (.up | reverse)'
	expect_json seen '.names == (.names | sort)'
	expect_json seen '.sizes | (first | endswith("M")) and any(endswith("K")) and last == "-"'
	expect_json seen '.shares | all((first | startswith("~")) and last == "-")'
	expect_json seen '.marked == ["remote_pct"]'
}

test_flame_graph_zooms() {
	page_of zen4-worse.rec
	probe page.html '(call => [call, all(".flame button")[0]].map(
		button => (button.click(), call.offsetWidth / all(".flame")[0].offsetWidth)))(
		all(".flame button").find(button => button.title.startsWith("load_remote")))'
	expect_json seen '(first | near(1; 0.01)) and (last | near(0.5; 0.2))'
}

test_light_and_dark() {
	local colour='page.getComputedStyle(page.document.body).backgroundColor.match(/\d+/g).map(Number)'

	page_of spr.perf.data
	probe page.html "$colour" --blink-settings=preferredColorScheme=1
	expect_json seen 'min > 200'
	probe page.html "$colour" --blink-settings=preferredColorScheme=0
	expect_json seen 'max < 60'
}

# The kernel keeps 15 bytes of a process's name.
test_hostile_process_names_stay_text() {
	local name

	start_hostile_names
	for name in '<script>x</script>' '"><img src=x>' '&lt;<!--'; do
		start_load ticker "$name"
		PIDS+=,$STARTED
	done
	numatop report --format html --interval 0.1 -n 2 -p "$PIDS" -o page.html
	probe page.html '{ names: column("processes", "name"), elements: all("script, img").length }'
	expect_json seen '["<script>x</scri", "\"><img src=x>", "&lt;<!--", "数据库进程", "a?b"] - .names == []'
	expect_json seen '.elements == 1'
}

test_hostile_command_stays_text() {
	need_feature software_sampler
	mkdir '<script>x<'
	cp "$(command -v pattern)" '<script>x</script>'
	ln -s '<script>x</script>' '"><img src=x>'
	numatop report --format html --sampler software --event load -o page.html -- \
		'./"><img src=x>' -m 4,4 chase 0.8
	probe page.html '{ objects: column("functions", "object"), elements: all("script, img").length,
		calls: all(".flame button").map(button => button.title) }'
	expect_json seen '.elements == 1 and (.objects | any(endswith("/<script>x</script>")))'
	expect_json seen '.calls | any(startswith("\"><img src=x> ("))'
}

test_empty_sections_say_why() {
	page_of nopmu.rec
	expect_text page.html '<li>No RMA, LMA or CPI'
	grep -A 1 'id="histogram"' page.html >section
	expect_text section 'takes a hardware sampler'
	denyperf numatop report --format html --interval 0.05 -n 1 >page.html
	grep -A 1 'id="chains"' page.html >section
	expect_text section 'No memory samples were taken'
}

test_command_keeps_its_status_and_stays_off_the_page() {
	expect_status 7 numatop report --format html -- sh -c 'echo chatter; exit 7' >page.html 2>errors
	expect_equal "$(head -n 1 page.html)" '<!DOCTYPE html>'
	expect_equal "$(grep -c '<!DOCTYPE' page.html)" 1
	expect_text errors '^chatter$'
}

test_view_and_top() {
	page_of zen4-worse.rec --view threads,node_matrix --top 1
	expect_equal "$(grep -oP '<section id="\K\w+' page.html | xargs)" 'machine node_matrix timelines threads'
	expect_text page.html 'The first 1 of [0-9]+ rows'
	expect_equal "$(grep -o 'style="--heat' page.html | wc -l)" 3
}

# labshare's second thread finds all its lines in the first node's cache, wherever the page is.
test_a_line_from_a_remote_cache_is_not_called_local() {
	page_of spr.rec --sort pid
	expect_text page.html '<small>remote<br>100% from remote caches'
	expect_text page.html 'class="estimate"[^>]*><title>labshare .*: ~100\.0%'
	expect_equal "$(grep -o 'bouncing_lines\|remote_memory' page.html | xargs)" 'bouncing_lines remote_memory'
}

test_only_report_writes_it() {
	expect_refusal 'doctor prints text or json, not html' numatop doctor --format html
	expect_refusal 'diff prints text, json or csv, not html' numatop diff --format html \
		"$RECORDINGS/zen4.rec" "$RECORDINGS/zen4-worse.rec"
}

run_tests "$@"
